cmake_minimum_required(VERSION 3.22)
project(quoth VERSION 0.1.0 DESCRIPTION "C++ lambdas as OpenCL kernels" LANGUAGES CXX)

option(QUOTH_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(QUOTH_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(QUOTH_WERROR "Treat warnings in Quoth's own code as errors" OFF)
option(QUOTH_UNITY "Compile each layer as one unit, in about a third of the time" ON)
set(QUOTH_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(OpenCL REQUIRED)
find_file(QUOTH_CLHPP CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT QUOTH_CLHPP)
    message(FATAL_ERROR "Quoth needs CL/opencl.hpp. Install OpenCL-CLHPP (Debian and Ubuntu: opencl-clhpp-headers).")
endif()
find_package(Threads REQUIRED)
find_package(CLI11 2 CONFIG QUIET)
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's old C++ bindings")
find_package(MPI 3 QUIET COMPONENTS CXX)

# For the project's own targets only: nothing here reaches a user's build.
function(quoth_warnings target)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wconversion;-Wshadow>"
        "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers;$<$<BOOL:${QUOTH_WERROR}>:-Werror>>")
endfunction()

if(QUOTH_SANITIZE)
    add_compile_options(-fsanitize=${QUOTH_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_link_options(-fsanitize=${QUOTH_SANITIZE})
endif()

add_library(quoth)
add_library(quoth::quoth ALIAS quoth)
target_compile_features(quoth PUBLIC cxx_std_20)
target_include_directories(quoth PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(quoth PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quoth PUBLIC Boost::headers OpenCL::OpenCL Threads::Threads PRIVATE fmt::fmt)
# Older Boost derives from std::unary_function, which libc++ 16 has dropped.
target_compile_definitions(quoth PRIVATE BOOST_NO_CXX98_FUNCTION_BASE=)
set_target_properties(quoth PROPERTIES POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION})
quoth_warnings(quoth)

# quoth_unit(name GLOB|GLOB_RECURSE pattern...) adds sources that a unity build compiles as one.
function(quoth_unit name mode)
    file(${mode} sources CONFIGURE_DEPENDS ${ARGN})
    target_sources(quoth PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()
quoth_unit(streams GLOB runtime/algorithm/*.cpp runtime/algorithm/steps/*.cpp)
quoth_unit(sorts_and_matrices GLOB runtime/algorithm/sort/*.cpp runtime/algorithm/matmul/*.cpp runtime/algorithm/fft/*.cpp)
quoth_unit(jobs GLOB runtime/algorithm/launch/*.cpp runtime/algorithm/input/*.cpp)
quoth_unit(runtime GLOB
    runtime/device/*.cpp runtime/memory/*.cpp runtime/program/*.cpp runtime/launch/*.cpp runtime/profile/*.cpp)
quoth_unit(codegen GLOB_RECURSE codegen/*.cpp)
quoth_unit(dsl GLOB dsl/*.cpp)
quoth_unit(ir GLOB dsl/ir/*.cpp)
set_target_properties(quoth PROPERTIES UNITY_BUILD ${QUOTH_UNITY} UNITY_BUILD_MODE GROUP)

include(runtime/cmake/movedHeaders.cmake)
include(runtime/cmake/package.cmake)
include(runtime/cmake/quothBind.cmake)

# As part of another project, these are built only if it uses them.
if(NOT PROJECT_IS_TOP_LEVEL)
    set(quoth_on_demand EXCLUDE_FROM_ALL)
endif()
if(CLI11_FOUND)
    add_subdirectory(runtime/cli ${quoth_on_demand})
else()
    message(STATUS "Quoth: the quoth command and quoth_bind need CLI11, and are left out")
endif()
if(MPI_FOUND)
    add_subdirectory(runtime/mpi ${quoth_on_demand})
else()
    message(STATUS "Quoth: quoth::mpi needs MPI, and is left out")
endif()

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
