// Contract: `out` has room for exactly both inputs, and overlaps neither. They are compared as its elements, in the
// order of `sort`, and of equal ones those of `a` come first. If an input is not in order, `out` gets some of their
// elements.
//
// Method: one pass of the merge sort.
//
// Scratch: a number for each tile.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event merge(const any_view& a, const any_view& b, const typed_buffer& out, const any_function& less,
            const call_site& site);
}  // namespace algorithms

struct merge_function {
    template <input A, input B, output Out, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const A& a, const B& b, const Out& out, const Less& less = {},
                                      const Order& order = {}, location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(elements_convert<element_t<A>, T>() && elements_convert<element_t<B>, T>());
        return outcome_t<Less, Order>(
            algorithms::merge(erase_view(a, where), erase_view(b, where), erase_output(out, where),
                              erase_comparator<T>(given_or<std::less<>>(less)), site_of(where, less, order)));
    }
};

}  // namespace detail

/// `merge(a, b, out, less = {})` merges two sorted inputs, stably.
inline constexpr detail::merge_function merge{};

}  // namespace quoth
