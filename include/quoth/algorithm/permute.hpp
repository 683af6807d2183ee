// Contract: as NumPy's `transpose`: dimension d of `out` is dimension `axes[d]` of `in`. They may not overlap.
//
// Method: dimensions that stay together are merged. If the input and the output then run along different long ones,
// square tiles of those pass through local memory, or a CPU's cache. Otherwise each item fetches one element.
//
// Scratch: none.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting this one too.
#include <quoth/algorithm/transform.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event permute(const char* name, const any_view& in, const typed_buffer& out, std::span<const int> axes,
              const call_site& site);
}  // namespace algorithms

template <class In, output Out, class Order>
outcome_t<Order> permute_axes(const char* name, const In& in, const Out& out, std::span<const int> axes,
                              const Order& order, location where) {
    static_assert(view_t<In>::rank == Out::rank, "the input and the output must have the same rank");
    static_assert(elements_convert<element_t<In>, written_t<Out>>());
    return outcome_t<Order>(
        algorithms::permute(name, erase_view(in, where), erase_output(out, where), axes, site_of(where, order)));
}

struct permute_function {
    template <input In, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Out& out, const std::vector<int>& axes, const Order& order = {},
                                location where = location::current()) const {
        return permute_axes("permute", in, out, axes, order, where);
    }
};

struct transpose_function {
    template <input In, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Out& out, const Order& order = {},
                                location where = location::current()) const {
        static_assert(Out::rank == 2, "transpose takes matrices: use permute for other ranks");
        return permute_axes("transpose", in, out, std::array{1, 0}, order, where);
    }
};

}  // namespace detail

/// `transpose(in, out)` sets `out(j, i)` to `in(i, j)`.
inline constexpr detail::transpose_function transpose{};

/// `permute(in, out, {2, 0, 1})` reorders the dimensions, as NumPy's `transpose` does.
inline constexpr detail::permute_function permute{};

}  // namespace quoth
