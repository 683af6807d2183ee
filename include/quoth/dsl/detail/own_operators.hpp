// An operator that the user has written for an enum takes host values, so it cannot be traced. Applying the built-in
// one in its place would change the meaning.
#pragma once

#include <quoth/dsl/detail/sum_types.hpp>
#include <quoth/ir/detail/op.hpp>

namespace quoth::detail {
namespace own_operators {

/// A call by name finds no built-in operator. It ends at one that takes these unless a better one takes the enum.
struct anything {
    template <class X>
    anything(const X&);
};
struct not_found {};

template <class Result>
concept is_found = !std::is_same_v<Result, not_found>;

template <ir::op Op, class A, class B>
inline constexpr bool has_binary = false;
template <ir::op Op, class A, class B>
inline constexpr bool has_compound = false;
template <ir::op Op, class A>
inline constexpr bool has_unary = false;

#define QUOTH_DETAIL_DETECT(trait, sign, name, Left)                                \
    not_found operator sign(anything, anything);                                    \
    template <class A, class B>                                                     \
    inline constexpr bool trait<ir::op::name, A, B> = requires(Left a, const B b) { \
        { operator sign(a, b) } -> is_found;                                        \
    };
#define QUOTH_DETAIL_COMPARISON(sign, name) QUOTH_DETAIL_DETECT(has_binary, sign, name, const A)
#define QUOTH_DETAIL_ARITHMETIC(sign, name)              \
    QUOTH_DETAIL_DETECT(has_binary, sign, name, const A) \
    QUOTH_DETAIL_DETECT(has_compound, sign## =, name, A)
#define QUOTH_DETAIL_UNARY(sign, name)                                       \
    not_found operator sign(anything);                                       \
    template <class A>                                                       \
    inline constexpr bool has_unary<ir::op::name, A> = requires(const A a) { \
        { operator sign(a) } -> is_found;                                    \
    };

QUOTH_DETAIL_ARITHMETIC(+, add)
QUOTH_DETAIL_ARITHMETIC(-, subtract)
QUOTH_DETAIL_ARITHMETIC(*, multiply)
QUOTH_DETAIL_ARITHMETIC(/, divide)
QUOTH_DETAIL_ARITHMETIC(%, remainder)
QUOTH_DETAIL_ARITHMETIC(&, bit_and)
QUOTH_DETAIL_ARITHMETIC(|, bit_or)
QUOTH_DETAIL_ARITHMETIC(^, bit_xor)
QUOTH_DETAIL_ARITHMETIC(<<, shift_left)
QUOTH_DETAIL_ARITHMETIC(>>, shift_right)
QUOTH_DETAIL_COMPARISON(==, equal)
QUOTH_DETAIL_COMPARISON(!=, not_equal)
QUOTH_DETAIL_COMPARISON(<, less)
QUOTH_DETAIL_COMPARISON(<=, less_equal)
QUOTH_DETAIL_COMPARISON(>, greater)
QUOTH_DETAIL_COMPARISON(>=, greater_equal)
QUOTH_DETAIL_UNARY(+, convert)
QUOTH_DETAIL_UNARY(-, negate)
QUOTH_DETAIL_UNARY(~, bit_not)
QUOTH_DETAIL_UNARY(!, logical_not)

#undef QUOTH_DETAIL_DETECT
#undef QUOTH_DETAIL_COMPARISON
#undef QUOTH_DETAIL_ARITHMETIC
#undef QUOTH_DETAIL_UNARY

not_found operator<=>(anything, anything);
template <class A>
inline constexpr bool has_three_way = requires(const A a) {
    { operator<=>(a, a) } -> is_found;
};

}  // namespace own_operators

/// Whether C++ would call an operator of the user's for `a Op b`, or for `a Op= b`. `B` is `void` for a unary one.
template <ir::op Op, class A, class B, bool Assigns = false>
consteval bool has_own_operator() {
    using namespace own_operators;
    if constexpr (ir::is_comparison(Op) && (optional_value<A> || optional_value<B>)) {
        using held = typename reflect<std::conditional_t<optional_value<A>, A, B>>::held;
        return has_own_operator<Op, held, held>();
    } else if constexpr (ir::is_comparison(Op) && variant_value<A>) {
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return (has_own_operator<Op, alternative_t<A, I>, alternative_t<A, I>>() || ...);
        }(std::make_index_sequence<std::variant_size_v<A>>{});
    } else if constexpr (ir::is_comparison(Op) && (form_of<A> == form::tuple || form_of<A> == form::array)) {
        // The standard library compares the parts, by `==`, or else by `<=>`.
        constexpr std::size_t parts = form_of<A> == form::tuple ? reflect<A>::count : 1;
        constexpr ir::op by = Op == ir::op::equal || Op == ir::op::not_equal ? ir::op::equal : ir::op::less;
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return ((has_own_operator<by, part_t<A, I>, part_t<A, I>>() ||
                     (by == ir::op::less && std::is_enum_v<part_t<A, I>> && has_three_way<part_t<A, I>>)) ||
                    ...);
        }(std::make_index_sequence<parts>{});
    } else if constexpr (!std::is_enum_v<A> && !std::is_enum_v<B>) {
        return false;
    } else if constexpr (std::is_void_v<B>) {
        return has_unary<Op, A>;
    } else {
        return Assigns ? has_compound<Op, A, B> : has_binary<Op, A, B>;
    }
}

[[noreturn]] void refuse_own_operator();

template <ir::op Op, class A, class B, bool Assigns = false>
void refuse_own_operator() {
    if constexpr (has_own_operator<Op, A, B, Assigns>()) refuse_own_operator();
}

}  // namespace quoth::detail
