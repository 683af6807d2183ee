add_test(NAME package.layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR})

# A consumer would need the sanitizer's flags too.
if(QUOTH_SANITIZE)
    return()
endif()

set(ways find_package pkg_config add_subdirectory fetch_content headers)
if(EXISTS /etc/debian_version)
    list(APPEND ways deb)
endif()
foreach(way ${ways})
    add_test(NAME package.${way}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    set_tests_properties(package.${way} PROPERTIES
        ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT};CXX=${CMAKE_CXX_COMPILER}" TIMEOUT 900)
endforeach()
