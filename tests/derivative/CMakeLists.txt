quoth_tests(derivative functions.cpp arrays.cpp launches.cpp random_functions.cpp random_arrays.cpp)
target_sources(test_derivative PRIVATE ../support/workspace.cpp)
quoth_race_test(derivative --test-suite=races)
