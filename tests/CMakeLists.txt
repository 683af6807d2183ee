find_package(doctest CONFIG QUIET)
if(NOT doctest_FOUND)
    message(STATUS "Quoth: all tests and the benchmarks are left out, for want of doctest")
    return()
endif()

# quoth_left_out(test needs) stands in for a test that cannot be made here. It says so now, and to CTest as a skip.
function(quoth_left_out test needs)
    message(STATUS "Quoth: the test ${test} is left out, for want of ${needs}")
    add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -E echo "left out, for want of ${needs}")
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "left out")
endfunction()

set(QUOTH_SKIPPED_STATUS 77)

# Tests are compiled without optimisation, and share one precompiled header, since they are mostly templates.
add_library(test_support STATIC support/main.cpp)
target_include_directories(test_support PUBLIC support ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC quoth::quoth doctest::doctest fmt::fmt)
target_compile_options(test_support PUBLIC -O0)
target_compile_definitions(test_support PRIVATE QUOTH_SKIPPED_STATUS=${QUOTH_SKIPPED_STATUS})
quoth_warnings(test_support)

add_library(test_header OBJECT support/support.cpp)
target_link_libraries(test_header PUBLIC test_support)
target_precompile_headers(test_header PRIVATE support/support.hpp)
quoth_warnings(test_header)

# Keeps the tests away from the user's own program cache and tuning.
set(QUOTH_TEST_ENVIRONMENT QUOTH_CACHE=off QUOTH_TUNING=off)

# quoth_cases(test program filter...) makes a CTest test of the cases that doctest's filters pick.
function(quoth_cases test program)
    add_test(NAME ${test} COMMAND ${program} --status-for-skips ${ARGN})
    set_tests_properties(${test} PROPERTIES ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT}"
        FAIL_REGULAR_EXPRESSION "test cases: +0 " SKIP_RETURN_CODE ${QUOTH_SKIPPED_STATUS} TIMEOUT 900)
endfunction()

# quoth_tests(topic file.cpp...) makes one program, `test_<topic>`, and a CTest test `<topic>.<file>` for each file.
function(quoth_tests topic)
    add_executable(test_${topic} ${ARGN})
    target_link_libraries(test_${topic} PRIVATE test_header)
    target_precompile_headers(test_${topic} REUSE_FROM test_header)
    quoth_warnings(test_${topic})
    foreach(source ${ARGN})
        get_filename_component(name ${source} NAME_WE)
        quoth_cases(${topic}.${name} test_${topic} --source-file=*/${name}.cpp)
    endforeach()
endfunction()

# quoth_race_test(topic filter) runs the cases that doctest's `filter` picks under Oclgrind, as `<topic>.races`.
# Oclgrind exits with 0 whatever it finds, so its reports are matched. It and a sanitizer must each be loaded first.
# It is never reported as skipped, because to CTest a skip would outweigh a report.
find_program(QUOTH_OCLGRIND oclgrind)
function(quoth_race_test topic filter)
    if(NOT QUOTH_OCLGRIND)
        quoth_left_out(${topic}.races "Oclgrind")
        return()
    elseif(QUOTH_SANITIZE)
        quoth_left_out(${topic}.races "a build without sanitizers")
        return()
    endif()
    add_test(NAME ${topic}.races COMMAND ${QUOTH_OCLGRIND} --data-races --uniform-writes --local-mem-size 49152
        --build-options -cl-opt-disable $<TARGET_FILE:test_${topic}> ${filter})
    set_tests_properties(${topic}.races PROPERTIES ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT};QUOTH_DEVICE=Oclgrind*"
        FAIL_REGULAR_EXPRESSION "data race;Invalid (read|write);divergence;OCLGRIND;test cases: +0 " TIMEOUT 900)
endfunction()

# quoth_rusticl_test(topic filter...) runs them on Rusticl, as `<topic>.rusticl`, to guard what is worked round for it.
find_file(QUOTH_RUSTICL rusticl.icd PATHS /etc/OpenCL/vendors)
function(quoth_rusticl_test topic)
    if(NOT QUOTH_RUSTICL)
        quoth_left_out(${topic}.rusticl "Rusticl")
    elseif(QUOTH_SANITIZE)
        quoth_left_out(${topic}.rusticl "a build without sanitizers")
    else()
        quoth_cases(${topic}.rusticl test_${topic} ${ARGN})
        set_property(TEST ${topic}.rusticl APPEND PROPERTY ENVIRONMENT
            QUOTH_DEVICE=rusticl RUSTICL_ENABLE=llvmpipe LP_CL=1)
    endif()
endfunction()

add_executable(skip_probe support/skip_probe.cpp)
target_link_libraries(skip_probe PRIVATE test_support)
quoth_warnings(skip_probe)
add_test(NAME support.skip_statuses
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/support/skip_statuses.sh $<TARGET_FILE:skip_probe> ${QUOTH_SKIPPED_STATUS})

# The system's own Python comes first, since that is the one that its NumPy is for.
find_program(QUOTH_NUMPY_PYTHON python3 HINTS /usr/bin DOC "A Python that has NumPy")
execute_process(COMMAND ${QUOTH_NUMPY_PYTHON} -c "import numpy" RESULT_VARIABLE numpy_status ERROR_QUIET)
string(COMPARE EQUAL "${numpy_status}" 0 QUOTH_HAS_NUMPY)

# quoth_thorough(test) leaves a slow test to `./dev test --all`, or to a run that names it.
function(quoth_thorough test)
    set_tests_properties(${test} PROPERTIES LABELS thorough)
endfunction()

foreach(folder language runtime drivers algorithm arrays derivative package examples manual bench)
    add_subdirectory(${folder})
endforeach()
