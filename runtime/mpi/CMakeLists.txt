add_library(quoth_mpi job.cpp session.cpp world.cpp)
add_library(quoth::mpi ALIAS quoth_mpi)
target_include_directories(quoth_mpi PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quoth_mpi PUBLIC quoth::quoth MPI::MPI_CXX PRIVATE fmt::fmt)
set_target_properties(quoth_mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
    INSTALL_RPATH "$ORIGIN" UNITY_BUILD ${QUOTH_UNITY})
quoth_warnings(quoth_mpi)

# An export of its own, so that the package also works where there is no MPI.
install(TARGETS quoth_mpi EXPORT quoth_mpi)
install(EXPORT quoth_mpi NAMESPACE quoth:: FILE quothMpiTargets.cmake DESTINATION ${QUOTH_PACKAGE_DIR})
