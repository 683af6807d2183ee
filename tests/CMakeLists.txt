find_package(doctest CONFIG REQUIRED)

# Tests are compiled without optimisation, and share one precompiled header, since they are mostly templates.
add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC support ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC quoth::quoth doctest::doctest fmt::fmt)
target_compile_options(test_support PUBLIC -O0)
quoth_warnings(test_support)

add_library(test_header OBJECT support/support.cpp)
target_link_libraries(test_header PUBLIC test_support)
target_precompile_headers(test_header PRIVATE support/support.hpp)
quoth_warnings(test_header)

# Keeps the tests away from the user's own program cache.
set(QUOTH_TEST_ENVIRONMENT QUOTH_CACHE=off)

# quoth_tests(topic file.cpp...) makes one program, `test_<topic>`, and a CTest test `<topic>.<file>` for each file.
function(quoth_tests topic)
    add_executable(test_${topic} ${ARGN})
    target_link_libraries(test_${topic} PRIVATE test_header)
    target_precompile_headers(test_${topic} REUSE_FROM test_header)
    quoth_warnings(test_${topic})
    foreach(source ${ARGN})
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME ${topic}.${name} COMMAND test_${topic} --source-file=*/${name}.cpp)
        set_tests_properties(${topic}.${name} PROPERTIES
            ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT}" FAIL_REGULAR_EXPRESSION "test cases: +0 " TIMEOUT 900)
    endforeach()
endfunction()

# quoth_race_test(topic filter) runs the cases that doctest's `filter` picks under Oclgrind, as `<topic>.races`.
# Oclgrind exits with 0 whatever it finds, so its reports are matched. It and a sanitizer must each be loaded first.
find_program(QUOTH_OCLGRIND oclgrind)
function(quoth_race_test topic filter)
    if(NOT QUOTH_OCLGRIND OR QUOTH_SANITIZE)
        return()
    endif()
    add_test(NAME ${topic}.races COMMAND ${QUOTH_OCLGRIND} --data-races --uniform-writes --local-mem-size 49152
        --build-options -cl-opt-disable $<TARGET_FILE:test_${topic}> ${filter})
    set_tests_properties(${topic}.races PROPERTIES ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT};QUOTH_DEVICE=Oclgrind*"
        FAIL_REGULAR_EXPRESSION "data race;Invalid (read|write);divergence;OCLGRIND;test cases: +0 " TIMEOUT 900)
endfunction()

# quoth_rusticl_test(topic filter) runs them on Rusticl, as `<topic>.rusticl`, to guard what is worked round for it.
find_file(QUOTH_RUSTICL rusticl.icd PATHS /etc/OpenCL/vendors)
function(quoth_rusticl_test topic filter)
    if(NOT QUOTH_RUSTICL OR QUOTH_SANITIZE)
        return()
    endif()
    add_test(NAME ${topic}.rusticl COMMAND test_${topic} ${filter})
    set_tests_properties(${topic}.rusticl PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 " TIMEOUT 900
        ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT};QUOTH_DEVICE=rusticl;RUSTICL_ENABLE=llvmpipe;LP_CL=1")
endfunction()

foreach(folder language runtime drivers algorithm package examples manual bench)
    add_subdirectory(${folder})
endforeach()
