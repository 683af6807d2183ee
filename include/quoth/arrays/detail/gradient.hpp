// Derivatives on the host: what the typed headers hand to the library.
#pragma once

#include <quoth/arrays/expression.hpp>
#include <quoth/dsl/derivative.hpp>

#include <functional>

namespace quoth::detail::derivative {

/// An argument of `gradient`: memory, or else a value, which is replaced by the one that the function must use.
struct differentiated {
    std::optional<arrays::any_strided> memory;
    any_expression value;
};

/// The result of `f`, and then a gradient for each argument.
std::vector<any_expression> differentiate(std::span<differentiated> arguments, callback<any_expression()> f,
                                          location where);
any_expression constant(const any_expression& x, location where);
/// From the adjoint of a result to those of the arguments.
using own_rule = std::function<std::vector<any_expression>(any_expression)>;
any_expression with_rule(const any_expression& y, std::span<const any_expression> xs, own_rule rule, location where);
void run_checkpoint(callback<void()> f);

template <class X>
using expression_like = expression<element_of<X>, rank_of<X>>;

template <class X>
differentiated erase_argument(const X& x, location where) {
    if constexpr (in_memory<X>)
        return {array_graphs::layout_of(x, where), nullptr};
    else
        return {std::nullopt, array_graphs::of(x, where)};
}

template <class X>
decltype(auto) argument_for(X& x, const differentiated& erased) {
    if constexpr (in_memory<X>)
        return x;
    else
        return expression_like<X>(erased.value);
}

template <class F, class... Xs>
auto gradient_of_arrays(F& f, location where, Xs&... xs) {
    using Y = std::invoke_result_t<F&, decltype(argument_for(xs, std::declval<differentiated>()))...>;
    static_assert(array_operand<Y>, "gradient takes a function that returns an expression: leave out value()");
    static_assert(rank_of<Y> == 0 && any_real<element_of<Y>>,
                  "gradient takes a function whose result is one real: reduce it, as with sum");
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        std::array erased{erase_argument(xs, where)...};
        std::vector<any_expression> found = differentiate(
            erased, [&] { return array_graphs::of(f(argument_for(xs, erased[I])...), where); }, where);
        return std::tuple(expression_like<Y>(std::move(found[0])), expression_like<Xs>(std::move(found[I + 1]))...);
    }(std::index_sequence_for<Xs...>{});
}

template <class F, class... Xs>
auto gradient_of(F& f, location where, Xs&... xs) {
    if constexpr ((array_operand<Xs> && ...))
        return gradient_of_arrays(f, where, xs...);
    else if constexpr ((array_operand<Xs> || ...))
        static_assert(never<F>, "on the host each argument of gradient is an array: capture the others");
    else
        return gradient_of_values(f, where, xs...);
}

template <class F, class Rule, class... Xs>
auto custom_of_arrays(const F& f, const Rule& rule, location where, const Xs&... xs) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        const std::array given{array_graphs::of(xs, where)...};
        const std::tuple constants{expression_like<Xs>(constant(given[I], where))...};
        using Y = expression_like<decltype(std::apply(f, constants))>;
        const Y y(array_graphs::of(std::apply(f, constants), where));
        const auto back = [=](any_expression dy) {
            const auto found = rule(Y(std::move(dy)), y, std::get<I>(constants)...);
            return std::vector{
                array_graphs::converted<element_of<Xs>>(std::get<I>(as_gradients<sizeof...(Xs)>(found)), where)...};
        };
        return Y(with_rule(y.erased_graph(), given, back, where));
    }(std::index_sequence_for<Xs...>{});
}

}  // namespace quoth::detail::derivative
