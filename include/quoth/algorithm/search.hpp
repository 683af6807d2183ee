// Contract: `min_element` and `max_element` give the first index of the extreme, or the size if there are no elements.
// Without a comparator, a NaN is the extreme only if all elements are. `count_if` counts.
//
// Method and scratch: those of `reduce`. An item meets its elements in order, so indices are compared only by the
// items that hold a group's extreme.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting this one too.
#include <quoth/algorithm/reduce.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
enum class extreme { least, greatest };
/// `less` is null if the user gave no comparator, and the elements are floats.
std::size_t find_extreme(extreme wanted, const any_view& in, const any_function* less, const call_site& site);
std::size_t count_if(const any_view& in, const any_function& holds, const call_site& site);
}  // namespace algorithms

template <algorithms::extreme Wanted>
struct extreme_function {
    template <input In, class Less = unordered, ordering Order = unordered>
    std::size_t operator()(const In& in, const Less& less = {}, const Order& order = {},
                           location where = location::current()) const {
        const call_site site = site_of(where, less, order);
        if constexpr (any_real<element_t<In>> && ordering<Less>) {
            return algorithms::find_extreme(Wanted, erase_view(in, where), nullptr, site);
        } else {
            const auto comparator = given_or<std::less<>>(less);
            const any_function erased = erase_comparator<element_t<In>>(comparator);
            return algorithms::find_extreme(Wanted, erase_view(in, where), &erased, site);
        }
    }
};

struct count_if_function {
    template <input In, class Predicate, ordering Order = unordered>
    std::size_t operator()(const In& in, const Predicate& holds, const Order& order = {},
                           location where = location::current()) const {
        return algorithms::count_if(erase_view(in, where), erase_predicate<element_t<In>>(symbolic_functor(holds)),
                                    site_of(where, order));
    }
};

}  // namespace detail

/// `min_element(in, less = {})` is the first index of the least element; the size if there is none.
inline constexpr detail::extreme_function<detail::algorithms::extreme::least> min_element{};

/// `max_element(in, less = {})` is the first index of the greatest element; the size if there is none.
inline constexpr detail::extreme_function<detail::algorithms::extreme::greatest> max_element{};

/// `count_if(in, predicate)` is the number of elements for which it holds.
inline constexpr detail::count_if_function count_if{};

}  // namespace quoth
