// Contract: element i depends on the seed and on i alone, and is the same on every device; normals up to rounding.
// Uniform numbers are those of `philox(seed, 0)`, in order. Those of `half` and `bfloat16` are the floats, cut to 11 or
// 8 bits after the point.
//
// Method: each item turns one block of Philox4x32-10 into 16 bytes of output; normals by Box and Muller's transform.
//
// Scratch: none.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
enum class distribution { uniform, normal };
event fill_randomly(distribution wanted, const typed_buffer& out, std::uint64_t seed, const call_site& site);
}  // namespace algorithms

template <algorithms::distribution Wanted>
struct random_function {
    template <output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const Out& out, std::uint64_t seed, const Order& order = {},
                                location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(!is_read_only<Out>() && (std::is_same_v<T, float> || std::is_same_v<T, double> || small_real<T>),
                      "random numbers go into a writable buffer of float or double, or of half or bfloat16");
        return outcome_t<Order>(
            algorithms::fill_randomly(Wanted, erase_output(out, where), seed, site_of(where, order)));
    }
};

}  // namespace detail

/// `random_uniform(out, seed)` fills a buffer of reals with numbers in [0, 1).
inline constexpr detail::random_function<detail::algorithms::distribution::uniform> random_uniform{};

/// `random_normal(out, seed)` fills one with normally distributed numbers of mean 0 and variance 1.
inline constexpr detail::random_function<detail::algorithms::distribution::normal> random_normal{};

}  // namespace quoth
