// cuBLAS has columns where Quoth has rows, so it is given the transpose of each call.
#include "nvidia.cuh"

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>

namespace bench {
namespace {

cublasHandle_t blas() {
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr) check(cublasCreate(&handle));
    return handle;
}

template <class T>
struct blas_for;
template <>
struct blas_for<float> {
    using number = float;
    static constexpr cudaDataType type = CUDA_R_32F;
    static constexpr auto gemv = cublasSgemv;
    static constexpr auto geam = cublasSgeam;
};
template <>
struct blas_for<double> {
    using number = double;
    static constexpr cudaDataType type = CUDA_R_64F;
    static constexpr auto gemv = cublasDgemv;
    static constexpr auto geam = cublasDgeam;
};
template <>
struct blas_for<std::complex<float>> {
    using number = cuComplex;
    static constexpr cudaDataType type = CUDA_C_32F;
    static constexpr auto gemv = cublasCgemv;
    static constexpr auto geam = cublasCgeam;
};
template <>
struct blas_for<std::complex<double>> {
    using number = cuDoubleComplex;
    static constexpr cudaDataType type = CUDA_C_64F;
    static constexpr auto gemv = cublasZgemv;
    static constexpr auto geam = cublasZgeam;
};

cublasOperation_t turned_if(bool is_turned) { return is_turned ? CUBLAS_OP_T : CUBLAS_OP_N; }

/// `matrix` has `rows` of `cols`, and is multiplied by the vector along those.
template <class T>
route times_vector(void* matrix, int rows, int cols, bool along_rows, void* vector, void* out) {
    using N = typename blas_for<T>::number;
    return {"cuBLAS", [=] {
                const N one{1}, zero{};
                finish(blas_for<T>::gemv(blas(), turned_if(along_rows), cols, rows, &one, static_cast<N*>(matrix), cols,
                                         static_cast<N*>(vector), 1, &zero, static_cast<N*>(out), 1));
            }};
}

/// `Sum` is the type that it computes in.
template <class Sum>
route general_product(const work& asked, const peer_arrays& at, cudaDataType type) {
    const int m = asked.extents[0], k = asked.extents[1], n = asked.extents[2];
    const cublasComputeType_t computed =
        type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const int a_pitch = asked.a_is_turned ? m : k, b_pitch = asked.b_is_turned ? k : n;
    return {"cuBLAS", [=] {
                const Sum one{1}, zero{};
                finish(asked.batches == 1
                           ? cublasGemmEx(blas(), turned_if(asked.b_is_turned), turned_if(asked.a_is_turned), n, m, k,
                                          &one, at.inputs[1], type, b_pitch, at.inputs[0], type, a_pitch, &zero,
                                          at.outputs[0], type, n, computed, CUBLAS_GEMM_DEFAULT)
                           : cublasGemmStridedBatchedEx(blas(), turned_if(asked.b_is_turned),
                                                        turned_if(asked.a_is_turned), n, m, k, &one, at.inputs[1], type,
                                                        b_pitch, 1LL * k * n, at.inputs[0], type, a_pitch, 1LL * m * k,
                                                        &zero, at.outputs[0], type, n, 1LL * m * n, asked.batches,
                                                        computed, CUBLAS_GEMM_DEFAULT));
            }};
}

template <class T>
routes product(const work& asked, const peer_arrays& at) {
    const auto [m, k, n] = asked.extents;
    routes all{general_product<T>(asked, at, blas_for<T>::type)};
    const bool a = asked.a_is_turned, b = asked.b_is_turned;
    if (asked.batches == 1 && n == 1)
        all.push_back(times_vector<T>(at.inputs[0], a ? k : m, a ? m : k, !a, at.inputs[1], at.outputs[0]));
    if (asked.batches == 1 && m == 1)
        all.push_back(times_vector<T>(at.inputs[1], b ? n : k, b ? k : n, b, at.inputs[0], at.outputs[0]));
    return all;
}

template <class T>
routes transposition(const work& asked, const peer_arrays& at) {
    using N = typename blas_for<T>::number;
    const int rows = asked.extents[0], cols = asked.extents[1];
    return {{"cuBLAS", [=] {
                 const N one{1}, zero{};
                 finish(blas_for<T>::geam(blas(), CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, at.in<N>(), cols, &zero,
                                          at.out<N>(), rows, at.out<N>(), rows));
             }}};
}

template <class T>
routes axis_sums(const work& asked, const peer_arrays& at) {
    const bool of_rows = asked.what == task::sum_of_rows;
    const std::vector<T> host(std::size_t(asked.extents[of_rows ? 1 : 0]), 1);
    const auto ones = device_array<T>(host.size());
    check(cudaMemcpy(ones.get(), host.data(), host.size() * sizeof(T), cudaMemcpyDefault));
    const route sums =
        times_vector<T>(at.inputs[0], asked.extents[0], asked.extents[1], of_rows, ones.get(), at.outputs[0]);
    return {{"cuBLAS, times ones", [sums, ones] { sums.run(); }}};
}

template <class T>
route sparse_product(const work& asked, const peer_arrays& at, cusparseSpMVAlg_t method) {
    static cusparseHandle_t handle = nullptr;
    if (handle == nullptr) check(cusparseCreate(&handle));
    static const T one = 1, zero = 0;
    constexpr cudaDataType type = blas_for<T>::type;
    constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const auto rows = std::int64_t(at.segments);
    cusparseSpMatDescr_t a = nullptr;
    cusparseDnVecDescr_t x = nullptr, y = nullptr;
    check(cusparseCreateCsr(&a, rows, rows, std::int64_t(asked.n), at.inputs[1], at.inputs[2], at.inputs[0],
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    check(cusparseCreateDnVec(&x, rows, at.inputs[3], type));
    check(cusparseCreateDnVec(&y, rows, at.outputs[0], type));
    std::size_t bytes = 0;
    check(cusparseSpMV_bufferSize(handle, plain, &one, a, x, &zero, y, type, method, &bytes));
    const auto scratch = device_array<char>(bytes);
    check(cusparseSpMV_preprocess(handle, plain, &one, a, x, &zero, y, type, method, scratch.get()));
    return {"cuSPARSE",
            [=] { finish(cusparseSpMV(handle, plain, &one, a, x, &zero, y, type, method, scratch.get())); }};
}

routes spectrum(const work& asked, const peer_arrays& at) {
    std::vector<int> extents(asked.extents.begin(), asked.extents.end());
    std::erase(extents, 1);
    const bool is_wide = asked.type == element::wide_real;
    const cufftType type =
        asked.what == task::rfft ? (is_wide ? CUFFT_D2Z : CUFFT_R2C) : (is_wide ? CUFFT_Z2Z : CUFFT_C2C);
    const std::shared_ptr<cufftHandle> plan(new cufftHandle, [](cufftHandle* own) { cufftDestroy(*own), delete own; });
    check(cufftPlanMany(plan.get(), int(extents.size()), extents.data(), nullptr, 1, 0, nullptr, 1, 0, type,
                        asked.batches));
    return {{"cuFFT", [=] {
                 finish(type == CUFFT_C2C
                            ? cufftExecC2C(*plan, at.in<cufftComplex>(), at.out<cufftComplex>(), CUFFT_FORWARD)
                        : type == CUFFT_Z2Z ? cufftExecZ2Z(*plan, at.in<cufftDoubleComplex>(),
                                                           at.out<cufftDoubleComplex>(), CUFFT_FORWARD)
                        : type == CUFFT_R2C ? cufftExecR2C(*plan, at.in<float>(), at.out<cufftComplex>())
                                            : cufftExecD2Z(*plan, at.in<double>(), at.out<cufftDoubleComplex>()));
             }}};
}

routes random_numbers(const work& asked, const peer_arrays& at) {
    static curandGenerator_t philox = nullptr;
    if (philox == nullptr) {
        check(curandCreateGenerator(&philox, CURAND_RNG_PSEUDO_PHILOX4_32_10));
        check(curandSetGeneratorOrdering(philox, CURAND_ORDERING_PSEUDO_DYNAMIC));
    }
    const bool is_wide = asked.type == element::wide_real;
    const std::size_t n = asked.n / 2 * 2;
    return {{"cuRAND's Philox", [=] {
                 if (asked.what == task::random_normal)
                     finish(is_wide ? curandGenerateNormalDouble(philox, at.out<double>(), n, 0, 1)
                                    : curandGenerateNormal(philox, at.out<float>(), n, 0, 1));
                 else
                     finish(is_wide ? curandGenerateUniformDouble(philox, at.out<double>(), n)
                                    : curandGenerateUniform(philox, at.out<float>(), n));
             }}};
}

}  // namespace

routes nvidia_matrices(const work& asked, const peer_arrays& at) {
    switch (asked.what) {
        case task::sum_of_rows:
        case task::sum_of_columns: return reals::pick(asked.type, [&]<class T>(T) { return axis_sums<T>(asked, at); });
        case task::transpose: return fields::pick(asked.type, [&]<class T>(T) { return transposition<T>(asked, at); });
        case task::matmul:
            if (asked.type == element::half) return {general_product<float>(asked, at, CUDA_R_16F)};
            return fields::pick(asked.type, [&]<class T>(T) { return product<T>(asked, at); });
        case task::sparse_product:
            return reals::pick(asked.type, [&]<class T>(T) {
                return routes{sparse_product<T>(asked, at, CUSPARSE_SPMV_CSR_ALG1),
                              sparse_product<T>(asked, at, CUSPARSE_SPMV_CSR_ALG2)};
            });
        case task::fft:
        case task::rfft: return spectrum(asked, at);
        default: return random_numbers(asked, at);
    }
}

}  // namespace bench
