// Contract: `out[i]` becomes `in[i]`, or `f(in[i])`, converted to the output's type. `out` may be exactly an input.
//
// Method: one widened kernel, with all views fused into it. Regions are copied by the driver.
//
// Scratch: none, except for two regions of one buffer, which pass through a copy and so may overlap.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth {
namespace detail {

template <view In, class T>
void copy_elements(job& work, const In& in, const buffer<T>& out) {
    const auto kernel = [](const _1D& r, const auto& from, const array<T>& to) {
        to[r] = from[r.global_id<std::int64_t>()];
    };
    work.launch("transform", _1D(out.size()), {}, kernel, in, out);
}

/// Sets each `out[i]` to `f(i, arguments...)`, where `f` depends only on its type and on what has been identified.
template <class T, class F, class... Args>
void generate(job& work, const char* name, const buffer<T>& out, const F& f, const Args&... args) {
    const auto kernel = [&](const _1D& r, const array<T>& to, const auto&... rest) {
        to[r] = f(r.global_id<std::int64_t>(), rest...);
    };
    work.launch(name, _1D(out.size()), {}, kernel, out, args...);
}

template <class In, class T, int Rank, class Order>
auto copy_view(const char* name, const In& in, const buffer<T, Rank>& out, const Order& order, location where) {
    job work(name, owner_of(in, where), order_among(order), where);
    const auto viewed = work.accept(in);
    work.separate(viewed, out, aliasing::same_elements);
    work.match(viewed.shape(), out.erased().shape);
    copy_elements(work, viewed, flat(out));
    return conclude<Order>(work);
}

template <class X>
inline constexpr bool is_region = false;
template <class T, int Rank>
inline constexpr bool is_region<buffer_region<T, Rank>> = true;

struct copy_function {
    template <input In, class T, int Rank, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, const Order& order = {},
                    location where = location::current()) const {
        return copy_view("copy", in, out, order, where);
    }

    template <template <class, int> class From, template <class, int> class To, class S, class T, int Rank,
              ordering Order = unordered>
        requires(is_region<From<S, Rank>> || is_region<To<T, Rank>>)
    auto operator()(const From<S, Rank>& in, const To<T, Rank>& out, const Order& order = {},
                    location where = location::current()) const {
        static_assert(std::is_same_v<std::remove_const_t<S>, T>,
                      "a region is copied to a writable one with the same element type");
        const any_region from = in.erased_region(), to = out.erased_region();
        job work("copy", from.whole.owner(where), order_among(order), where);
        work.admit(to.whole);
        work.match(from.shape, to.shape);
        work.copy(from, to);
        return conclude<Order>(work);
    }
};

struct transform_function {
    template <input In, class T, int Rank, class F, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, F f, const Order& order = {},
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
