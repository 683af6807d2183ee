// The type of each operation's result. `void` marks an operation that is not legal.
#pragma once

#include <quoth/dsl/types.hpp>
#include <quoth/ir/detail/op.hpp>

namespace quoth::detail {

/// What C++'s own arithmetic takes: numbers, and enums that are not scoped.
template <class T>
concept arithmetic = number<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class T>
concept integer_like = arithmetic<T> && !std::is_floating_point_v<T>;

template <class T>
using promoted_t = decltype(+std::declval<T>());

template <class T>
inline constexpr std::type_identity<T> a_type{};

/// Whether a scalar of type `S` may stand for a whole vector `V`.
template <class S, class V>
concept fills = vector_type<V> && arithmetic<S> && (std::is_floating_point_v<lane_t<V>> || integer_like<S>);

template <class From, class To>
concept converts = std::is_same_v<From, To> || fills<From, To> ||
                   (is_supported(form_of<From>) && form_of<From> != form::structure && form_of<To> != form::structure &&
                    std::is_convertible_v<From, To> && (form_of<From> == form_of<To> || complex_number<To>));

template <class T>
constexpr bool comparable(bool ordered) {
    if constexpr (form_of<T> == form::tuple)
        return [ordered]<std::size_t... I>(std::index_sequence<I...>) {
            return (comparable<part_t<T, I>>(ordered) && ...);
        }(std::make_index_sequence<reflect<T>::count>{});
    else if constexpr (form_of<T> == form::array)
        return comparable<part_t<T, 0>>(ordered);
    else
        return scalar<T> || (!ordered && (complex_number<T> || vector_type<T>));
}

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
    else if constexpr (ir::is_comparison(Op) && std::is_same_v<A, B> && comparable<A>(!equality))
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
    else if constexpr (converts<A, B> != converts<B, A>)
        return a_type<std::conditional_t<converts<A, B>, B, A>>;
    else
        return a_type<void>;
}

template <ir::op Op, class A, class B>
using binary_t = typename decltype(binary_result<Op, A, B>())::type;
template <ir::op Op, class A>
using unary_t = typename decltype(unary_result<Op, A>())::type;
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
