// Contract: `out[i]` is where `values[i]` could be put into `sorted`: before its equals for `lower_bound`, and after
// them for `upper_bound`. The order is that of `sort`. If `sorted` is not in order, the positions mean nothing, but are
// from 0 to its size. `out` may be exactly the values.
//
// Method: an item halves the ranges of several values in step, with no branches, so that their reads overlap. A CPU
// first tries the answer of the value before.
//
// Scratch: for many values in a large table, samples of it in layers: at most a third of its size.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
enum class bound { lower, upper };
/// For a lower bound `less` takes an element and then a value, and for an upper one the reverse.
event search_sorted(bound wanted, const any_view& sorted, const any_view& values, const typed_buffer& out,
                    const any_function& less, const call_site& site);
}  // namespace algorithms

template <algorithms::bound Wanted>
struct bound_function {
    template <input Sorted, input Values, output Out, class Less = unordered, ordering Order = unordered>
    outcome_t<Less, Order> operator()(const Sorted& sorted, const Values& values, const Out& out, const Less& less = {},
                                      const Order& order = {}, location where = location::current()) const {
        static_assert(holds_positions<written_t<Out>>());
        constexpr bool is_lower = Wanted == algorithms::bound::lower;
        using left = element_t<std::conditional_t<is_lower, Sorted, Values>>;
        using right = element_t<std::conditional_t<is_lower, Values, Sorted>>;
        return outcome_t<Less, Order>(algorithms::search_sorted(
            Wanted, erase_view(sorted, where), erase_view(values, where), erase_output(out, where),
            erase_comparator<left, right>(given_or<std::less<>>(less)), site_of(where, less, order)));
    }
};

}  // namespace detail

/// `lower_bound(sorted, values, out, less = {})` gives each value the number of elements that come before it.
inline constexpr detail::bound_function<detail::algorithms::bound::lower> lower_bound{};

/// `upper_bound(sorted, values, out, less = {})` gives each value the number of elements that do not come after it.
inline constexpr detail::bound_function<detail::algorithms::bound::upper> upper_bound{};

}  // namespace quoth
