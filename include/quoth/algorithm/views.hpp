// Lazy inputs for the algorithms. A view computes nothing by itself: it is fused into the kernel that consumes it.
#pragma once

#include <quoth/algorithm/detail/any_view.hpp>

#include <algorithm>

namespace quoth {
namespace detail {

/// A view of `T`s, which a mapped function receives as `Given`s. It has rank 0 if it is the same at every position.
template <class T, int Rank, class Given = val<T>>
class view : public std::conditional_t<Rank != 0, operand_base<T, Rank>, unordered>,
             public subscripted<view<T, Rank, Given>> {
public:
    using value_type = T;
    using given = Given;
    static constexpr int rank = Rank;

    explicit view(any_view untyped) : erased_(std::move(untyped)) {}

    [[nodiscard]] std::size_t size() const { return erased_.size(); }
    [[nodiscard]] const any_view& erased() const { return erased_; }

private:
    any_view erased_;
};

template <class T, int Rank, class Given>
const view<T, Rank, Given>& as_view(const view<T, Rank, Given>& x) {
    return x;
}
template <class T, int Rank>
view<std::remove_const_t<T>, Rank> as_view(const buffer<T, Rank>& x) {
    return view<std::remove_const_t<T>, Rank>(view_of(erase_input(x)));
}

/// For a strided view or an expression, which has the elements that it has now.
template <lazy_operand X>
    requires requires(const X& x) { x.source(); }
view<typename X::value_type, X::rank> as_view(const X& x, location where = {}) {
    return view<typename X::value_type, X::rank>(graphs<X>::view(x, where));
}

/// For what `zipped` returns.
template <class X>
    requires requires(const X& x) { x.view_of_members(location{}); }
auto as_view(const X& x, location where = {}) -> typename X::view_type {
    return x.view_of_members(where);
}

template <class X>
using view_t = std::remove_cvref_t<decltype(detail::as_view(std::declval<const X&>()))>;

template <class X>
concept viewable = requires { typename view_t<X>; };

template <viewable X>
any_view erase_view(const X& x, [[maybe_unused]] location where) {
    if constexpr (requires { detail::as_view(x, where); })
        return detail::as_view(x, where).erased();
    else
        return detail::as_view(x).erased();
}

struct mapped_function {
    // No default argument can follow a pack, so the usual numbers of inputs are spelled out, to get the user's line.
    template <class F, viewable A>
    auto operator()(F f, const A& a, location where = location::current()) const {
        return make(symbolic_functor(std::move(f)), where, a);
    }
    template <class F, viewable A, viewable B>
    auto operator()(F f, const A& a, const B& b, location where = location::current()) const {
        return make(symbolic_functor(std::move(f)), where, a, b);
    }
    template <class F, viewable A, viewable B, viewable C>
    auto operator()(F f, const A& a, const B& b, const C& c, location where = location::current()) const {
        return make(symbolic_functor(std::move(f)), where, a, b, c);
    }
    template <class F, viewable... Inputs>
        requires(sizeof...(Inputs) > 3)
    auto operator()(F f, const Inputs&... inputs) const {
        return make(symbolic_functor(std::move(f)), {}, inputs...);
    }

private:
    template <class F, class... Inputs>
    static auto make(F f, location where, const Inputs&... inputs) {
        constexpr int rank = std::max({view_t<Inputs>::rank...});
        static_assert(rank != 0, "mapped needs a buffer or a view besides broadcast and whole");
        using T = typename decltype(traced_result<F, typename view_t<Inputs>::given...>())::type;
        const auto owned = std::make_shared<const F>(std::move(f));
        const any_function erased = erase_function<T, typename view_t<Inputs>::given...>(*owned);
        return view<T, rank>(mapped_view(erased, owned, {detail::erase_view(inputs, where)...}, where));
    }
};

}  // namespace detail

/// What an algorithm reads: a buffer, a view from `iota` or `mapped`, a strided view or an array expression.
template <class X>
concept input = detail::view_t<X>::rank != 0;

/// The type of an input's elements.
template <input X>
using element_t = typename detail::view_t<X>::value_type;

/// The numbers 0 to `count - 1`, as `T`s.
template <class T>
detail::view<T, 1> iota(const provider& p, detail::whole_number count) {
    static_assert(detail::castable<std::int64_t, T>, "iota counts in a type that an integer converts to");
    return detail::view<T, 1>(detail::iota_view(p, count.checked("the size of iota"), detail::type_of<T>()));
}

/// `mapped(f, inputs...)` is the view of `f(inputs[i]...)`, in the shape of its inputs.
inline constexpr detail::mapped_function mapped{};

/// Among the inputs of `mapped`, passes `x` as an argument of the kernel, so that another value needs no new build.
template <storable T>
detail::view<T, 0> broadcast(const T& x) {
    return detail::view<T, 0>(detail::value_view(detail::erase_value(x)));
}

/// Among the inputs of `mapped`, passes the one element of a buffer, as it is when the kernel runs.
template <class T, int Rank>
auto broadcast(const buffer<T, Rank>& one, detail::location where = detail::location::current()) {
    return detail::view<std::remove_const_t<T>, 0>(detail::only_element_view(detail::erase_input(one), where));
}

/// Among the inputs of `mapped`, passes all of a buffer as an `array<const T, Rank>`.
template <class T, int Rank>
auto whole(const buffer<T, Rank>& all) {
    return detail::view<std::remove_const_t<T>, 0, array<const T, Rank>>(detail::whole_view(detail::erase_input(all)));
}

}  // namespace quoth
