find_package(CLI11 CONFIG QUIET)
find_path(QUOTH_STB_DIR stb/stb_image.h)

function(quoth_example name)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE quoth::quoth fmt::fmt ${ARGN})
    quoth_warnings(${name})
endfunction()

quoth_example(demo)
quoth_example(matrix_add)
quoth_example(reduce)

if(CLI11_FOUND AND QUOTH_STB_DIR)
    quoth_example(image_blend CLI11::CLI11)
    target_include_directories(image_blend SYSTEM PRIVATE ${QUOTH_STB_DIR})
else()
    message(STATUS "Quoth: the image examples need CLI11 and stb, and are left out")
endif()
