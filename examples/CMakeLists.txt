# The demo stands alone, so that it is quick to build and needs no more than the library does.
add_executable(demo demo.cpp)
target_link_libraries(demo PRIVATE quoth::quoth fmt::fmt)
quoth_warnings(demo)

# The others do their work on the device, so they are compiled without optimisation, from one precompiled header.
add_library(example_header OBJECT support/precompiled.cpp)
target_link_libraries(example_header PUBLIC quoth::quoth fmt::fmt)
target_compile_options(example_header PUBLIC -O0)
target_precompile_headers(example_header PRIVATE <quoth/algorithm.hpp> <quoth/arrays.hpp> <fmt/format.h> <iostream>
    <random> <variant>)
quoth_warnings(example_header)

# quoth_example(name library...) makes the program `name` from name.cpp.
function(quoth_example name)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE example_header ${ARGN})
    target_precompile_headers(${name} REUSE_FROM example_header)
    set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
    quoth_warnings(${name})
endfunction()

quoth_example(matrix_add)
quoth_example(reduce)
quoth_example(adjacent_sums)
quoth_example(load_kernel)
target_compile_definitions(load_kernel PRIVATE EXAMPLES_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
quoth_example(pipeline)

if(TARGET quoth::mpi)
    quoth_example(heat_mpi quoth::mpi)
endif()

find_package(CLI11 CONFIG QUIET)
find_path(QUOTH_STB_DIR stb/stb_image.h)
if(NOT CLI11_FOUND OR NOT QUOTH_STB_DIR)
    message(STATUS "Quoth: most examples need CLI11 and stb, and are left out")
    return()
endif()

add_library(example_support SHARED support/files.cpp support/terminal.cpp)
target_compile_features(example_support PUBLIC cxx_std_20)
target_include_directories(example_support PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(example_support SYSTEM PRIVATE ${QUOTH_STB_DIR})
target_link_libraries(example_support PRIVATE CLI11::CLI11 fmt::fmt)
set_source_files_properties(support/terminal.cpp PROPERTIES COMPILE_OPTIONS -O0)
quoth_warnings(example_support)

foreach(name
        image_blend image_adjust image_blur image_gradient image_noise kmeans
        mandelbrot julia path_tracer
        black_scholes mersenne_twister monte_carlo_pi spectrum conjugate_gradients
        prefix_sum tiled_transpose tiled_matmul bitonic_sort radix2_fft
        nbody bouncing_balls cavity molecular_dynamics ripple)
    quoth_example(${name} example_support)
endforeach()
