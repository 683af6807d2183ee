// Contract: segment i is the elements from `offsets[i]` up to `offsets[i + 1]`, and may be empty. Elements before the
// first or after the last are left out. Offsets that decrease or lie outside are refused, so each call waits for a
// check of them. `op` need only be associative, and floats repeat from run to run. The order is that of `sort`.
//
// Method: the work is cut into even tiles, whatever the lengths of the segments.
//
// Scratch: under 1% of the input for `segmented_reduce`, and a copy for `segmented_sort`.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event segmented_reduce(const any_view& in, const any_view& offsets, const typed_buffer& out, const typed_value& init,
                       const any_function& op, const call_site& site);
event segmented_sort(const typed_buffer& keys, const any_view& offsets, const any_function& less,
                     const call_site& site);
}  // namespace algorithms

struct segmented_reduce_function {
    template <input In, input Offsets, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const In& in, const Offsets& offsets, const Out& out, const written_t<Out>& init,
                                    const Op& op = {}, const Order& order = {},
                                    location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, written_t<Out>>() && holds_positions<element_t<Offsets>>());
        return outcome_t<Op, Order>(algorithms::segmented_reduce(
            erase_view(in, where), erase_view(offsets, where), erase_output(out, where), erase_value(init),
            erase_operator<written_t<Out>>(given_or<std::plus<>>(op)), site_of(where, op, order)));
    }
};

struct segmented_sort_function {
    template <output Keys, input Offsets, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const Keys& keys, const Offsets& offsets, const Less& less = {},
                                      const Order& order = {}, location where = location::current()) const {
        static_assert(holds_positions<element_t<Offsets>>());
        return outcome_t<Less, Order>(algorithms::segmented_sort(
            erase_output(keys, where), erase_view(offsets, where),
            erase_comparator<written_t<Keys>>(given_or<std::less<>>(less)), site_of(where, less, order)));
    }
};

}  // namespace detail

/// `segmented_reduce(in, offsets, out, init, op = std::plus<>{})` reduces each segment, after `init`.
inline constexpr detail::segmented_reduce_function segmented_reduce{};

/// `segmented_sort(keys, offsets, less = {})` sorts each segment, stably.
inline constexpr detail::segmented_sort_function segmented_sort{};

}  // namespace quoth
