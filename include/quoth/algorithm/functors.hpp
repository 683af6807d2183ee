// The operators and predicates that algorithms take.
#pragma once

#include <quoth/quoth.hpp>

#include <functional>

namespace quoth {

/// What `commutative` returns.
template <class Op>
struct commutative_operator {
    Op op;  ///< The operator itself.

    /// Applies it.
    template <class A, class B>
        requires std::is_invocable_v<const Op&, const A&, const B&>
    auto operator()(const A& a, const B& b) const {
        return op(a, b);
    }
};

namespace detail {

template <class F, template <class> class... Family>
inline constexpr bool is_one_of = false;
template <template <class> class F, class T, template <class> class... Family>
inline constexpr bool is_one_of<F<T>, Family...> = (std::is_same_v<F<void>, Family<void>> || ...);

template <class F>
inline constexpr bool is_commuting_standard = is_one_of<F, std::plus, std::multiplies, std::bit_and, std::bit_or,
                                                        std::bit_xor, std::logical_and, std::logical_or>;

template <class F>
inline constexpr bool is_standard =
    is_commuting_standard<F> ||
    is_one_of<F, std::minus, std::divides, std::modulus, std::negate, std::less, std::greater, std::less_equal,
              std::greater_equal, std::equal_to, std::not_equal_to, std::logical_not, std::bit_not>;

/// `std::plus<float>` takes host floats, so it is replaced by `std::plus<>` on symbolic ones.
template <template <class> class F, class T>
struct typed_functor {
    template <class... Xs>
    auto operator()(const Xs&... xs) const {
        return F<void>{}(val<T>(xs)...);
    }
};

template <class F>
F symbolic_functor(F f) {
    return f;
}
template <template <class> class F, class T>
    requires(is_standard<F<T>> && !std::is_void_v<T>)
auto symbolic_functor(F<T>) {
    if constexpr (is_commuting_standard<F<T>>)
        return commutative_operator<typed_functor<F, T>>{};
    else
        return typed_functor<F, T>{};
}

}  // namespace detail

/// Says that `op(a, b)` equals `op(b, a)`, which lets a reduction take the elements in the fastest order.
template <class Op>
auto commutative(Op op) {
    return commutative_operator<decltype(detail::symbolic_functor(op))>{detail::symbolic_functor(std::move(op))};
}

}  // namespace quoth
