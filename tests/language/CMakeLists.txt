quoth_tests(language rule.cpp meanings.cpp types.cpp builtins.cpp groups.cpp mistakes.cpp text.cpp
    bundles.cpp templates.cpp halves.cpp sums.cpp accuracy.cpp)
quoth_race_test(language --test-suite-exclude=exhaustive)
# It takes minutes to build the kernels of builtins.cpp, and Rusticl has no doubles and no 64-bit atomics.
quoth_rusticl_test(language --source-file-exclude=*/builtins.cpp "--test-suite-exclude=64 bits,exhaustive")
quoth_thorough(language.rusticl)

# GCC and Clang trace operands in opposite orders and word their errors differently, so some tests use both.
find_program(QUOTH_CLANG NAMES clang++-16 DOC "A second compiler for the tests of the language")
if(QUOTH_CLANG AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(second_compiler ${QUOTH_CLANG})
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    quoth_left_out(golden.source_by_clang "clang++-16")
    quoth_left_out(misuse.clang "clang++-16")
endif()
set(standalone_flags -std=c++20 -I${PROJECT_SOURCE_DIR}/include)
get_target_property(boost_folders Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
list(REMOVE_ITEM boost_folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM boost_folders PREPEND -isystem)
list(APPEND standalone_flags ${boost_folders})

find_library(QUOTH_LIBCXX c++)
if(QUOTH_CLANG AND QUOTH_LIBCXX)
    add_test(NAME language.libcxx
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_libcxx.sh ${PROJECT_SOURCE_DIR} ${QUOTH_CLANG} ${standalone_flags})
else()
    quoth_left_out(language.libcxx "clang++-16 and libc++")
endif()

add_subdirectory(golden)
add_subdirectory(misuse)
add_subdirectory(property)
add_subdirectory(cooperation)
