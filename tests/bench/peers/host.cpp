#include "library.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

namespace bench {
namespace {

bool is_odd(word x) { return (x & 1) != 0; }

/// Radix 2, by recursion. `roots` are those of the whole length.
void transform_row(const std::complex<float>* in, std::complex<float>* out, std::size_t n, std::size_t stride,
                   const std::vector<std::complex<float>>& roots) {
    if (n == 1) return void(*out = *in);
    transform_row(in, out, n / 2, 2 * stride, roots);
    transform_row(in + stride, out + n / 2, n / 2, 2 * stride, roots);
    for (std::size_t k = 0; k < n / 2; ++k) {
        const std::complex<float> even = out[k], odd = out[k + n / 2] * roots[k * stride];
        out[k] = even + odd;
        out[k + n / 2] = even - odd;
    }
}

class host final : public library {
    std::shared_ptr<void> allocate(size bytes) override { return {std::calloc(bytes, 1), std::free}; }
    void copy(const void* from, void* to, size bytes) override { std::memcpy(to, from, bytes); }

    void add(const float* a, const float* b, float* c, size n) override {
        std::transform(a, a + n, b, c, std::plus<>{});
    }
    float sum(const float* in, size n) override { return static_cast<float>(std::reduce(in, in + n, 0.0)); }
    double sum(const double* in, size n) override { return std::reduce(in, in + n); }
    summary sum(const summary* in, size n) override {
        return std::accumulate(in, in + n, empty_summary, merge_summaries{});
    }
    float dot(const float* a, const float* b, size n) override {
        return static_cast<float>(std::transform_reduce(a, a + n, b, 0.0));
    }
    size extreme(const float* in, size n, bool largest) override {
        return static_cast<size>((largest ? std::max_element(in, in + n) : std::min_element(in, in + n)) - in);
    }
    size count_odd(const word* in, size n) override { return static_cast<size>(std::count_if(in, in + n, is_odd)); }
    void scan(const word* in, word* out, size n, bool exclusive) override {
        exclusive ? std::exclusive_scan(in, in + n, out, word{0}) : std::inclusive_scan(in, in + n, out);
    }
    void scan(const double* in, double* out, size n) override { std::inclusive_scan(in, in + n, out); }
    void scan(const summary* in, summary* out, size n) override {
        std::inclusive_scan(in, in + n, out, merge_summaries{});
    }
    size copy_odd(const word* in, word* out, size n) override {
        return static_cast<size>(std::copy_if(in, in + n, out, is_odd) - out);
    }
    void histogram(const word* in, word* counts, size n) override {
        std::fill_n(counts, 256, 0);
        for (size i = 0; i < n; ++i)
            if (in[i] < 256) ++counts[in[i]];
    }
    size sum_runs(const word* keys, const word* values, word* keys_out, word* sums, size n) override {
        size runs = 0;
        for (size i = 0; i < n; ++i) {
            if (i == 0 || keys[i] != keys[i - 1]) keys_out[runs] = keys[i], sums[runs++] = 0;
            sums[runs - 1] += values[i];
        }
        return runs;
    }
    void sort(word*, word* out, size n) override { std::sort(out, out + n); }
    void sort(float*, float* out, size n) override { std::sort(out, out + n); }
    void sort(std::uint64_t*, std::uint64_t* out, size n) override { std::sort(out, out + n); }
    void sort_by_key(word* keys, word* keys_out, word* values, word* values_out, size n) override {
        std::vector<std::pair<word, word>> pairs(n);
        for (size i = 0; i < n; ++i) pairs[i] = {keys[i], values[i]};
        std::stable_sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
        for (size i = 0; i < n; ++i) std::tie(keys_out[i], values_out[i]) = pairs[i];
    }
    void merge_sort(word* keys, size n) override { std::stable_sort(keys, keys + n); }
    void matmul(const float* a, const float* b, float* c, int m, int k, int n) override {
        std::fill_n(c, m * n, 0.0F);
        for (int i = 0; i < m; ++i)
            for (int l = 0; l < k; ++l)
                for (int j = 0; j < n; ++j) c[i * n + j] += a[i * k + l] * b[l * n + j];
    }
    void fft(std::complex<float>* in, std::complex<float>* out, int rows, int length, bool inverse) override {
        const auto n = static_cast<size>(length);
        std::vector<std::complex<float>> roots;
        roots.reserve(n / 2);
        for (int k = 0; k < length / 2; ++k)
            roots.emplace_back(std::polar(1.0, (inverse ? 2 : -2) * std::numbers::pi * k / length));
        for (size row = 0; row < static_cast<size>(rows); ++row)
            transform_row(in + row * n, out + row * n, n, 1, roots);
    }
    void random(float* out, size n, bool normal) override {
        std::mt19937 engine;
        std::normal_distribution<float> bell;
        std::uniform_real_distribution<float> flat;
        std::generate_n(out, n, [&] { return normal ? bell(engine) : flat(engine); });
    }
};

}  // namespace

std::unique_ptr<library> host_library() { return std::make_unique<host>(); }

}  // namespace bench
