quoth_tests(arrays operations.cpp values.cpp planner.cpp mistakes.cpp passing.cpp)
target_sources(test_arrays PRIVATE ../algorithm/shapes.cpp ../support/workspace.cpp)
set_target_properties(test_arrays PROPERTIES UNITY_BUILD ${QUOTH_UNITY} UNITY_BUILD_BATCH_SIZE 0)
quoth_race_test(arrays --test-suite=races)

add_executable(array_interpreter property/interpreter.cpp)
target_include_directories(array_interpreter PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(array_interpreter PRIVATE quoth::quoth fmt::fmt)
target_compile_options(array_interpreter PRIVATE -O0)
target_compile_definitions(array_interpreter PRIVATE QUOTH_SKIPPED_STATUS=${QUOTH_SKIPPED_STATUS})
quoth_warnings(array_interpreter)
if(QUOTH_HAS_NUMPY)
    add_test(NAME arrays.property COMMAND ${QUOTH_NUMPY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/property/compare.py
        $<TARGET_FILE:array_interpreter> --count 30 --also 506072 508018 3001968 4001682)
    set_tests_properties(arrays.property PROPERTIES ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT}"
        SKIP_RETURN_CODE ${QUOTH_SKIPPED_STATUS} TIMEOUT 900)
else()
    quoth_left_out(arrays.property "NumPy")
endif()
