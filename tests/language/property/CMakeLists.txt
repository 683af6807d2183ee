quoth_tests(property random_programs.cpp)
target_sources(test_property PRIVATE generator.cpp machines.cpp operations.cpp record_operations.cpp)

# The same programs for Rusticl, which has no doubles.
if(QUOTH_RUSTICL AND NOT QUOTH_SANITIZE)
    add_executable(test_property_in_floats
        random_programs.cpp generator.cpp machines.cpp operations.cpp record_operations.cpp)
    target_compile_definitions(test_property_in_floats PRIVATE PROPERTY_WITHOUT_DOUBLES)
    target_link_libraries(test_property_in_floats PRIVATE test_header)
    quoth_warnings(test_property_in_floats)
endif()
quoth_rusticl_test(property_in_floats --source-file=*.cpp)
if(TARGET test_property_in_floats)
    # It takes over a second to build each.
    set_property(TEST property_in_floats.rusticl APPEND PROPERTY ENVIRONMENT QUOTH_PROGRAMS=100)
endif()
quoth_thorough(property_in_floats.rusticl)
