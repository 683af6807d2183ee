// Contract: `find_if` gives the first index at which the predicate holds, or the size. It may be asked about later
// elements too. With no elements, `any_of` is false and the others are true. `is_sorted` takes the order of `sort`.
//
// Method: groups stride over the input, and stop once they are past an element that was found.
//
// Scratch: a word for each group.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
/// The first index at which `holds` gives `wanted`.
std::size_t find(const char* name, const any_view& in, const any_function& holds, bool wanted, const call_site& site);
bool equal(const any_view& a, const any_view& b, const any_function& same, const call_site& site);
bool is_sorted(const any_view& in, const any_function& less, const call_site& site);
}  // namespace algorithms

template <class In, class Predicate>
std::size_t find_in(const char* name, const In& in, const Predicate& holds, bool wanted, const call_site& site) {
    return algorithms::find(name, erase_view(in, site.where), erase_predicate<element_t<In>>(symbolic_functor(holds)),
                            wanted, site);
}

struct find_if_function {
    template <input In, class Predicate, ordering Order = unordered>
    std::size_t operator()(const In& in, const Predicate& holds, const Order& order = {},
                           location where = location::current()) const {
        return detail::find_in("find_if", in, holds, true, site_of(where, order));
    }
};

struct quantifier_function {
    const char* name;
    bool sought;    ///< What it looks for the predicate to give.
    bool if_found;  ///< Its answer then.

    template <input In, class Predicate, ordering Order = unordered>
    bool operator()(const In& in, const Predicate& holds, const Order& order = {},
                    location where = location::current()) const {
        const std::size_t found = detail::find_in(name, in, holds, sought, site_of(where, order));
        return (found < in.size()) == if_found;
    }
};

struct equal_function {
    template <input A, input B, class Same = unordered, ordering Order = unordered>
    bool operator()(const A& a, const B& b, const Same& same = {}, const Order& order = {},
                    location where = location::current()) const {
        return algorithms::equal(erase_view(a, where), erase_view(b, where),
                                 erase_comparator<element_t<A>, element_t<B>>(given_or<same_elements>(same)),
                                 site_of(where, same, order));
    }
};

struct is_sorted_function {
    template <input In, class Less = unordered, ordering Order = unordered>
    bool operator()(const In& in, const Less& less = {}, const Order& order = {},
                    location where = location::current()) const {
        return algorithms::is_sorted(erase_view(in, where),
                                     erase_comparator<element_t<In>>(given_or<std::less<>>(less)),
                                     site_of(where, less, order));
    }
};

}  // namespace detail

/// `find_if(in, predicate)` is the first index at which it holds; the size if there is none.
inline constexpr detail::find_if_function find_if{};

/// `any_of(in, predicate)` is whether it holds for some element.
inline constexpr detail::quantifier_function any_of{"any_of", true, true};

/// `all_of(in, predicate)` is whether it holds for every element.
inline constexpr detail::quantifier_function all_of{"all_of", false, false};

/// `none_of(in, predicate)` is whether it holds for no element.
inline constexpr detail::quantifier_function none_of{"none_of", true, false};

/// `equal(a, b, same = {})` is whether two inputs of one shape have the same elements.
inline constexpr detail::equal_function equal{};

/// `is_sorted(in, less = {})` is whether no element comes before the one in front of it.
inline constexpr detail::is_sorted_function is_sorted{};

}  // namespace quoth
