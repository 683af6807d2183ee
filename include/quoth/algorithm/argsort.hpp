// Contract: both work along the last axis, in the order of `sort`: equal elements keep theirs, and NaNs go last. An
// index counts from the start of its row. The outputs may not overlap the input.
//
// Method: `argsort` sorts the elements with their indices. `top_k` reads them once, to find the best of each chunk, and
// then sorts only the chunks whose best are among the k best. On a CPU it keeps a heap for each core.
//
// Scratch: two copies of the input and one of the indices; for a small k, a tenth of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event argsort(const any_view& in, const typed_buffer& out, const any_function& less, const call_site& site);
event top_k(const any_view& in, const typed_buffer& values, const typed_buffer& indices, const any_function& greater,
            const call_site& site);
}  // namespace algorithms

struct argsort_function {
    template <input In, output Out, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const In& in, const Out& out, const Less& less = {}, const Order& order = {},
                                      location where = location::current()) const {
        static_assert(holds_positions<written_t<Out>>());
        return outcome_t<Less, Order>(algorithms::argsort(erase_view(in, where), erase_output(out, where),
                                                          erase_comparator<element_t<In>>(given_or<std::less<>>(less)),
                                                          site_of(where, less, order)));
    }
};

struct top_k_function {
    template <input In, output Values, output Indices, class Greater = unordered, ordering Order = unordered>
    outcome_t<Greater, Order> operator()(const In& in, const Values& values, const Indices& indices,
                                         const Greater& greater = {}, const Order& order = {},
                                         location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, written_t<Values>>() && holds_positions<written_t<Indices>>());
        return outcome_t<Greater, Order>(algorithms::top_k(
            erase_view(in, where), erase_output(values, where), erase_output(indices, where),
            erase_comparator<element_t<In>>(given_or<std::greater<>>(greater)), site_of(where, greater, order)));
    }
};

}  // namespace detail

/// `argsort(in, out, less = {})` gives the indices that would sort each row.
inline constexpr detail::argsort_function argsort{};

/// `top_k(in, values, indices)` gives the largest elements of each row, as many as `values` has room for, and where
/// they are. With a comparator as a fourth argument, it gives those that come first by that.
inline constexpr detail::top_k_function top_k{};

}  // namespace quoth
