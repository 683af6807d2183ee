// Contract: as `reduce`, along one axis; `out` has the other extents, in their order.
//
// Method: the input is (outer, length, inner). Long contiguous rows take the kernels of `reduce`, and short ones pass
// through local memory. Along any other axis, neighbouring items take neighbouring columns, in parts of the length.
//
// Scratch: one value for each part, under 1% of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting this one too.
#include <quoth/algorithm/reduce.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event reduce_axis(const any_view& in, const typed_buffer& out, int axis, const typed_value& init,
                  const any_function& op, const call_site& site);
}  // namespace algorithms

struct reduce_axis_function {
    template <input In, output Out, class Op = unordered, ordering Order = unordered>
    outcome_t<Op, Order> operator()(const In& in, const Out& out, int axis, const written_t<Out>& init,
                                    const Op& op = {}, const Order& order = {},
                                    location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(std::max(Out::rank, 1) == std::max(view_t<In>::rank - 1, 1),
                      "the output of reduce_axis has one dimension fewer than the input");
        static_assert(elements_convert<element_t<In>, T>());
        return outcome_t<Op, Order>(
            algorithms::reduce_axis(erase_view(in, where), erase_output(out, where), axis, erase_value(init),
                                    erase_operator<T>(given_or<std::plus<>>(op)), site_of(where, op, order)));
    }
};

}  // namespace detail

/// `reduce_axis(in, out, axis, init, op = std::plus<>{})` reduces along one axis: 1 gives a matrix's row sums.
inline constexpr detail::reduce_axis_function reduce_axis{};

}  // namespace quoth
