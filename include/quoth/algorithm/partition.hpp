// Contract: both are stable, and `out` may not overlap the input. `unique` keeps the first of each run of neighbours
// that are the same, and leaves the rest of `out` alone; that may be shorter than the input, at the cost of counting
// first. `partition` puts the elements for which the predicate holds before the others.
//
// Method: that of `copy_if`. `partition` counts first, to know where the others start.
//
// Scratch: a status line or a count for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
std::size_t unique(const any_view& in, const typed_buffer& out, const any_function& same, const call_site& site);
std::size_t partition(const any_view& in, const typed_buffer& out, const any_function& holds, const call_site& site);
}  // namespace algorithms

struct unique_function {
    template <input In, output Out, class Same = unordered, ordering Order = unordered>
    std::size_t operator()(const In& in, const Out& out, const Same& same = {}, const Order& order = {},
                           location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, written_t<Out>>());
        return algorithms::unique(erase_view(in, where), erase_output(out, where),
                                  erase_comparator<element_t<In>>(given_or<same_elements>(same)),
                                  site_of(where, same, order));
    }
};

struct partition_function {
    template <input In, output Out, class Predicate, ordering Order = unordered>
    std::size_t operator()(const In& in, const Out& out, const Predicate& holds, const Order& order = {},
                           location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, written_t<Out>>());
        return algorithms::partition(erase_view(in, where), erase_output(out, where),
                                     erase_predicate<element_t<In>>(symbolic_functor(holds)), site_of(where, order));
    }
};

}  // namespace detail

/// `unique(in, out, same = {})` packs the first of each run of equal elements into `out`, and returns their number.
inline constexpr detail::unique_function unique{};

/// `partition(in, out, predicate)` puts the elements for which it holds before the others, and returns their number.
inline constexpr detail::partition_function partition{};

}  // namespace quoth
