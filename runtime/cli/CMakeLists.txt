add_executable(quoth_cli apart.cpp bind.cpp commands.cpp handles.cpp main.cpp names.cpp
    language_checks.cpp selftest.cpp tune.cpp workloads.cpp)
target_compile_definitions(quoth_cli PRIVATE QUOTH_VERSION="${PROJECT_VERSION}")
add_executable(quoth::cli ALIAS quoth_cli)
target_include_directories(quoth_cli PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quoth_cli PRIVATE quoth::quoth CLI11::CLI11 fmt::fmt)
set_target_properties(quoth_cli PROPERTIES
    EXPORT_NAME cli OUTPUT_NAME quoth RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin UNITY_BUILD ${QUOTH_UNITY})
if(BUILD_SHARED_LIBS)
    set_target_properties(quoth_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
endif()
quoth_warnings(quoth_cli)
# CLI11 is slow to optimise, and the command's time is the driver's.
target_compile_options(quoth_cli PRIVATE -O0)
# These check millions of results on the host.
set_source_files_properties(workloads.cpp PROPERTIES COMPILE_OPTIONS -O1)

install(TARGETS quoth_cli EXPORT quoth)
