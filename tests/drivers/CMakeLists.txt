quoth_tests(drivers cache.cpp faults.cpp lifetimes.cpp limits.cpp quirks.cpp)
target_sources(test_drivers PRIVATE shim.cpp ../support/workspace.cpp)
target_link_libraries(test_drivers PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(test_drivers PROPERTIES UNITY_BUILD ${QUOTH_UNITY} UNITY_BUILD_BATCH_SIZE 0)
