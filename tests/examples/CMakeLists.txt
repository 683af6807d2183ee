# These tests run the examples as a user does, and check what they print and write against the host's own answers.
if(NOT TARGET example_support)
    quoth_left_out(examples "the examples, which need QUOTH_BUILD_EXAMPLES, CLI11 and stb")
    return()
endif()
quoth_tests(examples images.cpp numbers.cpp simulations.cpp)
target_include_directories(test_examples SYSTEM PRIVATE ${QUOTH_STB_DIR})
target_link_libraries(test_examples PRIVATE example_support)
set_target_properties(test_examples PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
