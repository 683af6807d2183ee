#include "nvidia.cuh"

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/cub.cuh>

#include <bit>
#include <map>

namespace bench {
namespace {

struct is_odd {
    __host__ __device__ bool operator()(word x) const { return (x & 1) != 0; }
};
struct one_if_odd {
    __host__ __device__ word operator()(word x) const { return x & 1; }
};
struct comes_before {
    __device__ bool operator()(word a, word b) const { return a < b; }
};
/// A `summary` as one vector, which is loaded by one instruction.
struct merge_vectors {
    __host__ __device__ uint4 operator()(uint4 a, uint4 b) const {
        const summary both = merge_summaries{}({a.x, a.y, a.z, a.w}, {b.x, b.y, b.z, b.w});
        return {both.count, both.sum, both.low, both.high};
    }
};
struct product_at {
    const float *a, *b;
    __host__ __device__ float operator()(int i) const { return a[i] * b[i]; }
};

// Each call takes the fastest route that was found for its job; docs/performance.md lists those that were compared.
// Scratch and plans are made outside the timings, and a single result is written straight to the host's memory.
class nvidia final : public library {
public:
    nvidia() {
        check(cublasCreate(&blas_));
        check(curandCreateGenerator(&philox_, CURAND_RNG_PSEUDO_PHILOX4_32_10));
        check(curandSetGeneratorOrdering(philox_, CURAND_ORDERING_PSEUDO_DYNAMIC));
    }

private:
    std::shared_ptr<void> allocate(size bytes) override {
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes));
        return {memory, cudaFree};
    }
    void copy(const void* from, void* to, size bytes) override {
        finish(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    }

    void add(const float* a, const float* b, float* c, size n) override {
        finish(cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), c, int(n), cuda::std::plus<>{}));
    }
    float sum(const float* in, size n) override {
        return fetch<float>(cub::DeviceReduce::Sum(scratch(), room_, in, result<float>(), int(n)));
    }
    double sum(const double* in, size n) override {
        return fetch<double>(cub::DeviceReduce::Sum(scratch(), room_, in, result<double>(), int(n)));
    }
    summary sum(const summary* in, size n) override {
        return fetch<summary>(cub::DeviceReduce::Reduce(scratch(), room_, reinterpret_cast<const uint4*>(in),
                                                        result<uint4>(), int(n), merge_vectors{},
                                                        std::bit_cast<uint4>(empty_summary)));
    }
    float dot(const float* a, const float* b, size n) override {
        const auto products = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), product_at{a, b});
        return fetch<float>(cub::DeviceReduce::Sum(scratch(), room_, products, result<float>(), int(n)));
    }
    size extreme(const float* in, size n, bool largest) override {
        float* value = result<float>() + 4;
        auto* index = result<std::int64_t>();
        return fetch<size>(largest ? cub::DeviceReduce::ArgMax(scratch(), room_, in, value, index, int(n))
                                   : cub::DeviceReduce::ArgMin(scratch(), room_, in, value, index, int(n)));
    }
    size count_odd(const word* in, size n) override {
        return fetch<word>(cub::DeviceReduce::TransformReduce(scratch(), room_, in, result<word>(), int(n),
                                                              cuda::std::plus<>{}, one_if_odd{}, word{0}));
    }
    void scan(const word* in, word* out, size n, bool exclusive) override {
        finish(exclusive ? cub::DeviceScan::ExclusiveSum(scratch(), room_, in, out, int(n))
                         : cub::DeviceScan::InclusiveSum(scratch(), room_, in, out, int(n)));
    }
    void scan(const double* in, double* out, size n) override {
        finish(cub::DeviceScan::InclusiveSum(scratch(), room_, in, out, int(n)));
    }
    void scan(const summary* in, summary* out, size n) override {
        finish(cub::DeviceScan::InclusiveScan(scratch(), room_, reinterpret_cast<const uint4*>(in),
                                              reinterpret_cast<uint4*>(out), merge_vectors{}, int(n)));
    }
    size copy_odd(const word* in, word* out, size n) override {
        return fetch<word>(cub::DeviceSelect::If(scratch(), room_, in, out, result<word>(), int(n), is_odd{}));
    }
    void histogram(const word* in, word* counts, size n) override {
        finish(cub::DeviceHistogram::HistogramEven(scratch(), room_, in, counts, 257, 0.0F, 256.0F, int(n)));
    }
    size sum_runs(const word* keys, const word* values, word* keys_out, word* sums, size n) override {
        return fetch<word>(cub::DeviceReduce::ReduceByKey(scratch(), room_, keys, keys_out, values, sums,
                                                          result<word>(), cuda::std::plus<>{}, int(n)));
    }
    // The type of the count picks CUB's tuning.
    void sort(word* in, word* out, size n) override { sort_keys(in, out, n); }
    void sort(float* in, float* out, size n) override { sort_keys(in, out, int(n)); }
    void sort(std::uint64_t* in, std::uint64_t* out, size n) override { sort_keys(in, out, n); }
    void sort_by_key(word* keys, word* keys_out, word* values, word* values_out, size n) override {
        finish(cub::DeviceRadixSort::SortPairs(scratch(), room_, keys, keys_out, values, values_out, int(n)));
    }
    void merge_sort(word* keys, size n) override {
        finish(cub::DeviceMergeSort::StableSortKeys(scratch(), room_, keys, int(n), comes_before{}));
    }
    void matmul(const float* a, const float* b, float* c, int m, int k, int n) override {
        const float one = 1, zero = 0;
        finish(cublasSgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n));
    }
    void fft(std::complex<float>* in, std::complex<float>* out, int rows, int length, bool inverse) override {
        const auto [plan, is_new] = plans_.try_emplace({rows, length});
        if (is_new) check(cufftPlan1d(&plan->second, length, CUFFT_C2C, rows));
        finish(cufftExecC2C(plan->second, reinterpret_cast<cufftComplex*>(in), reinterpret_cast<cufftComplex*>(out),
                            inverse ? CUFFT_INVERSE : CUFFT_FORWARD));
    }
    void random(float* out, size n, bool normal) override {
        finish(normal ? curandGenerateNormal(philox_, out, n, 0, 1) : curandGenerateUniform(philox_, out, n));
    }

    template <class Key, class Count>
    void sort_keys(const Key* in, Key* out, Count n) {
        finish(cub::DeviceRadixSort::SortKeys(scratch(), room_, in, out, n));
    }
    void* scratch() { return scratch_.get(); }
    template <class T>
    T* result() {
        return static_cast<T*>(result_.get());
    }
    template <class T>
    T fetch(cudaError_t launched) {
        finish(launched);
        return *result<T>();
    }
    static std::shared_ptr<void> pin(size bytes) {
        void* memory = nullptr;
        check(cudaMallocHost(&memory, bytes));
        return {memory, cudaFreeHost};
    }

    size room_ = size{3} << 30;
    std::shared_ptr<void> scratch_ = allocate(room_), result_ = pin(64);
    cublasHandle_t blas_ = nullptr;
    curandGenerator_t philox_ = nullptr;
    std::map<std::pair<int, int>, cufftHandle> plans_;
};

}  // namespace

std::unique_ptr<library> nvidia_library() { return std::make_unique<nvidia>(); }

}  // namespace bench
