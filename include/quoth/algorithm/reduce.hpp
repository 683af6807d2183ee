// Contract: `init` and the elements, converted to the type of `init`, are combined in order, so `op` need only be
// associative. The grouping depends on the size and the device alone, so a float result has the same bits on every run.
//
// Method: each pass leaves one value for each group, until one group is left, which also takes `init`. On a GPU, groups
// stride over the input if the operator commutes, and otherwise take a tile each. On a CPU, each item takes a block.
//
// Scratch: one value for each group, under 0.5% of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
/// `result` has room for a value of the type of `init`.
void reduce(const any_view& in, const typed_value& init, const any_function& op, void* result, const call_site& site);
event reduce_into(const any_view& in, const typed_buffer& out, const typed_value& init, const any_function& op,
                  const call_site& site);
}  // namespace algorithms

struct reduce_function {
    template <input In, storable T, class Op = unordered, ordering Order = unordered>
    T operator()(const In& in, const T& init, const Op& op = {}, const Order& order = {},
                 location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, T>());
        T result = init;
        algorithms::reduce(erase_view(in, where), erase_value(init), erase_operator<T>(given_or<std::plus<>>(op)),
                           &result, site_of(where, op, order));
        return result;
    }
};

struct reduce_into_function {
    template <input In, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const In& in, const Out& out, const written_t<Out>& init, const Op& op = {},
                                    const Order& order = {}, location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(elements_convert<element_t<In>, T>());
        return outcome_t<Op, Order>(
            algorithms::reduce_into(erase_view(in, where), erase_output(out, where), erase_value(init),
                                    erase_operator<T>(given_or<std::plus<>>(op)), site_of(where, op, order)));
    }
};

}  // namespace detail

/// `reduce(in, init, op = std::plus<>{})` combines `init` and all elements in order, in the type of `init`.
inline constexpr detail::reduce_function reduce{};

/// `reduce_into(in, out, init, op = std::plus<>{})` leaves that in a buffer of one element, without waiting.
inline constexpr detail::reduce_into_function reduce_into{};

}  // namespace quoth
