// Contract: `gather` sets `out[i]` to `in[indices[i]]`, and `scatter` sets `out[indices[i]]` to `in[i]`. An index that
// is outside is skipped. Where `scatter` has an index twice, each member of that element is from either input. With an
// operator, which need only be associative, it combines the element and all of its inputs, in their order.
//
// Method: an item for each index. Sums of 32-bit integers are atomic; any other operator sorts by index, and scans.
//
// Scratch: only for that sort: two copies of the indices and of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event gather(const any_view& in, const any_view& indices, const typed_buffer& out, const call_site& site);
/// `op` is null if elements are replaced.
event scatter(const any_view& in, const any_view& indices, const typed_buffer& out, const any_function* op,
              const call_site& site);
}  // namespace algorithms

struct gather_function {
    template <input In, input Indices, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Indices& indices, const Out& out, const Order& order = {},
                                location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, written_t<Out>>() && holds_positions<element_t<Indices>>());
        return outcome_t<Order>(algorithms::gather(erase_view(in, where), erase_view(indices, where),
                                                   erase_output(out, where), site_of(where, order)));
    }
};

struct scatter_function {
    template <input In, input Indices, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const In& in, const Indices& indices, const Out& out, const Op& op = {},
                                    const Order& order = {}, location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, written_t<Out>>() && holds_positions<element_t<Indices>>());
        const auto run = [&](const any_function* combine) {
            return outcome_t<Op, Order>(algorithms::scatter(erase_view(in, where), erase_view(indices, where),
                                                            erase_output(out, where), combine,
                                                            site_of(where, op, order)));
        };
        if constexpr (ordering<Op>) {
            return run(nullptr);
        } else {
            const auto functor = symbolic_functor(op);
            const any_function erased = erase_operator<written_t<Out>>(functor);
            return run(&erased);
        }
    }
};

}  // namespace detail

/// `gather(in, indices, out)` sets each `out[i]` to `in[indices[i]]`.
inline constexpr detail::gather_function gather{};

/// `scatter(in, indices, out)` sets each `out[indices[i]]` to `in[i]`; `scatter(in, indices, out, op)` combines the
/// two.
inline constexpr detail::scatter_function scatter{};

}  // namespace quoth
