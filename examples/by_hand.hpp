// What the algorithms that are written by hand share: random inputs, and a comparison with the library's own.
#pragma once

#include "support/support.hpp"
#include "timing.hpp"

#include <fmt/format.h>

#include <complex>
#include <random>

namespace example {

/// Whole numbers from -limit to limit. Small ones add and multiply exactly, even as floats.
template <class T>
std::vector<T> random_numbers(std::size_t count, int limit) {
    static std::minstd_rand engine;
    std::vector<T> numbers(count);
    for (T& number : numbers) number = static_cast<T>(std::uniform_int_distribution(-limit, limit)(engine));
    return numbers;
}

/// Times two ways to fill `result`, and returns 0 if they agree within `tolerance` times the largest element.
template <class T, int Rank, class ByHand, class Library>
int compare(const quoth::buffer<T, Rank>& result, ByHand by_hand, Library library, double tolerance = 0) {
    const auto outcome = [&](const char* name, const auto& work) {
        result.fill(T(12345));
        fmt::print("{} {:.3f} ms\n", name, 1e3 * seconds_for(result.provider(), work));
        return result.to_host();
    };
    const std::vector<T> found = outcome("by hand", by_hand), expected = outcome("library", library);
    double largest = 0;
    for (const T& x : expected) largest = std::max<double>(largest, std::abs(x));
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < found.size(); ++i) wrong += !(std::abs(found[i] - expected[i]) <= tolerance * largest);
    fmt::print("{} of {} elements differ\n", wrong, found.size());
    return wrong == 0 ? 0 : 1;
}

}  // namespace example
