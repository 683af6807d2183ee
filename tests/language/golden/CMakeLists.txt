# Compares the source that `program` writes with expected/.
function(golden_test label program)
    set(written ${CMAKE_CURRENT_BINARY_DIR}/${label})
    file(MAKE_DIRECTORY ${written})
    add_test(NAME golden.${label} COMMAND sh -c [["$0" "$2" && diff -ru "$1" "$2"]]
        ${program} ${CMAKE_CURRENT_SOURCE_DIR}/expected ${written})
endfunction()

add_executable(golden_kernels kernels.cpp)
target_link_libraries(golden_kernels PRIVATE quoth::quoth)
target_compile_options(golden_kernels PRIVATE -O0)
quoth_warnings(golden_kernels)
golden_test(source $<TARGET_FILE:golden_kernels>)

if(second_compiler)
    add_custom_command(OUTPUT kernels_clang.o DEPENDS kernels.cpp DEPFILE kernels_clang.d VERBATIM
        COMMAND ${second_compiler} ${standalone_flags} -fPIC -MD -MF kernels_clang.d
                -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cpp -o kernels_clang.o)
    add_executable(golden_kernels_clang ${CMAKE_CURRENT_BINARY_DIR}/kernels_clang.o)
    set_target_properties(golden_kernels_clang PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(golden_kernels_clang PRIVATE quoth::quoth)
    golden_test(source_by_clang $<TARGET_FILE:golden_kernels_clang>)
endif()
