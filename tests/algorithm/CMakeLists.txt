find_library(QUOTH_FFTW fftw3)
set(sources calls.cpp reduce.cpp scan.cpp select.cpp sort.cpp matrices.cpp random.cpp large.cpp)
if(QUOTH_FFTW)
    list(APPEND sources fft.cpp)
endif()
quoth_tests(algorithm ${sources})
target_sources(test_algorithm PRIVATE shapes.cpp)
if(QUOTH_FFTW)
    target_link_libraries(test_algorithm PRIVATE ${QUOTH_FFTW})
endif()

# Oclgrind exits with 0 whatever it finds, so its reports are matched.
find_program(QUOTH_OCLGRIND oclgrind)
if(QUOTH_OCLGRIND)
    add_test(NAME algorithm.races COMMAND ${QUOTH_OCLGRIND} --data-races --uniform-writes --local-mem-size 49152
        --build-options -cl-opt-disable $<TARGET_FILE:test_algorithm> --test-suite=races)
    set_tests_properties(algorithm.races PROPERTIES ENVIRONMENT "${QUOTH_TEST_ENVIRONMENT};QUOTH_DEVICE=Oclgrind*"
        FAIL_REGULAR_EXPRESSION "data race;Invalid (read|write);divergence;OCLGRIND;test cases: +0 " TIMEOUT 900)
endif()
