// Contract: `out[i]` combines, in order and in the output's type, the elements up to i; for an exclusive scan, `init`
// and those before i. `op` need only be associative. `out` may be exactly an input. Floats repeat from run to run.
//
// Method: one pass where a group may look back at the totals of earlier ones, and two elsewhere. A tile passes through
// local memory, so that the group reads and writes it in order while each item scans a run of it. On a CPU, an item
// takes a block.
//
// Scratch: a status line or a total for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting this one too.
#include <quoth/algorithm/reduce.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event inclusive_scan(const any_view& in, const typed_buffer& out, const any_function& op, const call_site& site);
event exclusive_scan(const any_view& in, const typed_buffer& out, const typed_value& init, const any_function& op,
                     const call_site& site);
}  // namespace algorithms

struct inclusive_scan_function {
    template <input In, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const In& in, const Out& out, const Op& op = {}, const Order& order = {},
                                    location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(elements_convert<element_t<In>, T>());
        return outcome_t<Op, Order>(algorithms::inclusive_scan(erase_view(in, where), erase_output(out, where),
                                                               erase_operator<T>(given_or<std::plus<>>(op)),
                                                               site_of(where, op, order)));
    }
};

struct exclusive_scan_function {
    template <input In, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const In& in, const Out& out, const written_t<Out>& init, const Op& op = {},
                                    const Order& order = {}, location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(elements_convert<element_t<In>, T>());
        return outcome_t<Op, Order>(
            algorithms::exclusive_scan(erase_view(in, where), erase_output(out, where), erase_value(init),
                                       erase_operator<T>(given_or<std::plus<>>(op)), site_of(where, op, order)));
    }
};

}  // namespace detail

/// `inclusive_scan(in, out, op = std::plus<>{})` sets `out[i]` to the combination of `in[0]` to `in[i]`.
inline constexpr detail::inclusive_scan_function inclusive_scan{};

/// `exclusive_scan(in, out, init, op = std::plus<>{})` sets `out[i]` to that of `init` and `in[0]` to `in[i - 1]`.
inline constexpr detail::exclusive_scan_function exclusive_scan{};

}  // namespace quoth
