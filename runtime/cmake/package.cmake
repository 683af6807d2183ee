# What is installed, and how CMake, pkg-config and dpkg find it. Nothing names the prefix, so the tree can be moved.
set(QUOTH_PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/quoth)
install(TARGETS quoth EXPORT quoth)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

include(CMakePackageConfigHelpers)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/quothConfig.cmake.in quothConfig.cmake
    INSTALL_DESTINATION ${QUOTH_PACKAGE_DIR})
write_basic_package_version_file(quothConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT quoth NAMESPACE quoth:: FILE quothTargets.cmake DESTINATION ${QUOTH_PACKAGE_DIR})
install(FILES ${PROJECT_BINARY_DIR}/quothConfig.cmake ${PROJECT_BINARY_DIR}/quothConfigVersion.cmake
    ${CMAKE_CURRENT_LIST_DIR}/quothBind.cmake DESTINATION ${QUOTH_PACKAGE_DIR})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(BUILD_SHARED_LIBS)
    set(pc_requires "OpenCL")
else()
    set(pc_requires "OpenCL, fmt >= 9")
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/quoth.pc.in quoth.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/quoth.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Quoth maintainers")
    set(CPACK_PACKAGE_DESCRIPTION "Quoth traces C++20 lambdas into OpenCL C, and builds and launches them.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_PACKAGE_NAME libquoth-dev)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS
        "libboost-dev (>= 1.74), libfmt-dev (>= 9), ocl-icd-opencl-dev | opencl-dev, opencl-clhpp-headers")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenmpi-dev")
    include(CPack)
endif()
