// The operators that Proto cannot supply: those that change their left side, and those that need the user's line.
#pragma once

#include <quoth/dsl/detail/own_operators.hpp>
#include <quoth/dsl/symbol.hpp>

#include <new>

namespace quoth::detail {

template <ir::op Op, class T, class X>
update change(const target<T>& left, const X& right) {
    using result = binary_t<Op, T, value_t<X>>;
    refuse_own_operator<Op, T, value_t<X>, true>();
    if constexpr (converts<result, T>)
        return record_update(Op, left.place, promoted_operand(right), left.where);
    else
        refuse_operands<Op, T>();
    return {};
}

/// Another name for what was changed, so that a reference to it sees later stores, and `auto` makes a copy.
template <class T>
basic_var<T>& changed(const update& done) {
    return *new (allocate_for_trace(sizeof(basic_var<T>))) basic_var<T>(done.after);
}

// The right side is taken by value, so that it is read before the left side is traced, as in `a[i++] += i`.
#define QUOTH_DETAIL_COMPOUND(sign, name)                                                              \
    template <class U>                                                                                 \
    friend basic_var<T>& operator sign(target<T> left, basic_val<U> right) {                           \
        return changed<T>(change<ir::op::name>(left, right));                                          \
    }                                                                                                  \
    template <storable U>                                                                              \
    friend basic_var<T>& operator sign(target<T> left, const U& right) {                               \
        return changed<T>(change<ir::op::name>(left, right));                                          \
    }                                                                                                  \
    template <number U>                                                                                \
    friend U& operator sign(U& left, located<T>) {                                                     \
        static_assert(never<U>, "a host variable cannot take a symbolic value: declare it as var<T>"); \
        return left;                                                                                   \
    }

#define QUOTH_DETAIL_DIVISION(sign, name)                                        \
    template <value_like B>                                                      \
        requires(!std::is_void_v<binary_t<ir::op::name, T, value_t<B>>>)         \
    friend auto operator sign(located<T> a, const B& b) {                        \
        refuse_own_operator<ir::op::name, T, value_t<B>>();                      \
        return basic_val<binary_t<ir::op::name, T, value_t<B>>>(                 \
            record_binary(ir::op::name, a.value, promoted_operand(b), a.where)); \
    }                                                                            \
    template <storable A>                                                        \
        requires(!std::is_void_v<binary_t<ir::op::name, A, T>>)                  \
    friend auto operator sign(const A& a, located<T> b) {                        \
        refuse_own_operator<ir::op::name, A, T>();                               \
        return basic_val<binary_t<ir::op::name, A, T>>(                          \
            record_binary(ir::op::name, promoted_operand(a), b.value, b.where)); \
    }

#define QUOTH_DETAIL_STEP(sign, name)                                                                  \
    friend basic_var<T>& operator sign(target<T> x) { return changed<T>(change<ir::op::name>(x, 1)); } \
    friend basic_val<T> operator sign(target<T> x, int) { return basic_val<T>(change<ir::op::name>(x, 1).before); }

template <class T>
struct symbol_of : symbol {
    explicit symbol_of(ref at) : symbol{at} {}

    QUOTH_DETAIL_COMPOUND(+=, add)
    QUOTH_DETAIL_COMPOUND(-=, subtract)
    QUOTH_DETAIL_COMPOUND(*=, multiply)
    QUOTH_DETAIL_COMPOUND(/=, divide)
    QUOTH_DETAIL_COMPOUND(%=, remainder)
    QUOTH_DETAIL_COMPOUND(&=, bit_and)
    QUOTH_DETAIL_COMPOUND(|=, bit_or)
    QUOTH_DETAIL_COMPOUND(^=, bit_xor)
    QUOTH_DETAIL_COMPOUND(<<=, shift_left)
    QUOTH_DETAIL_COMPOUND(>>=, shift_right)
    QUOTH_DETAIL_DIVISION(/, divide)
    QUOTH_DETAIL_DIVISION(%, remainder)
    QUOTH_DETAIL_STEP(++, add)
    QUOTH_DETAIL_STEP(--, subtract)
};

#undef QUOTH_DETAIL_COMPOUND
#undef QUOTH_DETAIL_DIVISION
#undef QUOTH_DETAIL_STEP

}  // namespace quoth::detail
