cmake_minimum_required(VERSION 3.22)
project(quoth VERSION 0.1.0 DESCRIPTION "C++ lambdas as OpenCL kernels" LANGUAGES CXX)

option(QUOTH_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(QUOTH_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(QUOTH_WERROR "Treat warnings in Quoth's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

# For the project's own targets only: nothing here reaches a user's build.
function(quoth_warnings target)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wconversion;-Wshadow>"
        "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers;$<$<BOOL:${QUOTH_WERROR}>:-Werror>>")
endfunction()

add_library(quoth)
add_library(quoth::quoth ALIAS quoth)
target_compile_features(quoth PUBLIC cxx_std_20)
target_include_directories(quoth PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(quoth PUBLIC Boost::headers OpenCL::OpenCL Threads::Threads PRIVATE fmt::fmt)
set_target_properties(quoth PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
quoth_warnings(quoth)

foreach(layer dsl/ir dsl codegen runtime)
    file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
    target_sources(quoth PRIVATE ${sources})
endforeach()

set(QUOTH_PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/quoth)
include(CMakePackageConfigHelpers)
configure_package_config_file(runtime/cmake/quothConfig.cmake.in quothConfig.cmake
    INSTALL_DESTINATION ${QUOTH_PACKAGE_DIR})
write_basic_package_version_file(quothConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS quoth EXPORT quoth)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT quoth NAMESPACE quoth:: FILE quothTargets.cmake DESTINATION ${QUOTH_PACKAGE_DIR})
install(FILES ${PROJECT_BINARY_DIR}/quothConfig.cmake ${PROJECT_BINARY_DIR}/quothConfigVersion.cmake
    DESTINATION ${QUOTH_PACKAGE_DIR})

if(QUOTH_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(QUOTH_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

# `./dev run FILE.cpp` sets this.
if(QUOTH_RUN_FILE)
    add_executable(quoth_run EXCLUDE_FROM_ALL ${QUOTH_RUN_FILE})
    target_link_libraries(quoth_run PRIVATE quoth::quoth fmt::fmt $<TARGET_NAME_IF_EXISTS:quoth::mpi>)
endif()
