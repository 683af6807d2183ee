quoth_tests(cooperation random_groups.cpp barriers.cpp)
target_sources(test_cooperation PRIVATE generator.cpp model.cpp tracer.cpp)
