# Each test case here is a sample of the manual: `refresh` quotes its marked lines, and what it prints.
file(GLOB samples CONFIGURE_DEPENDS *.cpp)
quoth_tests(manual ${samples})

if(TARGET example_support)
    add_test(NAME manual.pages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/refresh --check ${PROJECT_BINARY_DIR})
    add_test(NAME manual.refresh COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_refresh ${PROJECT_BINARY_DIR})
    set_tests_properties(manual.pages manual.refresh PROPERTIES ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT}")
    set_tests_properties(manual.pages PROPERTIES SKIP_REGULAR_EXPRESSION "needs double \\(cl_khr_fp64\\)")
else()
    foreach(test pages refresh)
        quoth_left_out(manual.${test} "the examples, which need QUOTH_BUILD_EXAMPLES, CLI11 and stb")
    endforeach()
endif()
