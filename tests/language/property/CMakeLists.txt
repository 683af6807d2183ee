quoth_tests(property random_programs.cpp)
target_sources(test_property PRIVATE generator.cpp machines.cpp operations.cpp)
