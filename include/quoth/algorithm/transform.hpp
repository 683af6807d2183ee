// Contract: `out[i]` becomes `in[i]`, or `f(in[i])`, converted to the output's type. `out` may be exactly an input.
//
// Method: one widened kernel, with all views fused into it. Regions are copied by the driver.
//
// Scratch: none, except for two regions of one buffer, which pass through a copy and so may overlap.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event copy(const char* name, const any_view& in, const typed_buffer& out, const call_site& site);
event copy(const any_region& from, const any_region& to, const call_site& site);
}  // namespace algorithms

template <class In, class T, int Rank, class Order>
outcome_t<Order> copy_view(const char* name, const In& in, const buffer<T, Rank>& out, const Order& order,
                           location where) {
    static_assert(elements_convert<element_t<In>, T>());
    return outcome_t<Order>(algorithms::copy(name, erase_view(in), erase_output(out), site_of(where, order)));
}

template <class X>
inline constexpr bool is_region = false;
template <class T, int Rank>
inline constexpr bool is_region<buffer_region<T, Rank>> = true;

struct copy_function {
    template <input In, class T, int Rank, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const buffer<T, Rank>& out, const Order& order = {},
                                location where = location::current()) const {
        return copy_view("copy", in, out, order, where);
    }

    template <template <class, int> class From, template <class, int> class To, class S, class T, int Rank,
              ordering Order = unordered>
        requires(is_region<From<S, Rank>> || is_region<To<T, Rank>>)
    outcome_t<Order> operator()(const From<S, Rank>& in, const To<T, Rank>& out, const Order& order = {},
                                location where = location::current()) const {
        static_assert(std::is_same_v<std::remove_const_t<S>, T>,
                      "a region is copied to a writable one with the same element type");
        return outcome_t<Order>(algorithms::copy(in.erased_region(), out.erased_region(), site_of(where, order)));
    }
};

struct transform_function {
    template <input In, class T, int Rank, class F, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const buffer<T, Rank>& out, F f, const Order& order = {},
                                location where = location::current()) const {
        return copy_view("transform", mapped(std::move(f), in, where), out, order, where);
    }
};

}  // namespace detail

/// `copy(in, out)`: from a buffer or a view to a buffer, or between regions and buffers of one shape.
inline constexpr detail::copy_function copy{};

/// `transform(in, out, f)` sets each `out[i]` to `f(in[i])`.
inline constexpr detail::transform_function transform{};

}  // namespace quoth
