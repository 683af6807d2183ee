// Contract: a scan of the values that starts again at each run of equal keys, in the output's type. `op` need only be
// associative. `out` may be exactly the values, and may not overlap the keys. Floats repeat from run to run.
//
// Method: that of `reduce_by_key`, with each element's result written.
//
// Scratch: a status line or a total for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
/// It is exclusive if there is an `init`.
event scan_by_key(const any_view& keys, const any_view& values, const typed_buffer& out, const typed_value* init,
                  const any_function& same, const any_function& op, const call_site& site);
}  // namespace algorithms

template <class Keys, class Values, class Out, class Op>
event scan_runs_of(const Keys& keys, const Values& values, const Out& out, const typed_value* init, const Op& op,
                   const call_site& site) {
    static_assert(elements_convert<element_t<Values>, written_t<Out>>());
    return algorithms::scan_by_key(erase_view(keys, site.where), erase_view(values, site.where),
                                   erase_output(out, site.where), init,
                                   erase_comparator<element_t<Keys>>(same_elements{}),
                                   erase_operator<written_t<Out>>(given_or<std::plus<>>(op)), site);
}

struct inclusive_scan_by_key_function {
    template <input Keys, input Values, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const Keys& keys, const Values& values, const Out& out, const Op& op = {},
                                    const Order& order = {}, location where = location::current()) const {
        return outcome_t<Op, Order>(detail::scan_runs_of(keys, values, out, nullptr, op, site_of(where, op, order)));
    }
};

struct exclusive_scan_by_key_function {
    template <input Keys, input Values, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const Keys& keys, const Values& values, const Out& out, const written_t<Out>& init,
                                    const Op& op = {}, const Order& order = {},
                                    location where = location::current()) const {
        const typed_value first = erase_value(init);
        return outcome_t<Op, Order>(detail::scan_runs_of(keys, values, out, &first, op, site_of(where, op, order)));
    }
};

}  // namespace detail

/// `inclusive_scan_by_key(keys, values, out, op = std::plus<>{})` scans each run of equal keys by itself.
inline constexpr detail::inclusive_scan_by_key_function inclusive_scan_by_key{};

/// `exclusive_scan_by_key(keys, values, out, init, op = std::plus<>{})` starts each run of equal keys with `init`.
inline constexpr detail::exclusive_scan_by_key_function exclusive_scan_by_key{};

}  // namespace quoth
