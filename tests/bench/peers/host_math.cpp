// This file is compiled with -ffast-math, without which glibc does not declare its vector functions.
#include "host_math.hpp"

#include "threads.hpp"

#include <cmath>
#include <numbers>

namespace bench {
namespace {

using size = std::size_t;

template <class F>
void map_by_openmp(const float* in, float* out, size n, F f) {
#pragma omp parallel for simd
    for (size i = 0; i < n; ++i) out[i] = f(in[i]);
}

/// Philox 4x32-10 for `count` counters from `first`, with each of its words in a row of its own.
void draw_words(size first, size count, word* out) {
#pragma omp simd
    for (size i = 0; i < count; ++i) {
        word a = static_cast<word>(first + i), b = 0, c = 0, d = 0;
#pragma GCC unroll 10
        for (word round = 0; round < 10; ++round) {
            const long_word left = long_word{0xD2511F53} * a, right = long_word{0xCD9E8D57} * c;
            a = static_cast<word>(right >> 32) ^ b ^ (round * 0x9E3779B9);
            c = static_cast<word>(left >> 32) ^ d ^ (round * 0xBB67AE85);
            b = static_cast<word>(right);
            d = static_cast<word>(left);
        }
        out[i] = a, out[count + i] = b, out[2 * count + i] = c, out[3 * count + i] = d;
    }
}

template <class Real>
void fill_randomly(Real* out, size n, bool is_normal) {
    constexpr size block = 1024, counters = block * sizeof(Real) / 16, half = block / 2;
#pragma omp parallel for
    for (size first = 0; first < n / block * block; first += block) {
        std::array<word, 4 * counters> words;  // NOLINT(*-member-init)
        draw_words(first, counters, words.data());
        Real* own = out + first;
        for (size i = 0; i < block; ++i) {
            own[i] = static_cast<Real>(static_cast<int>(words[i] >> 8)) * Real{0x1p-24F};
            if constexpr (sizeof(Real) == 8)
                own[i] += static_cast<Real>(static_cast<int>(words[block + i] >> 3)) * 0x1p-53;
        }
        if (!is_normal) continue;
#pragma omp simd
        for (size i = 0; i < half; ++i) {
            const Real radius = std::sqrt(-2 * std::log(1 - own[i])),
                       angle = 2 * std::numbers::pi_v<Real> * own[half + i];
            // A sine and a cosine of one angle would become a call that has no vector form.
            own[i] = radius * std::sin(angle);
            own[half + i] = radius * std::sin(angle + std::numbers::pi_v<Real> / 2);
        }
    }
}

}  // namespace

void host_math(math_function which, const float* in, float* out, size n) {
    switch (which) {
        case math_function::exp: return map_by_openmp(in, out, n, [](float x) { return std::exp(x); });
        case math_function::sin: return map_by_openmp(in, out, n, [](float x) { return std::sin(x); });
        case math_function::log: return map_by_openmp(in, out, n, [](float x) { return std::log(x); });
        case math_function::tanh: return map_by_openmp(in, out, n, [](float x) { return std::tanh(x); });
        case math_function::erf: return map_by_openmp(in, out, n, [](float x) { return std::erf(x); });
        case math_function::pow: return map_by_openmp(in, out, n, [](float x) { return std::pow(x, x); });
    }
}

routes host_random(const work& asked, const peer_arrays& at) {
    if (asked.what != task::random_uniform && asked.what != task::random_normal) return {};
    return reals::pick(asked.type, [&]<class Real>(Real) {
        return routes{by_openmp([=] { fill_randomly(at.out<Real>(), asked.n, asked.what == task::random_normal); })};
    });
}

}  // namespace bench
