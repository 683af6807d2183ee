// The user's operators and predicates, as callbacks that the library traces.
#pragma once

#include <quoth/algorithm/detail/call.hpp>
#include <quoth/algorithm/functors.hpp>

namespace quoth::detail {

/// The functions that an algorithm has a faster method for.
enum class known_function { none, plus, less, greater };

/// A function of symbolic values, without its types. It refers to the caller's function object.
struct any_function {
    const void* object = nullptr;
    /// Records a call. Each argument has the type of its parameter. There is one of these for each type of object.
    ref (*call)(const void* object, const ref* arguments) = nullptr;
    std::span<const parameter_type> parameters;
    ir::type_ref result = nullptr;
    bool is_fixed = false;  ///< It records the same at each call. Any other may read captured or global values.
    bool commutes = false;
    known_function known = known_function::none;
};

/// Whether `F` does nothing but apply the operators of its arguments.
template <class F>
inline constexpr bool applies_operators = is_standard<F>;
template <template <class> class F, class T>
inline constexpr bool applies_operators<typed_functor<F, T>> = true;
template <class Op>
inline constexpr bool applies_operators<commutative_operator<Op>> = applies_operators<Op>;

/// A user's own operators, on a struct, may do anything, and need not commute.
template <class T>
concept has_only_builtin_operators = scalar<T> || vector_type<T> || complex_number<T>;

template <class Op, class T>
inline constexpr bool commutes = is_commuting_standard<Op> && has_only_builtin_operators<T>;
template <class Op, class T>
inline constexpr bool commutes<commutative_operator<Op>, T> = true;

/// Says why `F` cannot be traced on `Params`, if it cannot.
template <class F, class... Params>
consteval bool takes_symbolic() {
    constexpr bool takes = std::is_invocable_v<const F&, Params...>;
    static_assert(takes, "an algorithm calls this function with a symbolic value for each input: declare each "
                         "parameter as auto or val<T>, and the lambda not as mutable");
    return takes;
}

template <class Result, class X>
ref converted_result(const X& result) {
    if constexpr (std::is_same_v<Result, bool> && scalar<value_t<X>>)
        return record_conversion(operand_of(result), type_of<bool>());
    else if constexpr (initialises<X, Result>)
        return converted<Result>(result);
    else
        static_assert(never<X>, "this function's result does not convert to the type that the algorithm needs");
    return {};
}

template <class Result, class F, class... Params, std::size_t... I>
ref record_call(const F& f, const ref* arguments, std::index_sequence<I...>) {
    if constexpr (takes_symbolic<F, Params...>())
        return converted_result<Result>(f(Params(arguments[I])...));
    else
        return {};
}

/// The type of what `F` returns. If it cannot be called, that of its first argument, so that no further errors follow.
template <class F, class First, class... Rest>
consteval auto traced_result() {
    if constexpr (std::is_invocable_v<const F&, First, Rest...>)
        return a_type<value_t<std::invoke_result_t<const F&, First, Rest...>>>;
    else
        return a_type<value_t<First>>;
}

/// `f`, for symbolic arguments of the types `Params`, with its result converted to `Result`.
template <class Result, class... Params, class F>
any_function erase_function(const F& f) {
    static const parameter_type parameters[] = {parameter_type_of<Params>()...};
    const auto call = [](const void* object, const ref* arguments) {
        return record_call<Result, F, Params...>(*static_cast<const F*>(object), arguments,
                                                 std::index_sequence_for<Params...>{});
    };
    return {.object = &f,
            .call = call,
            .parameters = parameters,
            .result = type_of<Result>(),
            .is_fixed = applies_operators<F> && (has_only_builtin_operators<value_t<Params>> && ...)};
}

/// The function that the user passed, or `Default` if `on(...)` or nothing came in its place.
template <class Default, class F>
auto given_or(const F& f) {
    if constexpr (ordering<F>)
        return Default{};
    else
        return symbolic_functor(f);
}

template <class T, class Op>
any_function erase_operator(const Op& op) {
    any_function erased = erase_function<T, val<T>, val<T>>(op);
    erased.commutes = commutes<Op, T>;
    if constexpr ((number<T> || small_real<T>)&&std::is_same_v<Op, std::plus<>>) erased.known = known_function::plus;
    return erased;
}

template <class Less, class T, template <class> class Standard>
concept standard_order =
    scalar<T> && !has_own_operator<ir::op::less, T, T>() && !has_own_operator<ir::op::greater, T, T>() &&
    (std::is_same_v<Less, Standard<void>> || std::is_same_v<Less, typed_functor<Standard, T>>);

template <class T, class U = T, class Less>
any_function erase_comparator(const Less& less) {
    any_function erased = erase_function<bool, val<T>, val<U>>(less);
    if constexpr (standard_order<Less, T, std::less> && standard_order<Less, U, std::less>)
        erased.known = known_function::less;
    if constexpr (standard_order<Less, T, std::greater> && standard_order<Less, U, std::greater>)
        erased.known = known_function::greater;
    return erased;
}

/// `==`, which for vectors asks for all lanes.
struct same_elements {
    template <class A, class B>
    val<bool> operator()(const val<A>& a, const val<B>& b) const {
        if constexpr (vector_type<A>)
            return all(a == b);
        else
            return a == b;
    }
};
template <>
inline constexpr bool applies_operators<same_elements> = true;

template <class T, class Predicate>
any_function erase_predicate(const Predicate& holds) {
    return erase_function<bool, val<T>>(holds);
}

}  // namespace quoth::detail
