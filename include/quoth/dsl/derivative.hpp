// Derivatives inside a kernel. A derivative is right, or it is refused.
#pragma once

#include <quoth/dsl/language.hpp>

#include <tuple>

namespace quoth {
namespace detail::derivative {

/// The value, and its tangent.
std::array<ref, 2> record_tangent(std::span<const operand> points, std::span<const operand> directions,
                                  callback<ref(const ref*)> body, location where);
/// The value, and then each gradient.
std::vector<ref> record_gradient(std::span<const operand> points, callback<ref(const ref*)> body, location where);
ref record_constant(const operand& x);
/// `rule` gives a gradient for each of `points`, from one of the result.
ref record_custom(const operand& result, std::span<const operand> points, callback<std::vector<ref>(ref)> rule);

/// What a function gets for an argument: a `val`, unless that was an instance of a template over `var`s.
template <class X>
using received_t = std::conditional_t<lifted<X> && std::is_class_v<X>, X, val<value_t<X>>>;

template <class F, class... Xs>
using result_t = value_t<std::invoke_result_t<F&, received_t<Xs>...>>;

template <class F, class... Xs, std::size_t... I>
ref call_on(F& f, const ref* at, std::index_sequence<I...>) {
    return converted<result_t<F, Xs...>>(f(lift<received_t<Xs>>(at[I])...));
}

template <class F, class... Xs, class... Ds>
auto tangent_of(F& f, location where, std::tuple<const Xs&...> xs, std::tuple<const Ds&...> dxs) {
    using T = result_t<F, Xs...>;
    static_assert((initialises<Ds, value_t<Xs>> && ...), "each direction of tangent has the type of its argument");
    const auto both = [&]<std::size_t... I>(std::index_sequence<I...> all) {
        const std::array points{operand_of(std::get<I>(xs))...};
        const std::array directions{operand{type_of<value_t<Xs>>(), converted<value_t<Xs>>(std::get<I>(dxs))}...};
        return record_tangent(
            points, directions, [&](const ref* at) { return call_on<F, Xs...>(f, at, all); }, where);
    }(std::index_sequence_for<Xs...>{});
    return std::tuple<val<T>, val<T>>(val<T>(both[0]), val<T>(both[1]));
}

template <class F, class... Xs>
auto gradient_of_values(F& f, location where, const Xs&... xs) {
    using T = result_t<F, Xs...>;
    static_assert(any_real<T>, "gradient takes a function whose result is one real: sum its parts, or write tangent");
    return [&]<std::size_t... I>(std::index_sequence<I...> all) {
        const std::array points{operand_of(xs)...};
        const std::vector<ref> found = record_gradient(
            points, [&](const ref* at) { return call_on<F, Xs...>(f, at, all); }, where);
        return std::tuple<val<T>, val<value_t<Xs>>...>(val<T>(found[0]), val<value_t<Xs>>(found[I + 1])...);
    }(std::index_sequence_for<Xs...>{});
}

/// What a rule returns for `Count` arguments, as a tuple.
template <std::size_t Count, class Result>
auto as_gradients(const Result& result) {
    if constexpr (Count == 1)
        return std::tie(result);
    else
        return result;
}

template <class F, class Rule, class... Xs>
auto custom_of_values(const F& f, const Rule& rule, const val<Xs>&... xs) {
    using T = value_t<decltype(f(xs...))>;
    const val<T> y = f(xs...);
    const auto row = [&](ref dy) {
        const auto given = rule(val<T>(dy), y, xs...);
        return std::apply([](const auto&... each) { return std::vector{converted<Xs>(each)...}; },
                          as_gradients<sizeof...(Xs)>(given));
    };
    return val<T>(record_custom(operand_of(y), std::array{operand_of(xs)...}, row));
}

}  // namespace detail::derivative

/// Inside a kernel: a tuple of `f(x)` and its change along `dx`. What `f` captures is constant.
template <class F, value_like X, value_like Dx>
auto tangent(F&& f, const X& x, const Dx& dx, detail::location where = detail::location::current()) {
    return detail::derivative::tangent_of(f, where, std::tie(x), std::tie(dx));
}

/// The same for `f(x, w)`, along `dx` and `dw` together. For more arguments, pass a struct or a tuple.
template <class F, value_like X, value_like Dx, value_like W, value_like Dw>
auto tangent(F&& f, const X& x, const Dx& dx, const W& w, const Dw& dw,
             detail::location where = detail::location::current()) {
    return detail::derivative::tangent_of(f, where, std::tie(x, w), std::tie(dx, dw));
}

/// `x`, as a constant to any derivative.
template <value_like X>
val<value_t<X>> no_gradient(const X& x) {
    return val<value_t<X>>(detail::derivative::record_constant(detail::operand_of(x)));
}

}  // namespace quoth
