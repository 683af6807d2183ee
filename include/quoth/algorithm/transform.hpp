// Contract: `out[i]` becomes `in[i]`, or `f(in[i])`, converted to the output's type. `out` may be exactly an input.
//
// Method: one widened kernel, with all views fused into it. Regions and images are copied by the driver.
//
// Scratch: none, except between two images, an image and a buffer's region, or two regions of one buffer. Those pass
// through a copy, and so may overlap.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event copy(const char* name, const any_view& in, const typed_buffer& out, const call_site& site);
event copy(const any_region& from, const any_region& to, const call_site& site);
}  // namespace algorithms

template <class In, output Out, class Order>
outcome_t<Order> copy_view(const char* name, const In& in, const Out& out, const Order& order, location where) {
    static_assert(elements_convert<element_t<In>, written_t<Out>>());
    return outcome_t<Order>(
        algorithms::copy(name, erase_view(in, where), erase_output(out, where), site_of(where, order)));
}

/// What only the driver copies, with the type of its elements.
template <class X>
struct boxed : std::false_type {
    using element = typename X::value_type;
};
template <class T, int Rank>
struct boxed<buffer_region<T, Rank>> : std::true_type {
    using element = std::remove_const_t<T>;
};
template <class Pixel, int Rank>
struct boxed<image_buffer<Pixel, Rank>> : std::true_type {
    using element = typename image_buffer<Pixel, Rank>::value_type;
};

struct copy_function {
    template <input In, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Out& out, const Order& order = {},
                                location where = location::current()) const {
        return copy_view("copy", in, out, order, where);
    }

    template <template <class, int> class From, template <class, int> class To, class S, class T, int Rank,
              ordering Order = unordered>
        requires(boxed<From<S, Rank>>::value || boxed<To<T, Rank>>::value)
    outcome_t<Order> operator()(const From<S, Rank>& in, const To<T, Rank>& out, const Order& order = {},
                                location where = location::current()) const {
        static_assert(std::is_same_v<typename boxed<From<S, Rank>>::element, typename boxed<To<T, Rank>>::element> &&
                          !std::is_const_v<T>,
                      "a region is copied to a writable one with the same element type");
        return outcome_t<Order>(algorithms::copy(in.erased_region(), out.erased_region(), site_of(where, order)));
    }
};

struct transform_function {
    template <input In, output Out, class F, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Out& out, F f, const Order& order = {},
                                location where = location::current()) const {
        return copy_view("transform", mapped(std::move(f), in, where), out, order, where);
    }
};

}  // namespace detail

/// `copy(in, out)`: from a buffer or a view to a buffer, or between regions, images and buffers of one shape.
inline constexpr detail::copy_function copy{};

/// `transform(in, out, f)` sets each `out[i]` to `f(in[i])`.
inline constexpr detail::transform_function transform{};

}  // namespace quoth
