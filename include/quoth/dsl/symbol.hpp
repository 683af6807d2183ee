// What all symbolic values share, and how templates take them apart.
#pragma once

#include <quoth/dsl/detail/recording.hpp>
#include <quoth/dsl/detail/typing.hpp>

namespace quoth {

// These have aliases for names, so that a struct may have a member called `val` or `var`.
template <class T>
class basic_val;
template <class T>
class basic_var;
template <class T>
class basic_element;

/// An immutable value of type `T` on the device.
template <class T>
using val = basic_val<T>;

/// A variable of type `T` on the device, private to the work-item.
template <class T>
using var = basic_var<T>;

namespace detail {

// The operators live here, where only argument-dependent lookup finds them.
namespace operators {
struct symbol {
    ref quoth_ref;
};
}  // namespace operators
using operators::symbol;

inline const ref& ref_of(const symbol& x) { return x.quoth_ref; }

template <class T>
std::type_identity<T> held_by(const basic_val<T>*);

}  // namespace detail

/// A `val`, a `var` or an array's element.
template <class X>
concept symbolic = std::is_base_of_v<detail::symbol, std::remove_cvref_t<X>>;

/// A symbolic value, or a host value that can become one.
template <class X>
concept value_like = symbolic<X> || storable<std::remove_reference_t<X>>;

namespace detail {

template <class X>
struct value_of : stored<X> {};
template <symbolic X>
struct value_of<X> : decltype(held_by(std::declval<X*>())) {};

}  // namespace detail

/// `T` for a symbolic value of `T`, and for `T` itself.
template <class X>
using value_t = typename detail::value_of<std::remove_cvref_t<X>>::type;

namespace detail {

template <class X>
operand operand_of(const X& x) {
    if constexpr (symbolic<X>)
        return {type_of<value_t<X>>(), ref_of(x)};
    else
        return {type_of<stored_t<X>>(), {}, &x};
}

/// `x` for arithmetic: an unscoped enum promotes by its enumerators, which its stored type does not tell.
template <class X>
operand promoted_operand(const X& x) {
    if constexpr (std::is_enum_v<value_t<X>> && arithmetic<value_t<X>>) {
        const ir::type_ref to = type_of<promoted_t<value_t<X>>>();
        return {to, record_conversion(operand_of(x), to)};
    } else {
        return operand_of(x);
    }
}

/// Says why a `Target&&` cannot be written to, if it cannot.
template <class Target>
consteval bool writable() {
    using plain = std::remove_cvref_t<Target>;
    constexpr bool element = std::is_same_v<plain, basic_element<value_t<Target>>>;
    if constexpr (element && std::is_lvalue_reference_v<Target>)
        static_assert(never<Target>,
                      "a named element is a copy of its value: declare a var<T> to change the copy, or write "
                      "place(a[i]) to name the element");
    else if constexpr (std::is_const_v<std::remove_reference_t<Target>> ||
                       !(element || std::is_same_v<plain, basic_var<value_t<Target>>>))
        static_assert(never<Target>,
                      "this is read-only: only a var<T>, or an element of an array that is not const, can change");
    return true;
}

template <class X, class T>
concept symbolic_of = std::is_base_of_v<basic_val<T>, std::remove_cvref_t<X>>;

/// An operand with the line of the operator beside it, which cannot have a default argument of its own.
template <class T>
struct located {
    template <symbolic_of<T> X>
    located(const X& x, location at = location::current()) : value(promoted_operand(x)), where(at) {}
    operand value;
    location where;
};

/// The left side of a compound assignment.
template <class T>
struct target {
    template <symbolic_of<T> X>
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the concept rules out a `target`.
    target(X&& x, location at = location::current()) : place(operand_of(x)), where(at) {
        static_assert(writable<X>());
    }
    operand place;
    location where;
};

}  // namespace detail
}  // namespace quoth
