cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(QUOTH_URL)
    # [fetch]
    include(FetchContent)
    FetchContent_Declare(quoth GIT_REPOSITORY ${QUOTH_URL} GIT_TAG main)
    FetchContent_MakeAvailable(quoth)
    # [/fetch]
elseif(QUOTH_FOLDER)
    add_subdirectory(${QUOTH_FOLDER} quoth)
else()
    find_package(quoth 0.1 REQUIRED) # What an earlier release's users ask for must be met too.
    # [find]
    find_package(quoth 0.2 REQUIRED)
    # [/find]
endif()

# [link]
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE quoth::quoth)
# [/link]
install(TARGETS consumer)

if(BOUND)
    # [bind]
    quoth_bind(consumer scale.cl DEFINES "LABEL=\"a b\"" INCLUDE_DIRS "cl include")
    # [/bind]
    target_compile_definitions(consumer PRIVATE BOUND)
endif()
if(CLUSTER)
    add_executable(cluster ${CLUSTER})
    target_link_libraries(cluster PRIVATE quoth::mpi)
endif()
