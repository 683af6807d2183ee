// The algorithms as another library does them. Arrays are in that library's own memory, and every call waits.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>

#ifdef __CUDACC__
#define QUOTH_BENCH_ANYWHERE __host__ __device__
#else
#define QUOTH_BENCH_ANYWHERE
#endif

namespace bench {

using word = std::uint32_t;

/// A user's struct of 16 bytes, and their operator on it.
struct summary {
    word count, sum, low, high;
    bool operator==(const summary&) const = default;
};
inline constexpr summary empty_summary{0, 0, ~word{0}, 0};
struct merge_summaries {
    QUOTH_BENCH_ANYWHERE summary operator()(const summary& a, const summary& b) const {
        return {a.count + b.count, a.sum + b.sum, b.low < a.low ? b.low : a.low, a.high < b.high ? b.high : a.high};
    }
};

class library {
public:
    using size = std::size_t;
    virtual ~library() = default;

    virtual std::shared_ptr<void> allocate(size bytes) = 0;
    /// Between any two of the host's memory and the library's.
    virtual void copy(const void* from, void* to, size bytes) = 0;

    virtual void add(const float* a, const float* b, float* c, size n) = 0;
    virtual float sum(const float* in, size n) = 0;
    virtual double sum(const double* in, size n) = 0;
    virtual summary sum(const summary* in, size n) = 0;
    virtual float dot(const float* a, const float* b, size n) = 0;
    virtual size extreme(const float* in, size n, bool largest) = 0;
    virtual size count_odd(const word* in, size n) = 0;
    virtual void scan(const word* in, word* out, size n, bool exclusive) = 0;
    virtual void scan(const double* in, double* out, size n) = 0;
    virtual void scan(const summary* in, summary* out, size n) = 0;
    virtual size copy_odd(const word* in, word* out, size n) = 0;
    virtual void histogram(const word* in, word* counts, size n) = 0;  ///< Of 256 bins.
    virtual size sum_runs(const word* keys, const word* values, word* keys_out, word* sums, size n) = 0;
    // A sort may change its input. `out` starts as a copy of it.
    virtual void sort(word* in, word* out, size n) = 0;
    virtual void sort(float* in, float* out, size n) = 0;
    virtual void sort(std::uint64_t* in, std::uint64_t* out, size n) = 0;
    virtual void sort_by_key(word* keys, word* keys_out, word* values, word* values_out, size n) = 0;
    virtual void merge_sort(word* keys, size n) = 0;
    virtual void matmul(const float* a, const float* b, float* c, int m, int k, int n) = 0;
    virtual void fft(std::complex<float>* in, std::complex<float>* out, int rows, int length, bool inverse) = 0;
    virtual void random(float* out, size n, bool normal) = 0;
};

/// The standard library and plain loops, on one thread.
std::unique_ptr<library> host_library();

/// CUB, cuBLAS, cuFFT and cuRAND, on CUDA's first device.
std::unique_ptr<library> nvidia_library();

}  // namespace bench
