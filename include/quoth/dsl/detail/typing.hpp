// The type of each operation's result. `void` marks an operation that is not legal.
#pragma once

#include <quoth/dsl/detail/sum_types.hpp>
#include <quoth/ir/detail/op.hpp>

namespace quoth::detail {

/// What C++'s own arithmetic takes: numbers, and enums that are not scoped.
template <class T>
concept arithmetic = number<T> || small_real<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class T>
concept integer_like = arithmetic<T> && !any_real<T>;

template <class T>
using promoted_t = decltype(+std::declval<T>());

template <class T>
inline constexpr std::type_identity<T> a_type{};

/// Whether a scalar of type `S` may stand for a whole vector `V`.
template <class S, class V>
concept fills = vector_type<V> && arithmetic<S> && (any_real<lane_t<V>> || integer_like<S>);

/// Between a vector of floats and one of `half` or `bfloat16`.
template <class From, class To>
concept promotes_or_rounds = vector_type<From> && vector_type<To> && std::is_same_v<computed_t<From>, computed_t<To>>;

template <class From, class To>
consteval bool wraps();

template <class From, class To>
concept converts =
    std::is_same_v<From, To> || fills<From, To> || promotes_or_rounds<From, To> ||
    (small_real<From> && complex_number<To>) || ((optional_value<To> || variant_value<To>)&&wraps<From, To>()) ||
    (is_supported(form_of<From>) && form_of<From> != form::structure && form_of<To> != form::structure &&
     std::is_convertible_v<From, To> && (form_of<From> == form_of<To> || complex_number<To>));

/// The alternative that a `From` becomes: itself, or else the only one that it converts to without narrowing.
template <class From, class... Ts>
consteval std::size_t alternative_for(std::type_identity<std::variant<Ts...>>) {
    if constexpr ((std::is_same_v<From, stored_t<Ts>> || ...))
        return index_in<From, std::variant<Ts...>>;
    else
        return only_index({(converts<From, stored_t<Ts>> && requires(From x) { std::array<Ts, 1>{{x}}; })...});
}

template <class From, class To>
consteval bool wraps() {
    if constexpr (variant_value<To>)
        return alternative_for<From>(a_type<To>) != no_index;
    else
        return std::is_same_v<From, std::nullopt_t> || converts<From, typename reflect<To>::held>;
}

template <class T>
constexpr bool comparable(bool ordered) {
    if constexpr (optional_value<T>)
        return comparable<typename reflect<T>::held>(ordered);
    else if constexpr (variant_value<T>)
        return [ordered]<std::size_t... I>(std::index_sequence<I...>) {
            return (comparable<alternative_t<T, I>>(ordered) && ...);
        }(std::make_index_sequence<std::variant_size_v<T>>{});
    else if constexpr (form_of<T> == form::tuple)
        return [ordered]<std::size_t... I>(std::index_sequence<I...>) {
            return (comparable<part_t<T, I>>(ordered) && ...);
        }(std::make_index_sequence<reflect<T>::count>{});
    else if constexpr (form_of<T> == form::array)
        return comparable<part_t<T, 0>>(ordered);
    else
        return scalar<T> || std::is_same_v<T, std::monostate> || (!ordered && (complex_number<T> || vector_type<T>));
}

/// Whether the two compare as values of the optional type `A`.
template <class A, class B>
concept compares_with_optional = optional_value<A> && std::is_same_v<typename reflect<A>::held, B>;

template <ir::op Op, class A, class B>
consteval auto binary_result() {
    constexpr bool equality = Op == ir::op::equal || Op == ir::op::not_equal;
    using wider = std::conditional_t<arithmetic<A>, B, A>;
    using other = std::conditional_t<arithmetic<A>, A, B>;
    // NOLINTBEGIN(*-branch-clone): the types differ.
    if constexpr (ir::needs_integers(Op) && !(integer_like<lane_t<A>> && integer_like<lane_t<B>>))
        return a_type<void>;
    else if constexpr (arithmetic<A> && arithmetic<B> && ir::is_comparison(Op))
        return a_type<bool>;
    else if constexpr (arithmetic<A> && arithmetic<B> && ir::is_shift(Op))
        return a_type<promoted_t<A>>;
    else if constexpr (arithmetic<A> && arithmetic<B>)
        return a_type<std::common_type_t<promoted_t<A>, promoted_t<B>>>;
    else if constexpr (vector_type<wider> && (std::is_same_v<A, B> || fills<other, wider>))
        return a_type<std::conditional_t<ir::is_comparison(Op), truth_t<wider>, wider>>;
    else if constexpr (complex_number<wider> && (std::is_same_v<A, B> || number<other>))
        return a_type<std::conditional_t<equality, bool, std::conditional_t<ir::is_comparison(Op), void, wider>>>;
    else if constexpr (ir::is_comparison(Op) && (std::is_same_v<A, B> || compares_with_optional<A, B> ||
                                                 compares_with_optional<B, A>)&&comparable<A>(!equality))
        return a_type<bool>;
    else
        return a_type<void>;
    // NOLINTEND(*-branch-clone)
}

/// Unary plus is `op::convert`.
template <ir::op Op, class A>
consteval auto unary_result() {
    if constexpr (ir::needs_integers(Op) && !integer_like<lane_t<A>>)
        return a_type<void>;
    else if constexpr (Op == ir::op::logical_not)
        return a_type<std::conditional_t<arithmetic<lane_t<A>>, truth_t<A>, void>>;
    else if constexpr (arithmetic<A>)
        return a_type<promoted_t<A>>;
    else
        return a_type<std::conditional_t<vector_type<A> || complex_number<A>, A, void>>;
}

/// The type of `c ? a : b`.
template <class A, class B>
consteval auto common_result() {
    if constexpr (std::is_same_v<A, B>)
        return a_type<A>;
    else if constexpr (arithmetic<A> && arithmetic<B>)
        return a_type<std::common_type_t<promoted_t<A>, promoted_t<B>>>;
    else if constexpr (promotes_or_rounds<A, B>)
        return a_type<computed_t<A>>;
    else if constexpr (converts<A, B> != converts<B, A>)
        return a_type<std::conditional_t<converts<A, B>, B, A>>;
    else if constexpr (std::is_same_v<A, std::nullopt_t> || std::is_same_v<B, std::nullopt_t>)
        return a_type<std::optional<std::conditional_t<std::is_same_v<A, std::nullopt_t>, B, A>>>;
    else
        return a_type<void>;
}

template <ir::op Op, class A, class B>
using binary_t = typename decltype(binary_result<Op, computed_t<A>, computed_t<B>>())::type;
template <ir::op Op, class A>
using unary_t = typename decltype(unary_result<Op, computed_t<A>>())::type;
template <class A, class B>
using common_t = typename decltype(common_result<A, B>())::type;

/// Stands in for an operation that is not legal, and says why.
template <ir::op Op, class Delay = void>
void refuse_operands() {
    if constexpr (ir::needs_integers(Op))
        static_assert(never<Delay>, "%, ~, &, |, ^, << and >> need integer operands: use fmod, or cast<int>(x)");
    else if constexpr (ir::is_comparison(Op))
        static_assert(never<Delay>, "these operands cannot be compared: give them one type, or compare their members");
    else
        static_assert(never<Delay>,
                      "arithmetic needs numbers, or vectors or complex numbers of one type: convert with cast<T>(x)");
}

}  // namespace quoth::detail
