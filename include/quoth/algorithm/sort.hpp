// Contract: stable, in place. Under `std::less` and `std::greater`, -0.0 equals 0.0 and NaNs go last. Any other
// comparator must be a strict weak order.
//
// Method: numbers and enums under those two are sorted by radix, and all else by merging.
//
// Scratch: a copy of the input, and at most 20% more.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting these too.
#include <quoth/algorithm/histogram.hpp>
#include <quoth/algorithm/scan.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event sort(const typed_buffer& keys, const any_function& less, const call_site& site);
event sort_by_key(const typed_buffer& keys, const typed_buffer& values, const any_function& less,
                  const call_site& site);
}  // namespace algorithms

struct sort_function {
    template <class K, int Rank, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const buffer<K, Rank>& keys, const Less& less = {}, const Order& order = {},
                                      location where = location::current()) const {
        static_assert(!std::is_const_v<K>, "sort works in place, so its buffer cannot be read-only");
        return outcome_t<Less, Order>(algorithms::sort(
            erase_input(keys), erase_comparator<K>(given_or<std::less<>>(less)), site_of(where, less, order)));
    }
};

struct sort_by_key_function {
    template <class K, int Rank, class V, int ValueRank, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const buffer<K, Rank>& keys, const buffer<V, ValueRank>& values,
                                      const Less& less = {}, const Order& order = {},
                                      location where = location::current()) const {
        static_assert(!std::is_const_v<K>, "sort_by_key works in place, so its buffers cannot be read-only");
        return outcome_t<Less, Order>(algorithms::sort_by_key(erase_input(keys), erase_output(values),
                                                              erase_comparator<K>(given_or<std::less<>>(less)),
                                                              site_of(where, less, order)));
    }
};

}  // namespace detail

/// `sort(keys, less = {})` sorts a buffer, stably.
inline constexpr detail::sort_function sort{};

/// `sort_by_key(keys, values, less = {})` sorts `keys`, stably, and moves each value with its key.
inline constexpr detail::sort_by_key_function sort_by_key{};

}  // namespace quoth
