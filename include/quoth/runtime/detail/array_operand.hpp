// What buffers, strided views, expressions and the algorithms' views share as operands of array expressions. None of it
// can be called until <quoth/arrays.hpp> defines `array_graphs`, so a program without that keeps its own operators.
#pragma once

#include <quoth/dsl/range.hpp>

#include <memory>

namespace quoth::detail {

namespace arrays {
struct node;
}
/// An expression without its types.
using any_expression = std::shared_ptr<arrays::node>;

struct any_buffer;
struct array_graphs;

/// `Class`, which is not looked into until `Delay` is known.
template <class Class, class...>
struct delayed {
    using type = Class;
};
template <class... Delay>
using graphs = typename delayed<array_graphs, Delay...>::type;

template <class... Delay>
concept with_arrays = requires { sizeof(graphs<Delay...>); };

// The operators live here, where only argument-dependent lookup finds them.
namespace array_operators {
template <class T, int Rank>
struct operand_base;
}
using array_operators::operand_base;

template <class T, int Rank>
struct operand_traits {
    using element = T;
    static constexpr int rank = Rank;
};
template <class T, int Rank>
operand_traits<T, Rank> traits_of_operand(const operand_base<T, Rank>*);
template <class X>
using operand_traits_t = decltype(detail::traits_of_operand(std::declval<std::remove_reference_t<X>*>()));

template <class X>
concept array_operand = requires { typename operand_traits_t<X>; };

/// One that a buffer takes the elements of, and does not share.
template <class X>
concept lazy_operand = array_operand<X> && with_arrays<X> && !requires(X x) { x.erased_region(); };

/// What may stand beside an array.
template <class X>
concept any_operand = with_arrays<X> && (array_operand<X> || storable<std::remove_cvref_t<X>>);

template <class X, class T, int Rank>
concept operand_like = with_arrays<X> && std::is_same_v<operand_traits_t<X>, operand_traits<T, Rank>>;

/// An operand with the line of the operator beside it, which cannot have a default argument of its own.
template <class T, int Rank>
struct located_array {
    template <operand_like<T, Rank> X>
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the concept rules out a `located_array`.
    located_array(X&& x, location at = location::current()) : graph(graphs<X>::of(std::forward<X>(x), at)), where(at) {}
    located_array(any_expression of, location at) : graph(std::move(of)), where(at) {}

    mutable any_expression graph;
    location where;
};

/// The right side of `==`. If only the left one were converted, C++20 could not choose between the two orders.
template <class T, int Rank>
struct compared_array : located_array<T, Rank> {
    template <array_operand X>
        requires(operand_traits_t<X>::rank == Rank && with_arrays<X>)
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the concept rules out a `compared_array`.
    compared_array(X&& x, location at = location::current())
        : located_array<T, Rank>(graphs<X>::of(std::forward<X>(x), at), at) {
        using result = binary_t<ir::op::equal, T, typename operand_traits_t<X>::element>;
        static_assert(std::is_same_v<result, truth_t<T>> &&
                          !has_own_operator<ir::op::equal, T, typename operand_traits_t<X>::element>(),
                      "these elements cannot be compared with ==: give them one type, or write elementwise");
    }
};

/// The left side of a compound assignment.
template <class T, int Rank>
struct changed_array : located_array<T, Rank> {
    template <operand_like<T, Rank> X>
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the concept rules out a `changed_array`.
    changed_array(X&& x, location at = location::current())
        : located_array<T, Rank>(x, at), object(&x), store(&graphs<X>::template store<X>) {}

    const void* object;
    void (*store)(const void* object, any_expression value, location where);
};

/// The right side of an assignment to an array of `T`s. A buffer takes no host value, and shares another buffer.
template <class T, bool TakesAll>
struct assigned_array {
    template <class X>
        requires(TakesAll ? any_operand<X> : lazy_operand<X>)
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the concepts rule out an `assigned_array`.
    assigned_array(X&& x, location at = location::current())
        : graph(graphs<X>::template converted<T>(std::forward<X>(x), at)), where(at), store(&graphs<X>::assign) {}

    any_expression graph;
    location where;
    void (*store)(any_buffer& to, any_expression value, location where);
};

namespace array_operators {

#define QUOTH_DETAIL_HOST_LEFT(sign, name)                             \
    template <storable A>                                              \
        requires with_arrays<A>                                        \
    friend auto operator sign(const A& a, located_array<T, Rank> b) {  \
        return graphs<A>::template apply<ir::op::name>(a, b, b.where); \
    }

#define QUOTH_DETAIL_BINARY(sign, name)                                                 \
    QUOTH_DETAIL_HOST_LEFT(sign, name)                                                  \
    template <any_operand B>                                                            \
    friend auto operator sign(located_array<T, Rank> a, B&& b) {                        \
        return graphs<B>::template apply<ir::op::name>(a, std::forward<B>(b), a.where); \
    }

#define QUOTH_DETAIL_COMPOUND(sign, compound, name)                      \
    QUOTH_DETAIL_BINARY(sign, name)                                      \
    template <any_operand B>                                             \
    friend void operator compound(changed_array<T, Rank> a, B&& b) {     \
        graphs<B>::template update<ir::op::name>(a, std::forward<B>(b)); \
    }

#define QUOTH_DETAIL_EQUALITY(rank)                                               \
    template <with_arrays Delay = T>                                              \
    friend auto operator==(located_array<T, Rank> a, compared_array<T, rank> b) { \
        return graphs<Delay>::template equal<T, Rank, rank>(a, b);                \
    }

#define QUOTH_DETAIL_LOGICAL(sign, stops_at)                                       \
    template <any_operand B>                                                       \
    friend auto operator sign(located_array<T, Rank> a, B&& b) {                   \
        return graphs<B>::short_circuit(a, stops_at, std::forward<B>(b), a.where); \
    }                                                                              \
    template <number A>                                                            \
        requires with_arrays<A>                                                    \
    friend auto operator sign(A a, located_array<T, Rank> b) {                     \
        return graphs<A>::short_circuit(a, stops_at, b, b.where);                  \
    }

/// Takes the operands of each binary operator with the user's line, which Proto's own operators cannot.
template <class T, int Rank>
struct operand_base {
    QUOTH_DETAIL_COMPOUND(+, +=, add)
    QUOTH_DETAIL_COMPOUND(-, -=, subtract)
    QUOTH_DETAIL_COMPOUND(*, *=, multiply)
    QUOTH_DETAIL_COMPOUND(/, /=, divide)
    QUOTH_DETAIL_COMPOUND(%, %=, remainder)
    QUOTH_DETAIL_COMPOUND(&, &=, bit_and)
    QUOTH_DETAIL_COMPOUND(|, |=, bit_or)
    QUOTH_DETAIL_COMPOUND(^, ^=, bit_xor)
    QUOTH_DETAIL_COMPOUND(<<, <<=, shift_left)
    QUOTH_DETAIL_COMPOUND(>>, >>=, shift_right)
    QUOTH_DETAIL_BINARY(!=, not_equal)
    QUOTH_DETAIL_BINARY(<, less)
    QUOTH_DETAIL_BINARY(<=, less_equal)
    QUOTH_DETAIL_BINARY(>, greater)
    QUOTH_DETAIL_BINARY(>=, greater_equal)
    QUOTH_DETAIL_LOGICAL(&&, false)
    QUOTH_DETAIL_LOGICAL(||, true)

    QUOTH_DETAIL_HOST_LEFT(==, equal)
    template <storable B>
        requires with_arrays<B>
    friend auto operator==(located_array<T, Rank> a, const B& b) {
        return graphs<B>::template apply<ir::op::equal>(a, b, a.where);
    }
    QUOTH_DETAIL_EQUALITY(0)
    QUOTH_DETAIL_EQUALITY(1)
    QUOTH_DETAIL_EQUALITY(2)
    QUOTH_DETAIL_EQUALITY(3)
    QUOTH_DETAIL_EQUALITY(4)
    QUOTH_DETAIL_EQUALITY(5)
    QUOTH_DETAIL_EQUALITY(6)
    QUOTH_DETAIL_EQUALITY(7)
};

#undef QUOTH_DETAIL_HOST_LEFT
#undef QUOTH_DETAIL_BINARY
#undef QUOTH_DETAIL_COMPOUND
#undef QUOTH_DETAIL_EQUALITY
#undef QUOTH_DETAIL_LOGICAL

}  // namespace array_operators

// No default argument can follow a pack, so the usual numbers of subscripts are spelled out, to get the user's line.
#define QUOTH_DETAIL_SUBSCRIPTS(qualifier, Self)                                          \
    template <with_arrays Delay = Derived>                                                \
    auto operator()(location where = location::current()) qualifier {                     \
        return graphs<Delay>::select(static_cast<Self>(*this), where);                    \
    }                                                                                     \
    template <with_arrays A>                                                              \
    auto operator()(A a, location where = location::current()) qualifier {                \
        return graphs<A>::select(static_cast<Self>(*this), where, a);                     \
    }                                                                                     \
    template <with_arrays A, class B>                                                     \
    auto operator()(A a, B b, location where = location::current()) qualifier {           \
        return graphs<A>::select(static_cast<Self>(*this), where, a, b);                  \
    }                                                                                     \
    template <with_arrays A, class B, class C>                                            \
    auto operator()(A a, B b, C c, location where = location::current()) qualifier {      \
        return graphs<A>::select(static_cast<Self>(*this), where, a, b, c);               \
    }                                                                                     \
    template <with_arrays A, class B, class C, class D>                                   \
    auto operator()(A a, B b, C c, D d, location where = location::current()) qualifier { \
        return graphs<A>::select(static_cast<Self>(*this), where, a, b, c, d);            \
    }                                                                                     \
    template <with_arrays... All>                                                         \
        requires(sizeof...(All) > 4)                                                      \
    auto operator()(All... all) qualifier {                                               \
        return graphs<All...>::select(static_cast<Self>(*this), location{}, all...);      \
    }

/// Gives `Derived` NumPy's indexing: `a(2)`, `a(every, cut(1, -1))`.
template <class Derived>
struct subscripted {
    QUOTH_DETAIL_SUBSCRIPTS(const&, const Derived&)
    QUOTH_DETAIL_SUBSCRIPTS(&&, Derived&&)
};

#undef QUOTH_DETAIL_SUBSCRIPTS

}  // namespace quoth::detail
