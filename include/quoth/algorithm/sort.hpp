// Contract: stable, in place. Under `std::less` and `std::greater`, -0.0 equals 0.0 and NaNs go last. Any other
// comparator must be a strict weak order.
//
// Method: numbers and enums under those two are sorted by radix, or counted if they are bytes; all else by merging.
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
    template <output Keys, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const Keys& keys, const Less& less = {}, const Order& order = {},
                                      location where = location::current()) const {
        if constexpr (is_read_only<Keys>())
            static_assert(never<Keys>, "sort works in place, so its buffer cannot be read-only");
        else
            return outcome_t<Less, Order>(algorithms::sort(
                erase_output(keys, where), erase_comparator<written_t<Keys>>(given_or<std::less<>>(less)),
                site_of(where, less, order)));
    }
};

struct sort_by_key_function {
    template <output Keys, output Values, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const Keys& keys, const Values& values, const Less& less = {},
                                      const Order& order = {}, location where = location::current()) const {
        if constexpr (is_read_only<Keys>())
            static_assert(never<Keys>, "sort_by_key works in place, so its buffers cannot be read-only");
        else
            return outcome_t<Less, Order>(algorithms::sort_by_key(
                erase_output(keys, where), erase_output(values, where),
                erase_comparator<written_t<Keys>>(given_or<std::less<>>(less)), site_of(where, less, order)));
    }
};

}  // namespace detail

/// `sort(keys, less = {})` sorts a buffer, stably.
inline constexpr detail::sort_function sort{};

/// `sort_by_key(keys, values, less = {})` sorts `keys`, stably, and moves each value with its key.
inline constexpr detail::sort_by_key_function sort_by_key{};

}  // namespace quoth
