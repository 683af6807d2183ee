file(GLOB sources CONFIGURE_DEPENDS *.cpp cases/*.cpp peers/*.cpp)
add_executable(bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bench PRIVATE quoth::quoth fmt::fmt)
quoth_warnings(bench)
set(compile "'${CMAKE_CXX_COMPILER}' -std=c++20 -O2 -I'${PROJECT_SOURCE_DIR}/include' -c -o /dev/null")
set_source_files_properties(spine.cpp PROPERTIES COMPILE_DEFINITIONS
    "QUOTH_COMPILE_COMMAND=\"${compile} '${CMAKE_CURRENT_SOURCE_DIR}/compiled/{}.cpp'\"")

set_source_files_properties(arrays.cpp PROPERTIES COMPILE_DEFINITIONS
    "QUOTH_PYTHON=\"${QUOTH_NUMPY_PYTHON}\";QUOTH_ARRAY_PEERS=\"${CMAKE_CURRENT_SOURCE_DIR}/peers/arrays.py\"")

# The programs whose compile time is measured. Nothing builds this target; it gives the linter their flags.
file(GLOB compiled compiled/*.cpp)
add_library(bench_compiled OBJECT EXCLUDE_FROM_ALL ${compiled})
target_link_libraries(bench_compiled PRIVATE quoth::quoth)

# Each peer is used where it is installed.
find_library(QUOTH_CLBLAST clblast)
find_library(QUOTH_CLFFT clFFT)
find_library(QUOTH_OPENBLAS openblas)
foreach(peer CLBLAST CLFFT OPENBLAS)
    target_compile_definitions(bench PRIVATE QUOTH_BENCH_${peer}=$<BOOL:${QUOTH_${peer}}>)
    target_link_libraries(bench PRIVATE $<$<BOOL:${QUOTH_${peer}}>:${QUOTH_${peer}}>)
endforeach()
find_library(QUOTH_FFTW_THREADS fftw3_omp)
target_compile_definitions(bench PRIVATE QUOTH_BENCH_FFTW=$<BOOL:${QUOTH_FFTW_THREADS}>)
target_link_libraries(bench PRIVATE "$<$<BOOL:${QUOTH_FFTW_THREADS}>:fftw3_omp;fftw3f_omp;fftw3;fftw3f>")

# The host's loops are compiled as well as this machine allows.
file(GLOB host_loops peers/host_*.cpp)
set(QUOTH_HOST_ARCH native CACHE STRING "The CPU that the host's peers are built for")
set_source_files_properties(${host_loops} PROPERTIES COMPILE_FLAGS "-O3 -march=${QUOTH_HOST_ARCH} -fopenmp")
set_source_files_properties(peers/host_math.cpp PROPERTIES COMPILE_OPTIONS "-ffast-math;$<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprefer-vector-width=512>")
target_link_options(bench PRIVATE -fopenmp)

find_program(QUOTH_NVIDIA_SMI nvidia-smi)
set(QUOTH_CUDA_ARCH native CACHE STRING "The GPU that nvcc builds the peers for, such as sm_90")
if(QUOTH_NVIDIA_SMI OR NOT QUOTH_CUDA_ARCH STREQUAL native)
    find_package(CUDAToolkit 13 QUIET)
endif()
target_compile_definitions(bench PRIVATE QUOTH_BENCH_NVIDIA=$<BOOL:${CUDAToolkit_FOUND}>)
if(CUDAToolkit_FOUND)
    foreach(name nvidia nvidia_streams nvidia_sorts nvidia_matrices)
        add_custom_command(OUTPUT ${name}.o DEPENDS peers/${name}.cu peers/nvidia.cuh peers/library.hpp cases/work.hpp VERBATIM
            COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 -arch=${QUOTH_CUDA_ARCH} -Xcompiler -fPIC
                    -c ${CMAKE_CURRENT_SOURCE_DIR}/peers/${name}.cu -o ${name}.o)
        target_sources(bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    endforeach()
    target_link_libraries(bench PRIVATE CUDA::cudart CUDA::cublas CUDA::cufft CUDA::curand CUDA::cusparse)
endif()
