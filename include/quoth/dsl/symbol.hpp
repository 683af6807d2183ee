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

namespace detail {

/// QUOTH_TEMPLATE_STRUCT specialises it too.
template <class X>
struct value_of : stored<X> {};
template <symbolic X>
struct value_of<X> : decltype(held_by(std::declval<X*>())) {};
template <class X, std::size_t N>
struct value_of<X[N]> {
    using type = std::array<typename value_of<std::remove_cv_t<X>>::type, N>;
};
template <class X, std::size_t N>
struct value_of<std::array<X, N>> {
    using type = std::array<std::conditional_t<std::is_array_v<X>, X, typename value_of<X>::type>, N>;
};

/// An instance of a template over symbolic values, such as `vec3<var<float>>`, or an array of such values. It lives on
/// the host, and stands for a value of the plain type.
template <class X>
concept lifted =
    !symbolic<X> && !std::is_same_v<typename value_of<std::remove_cvref_t<X>>::type, stored_t<std::remove_cvref_t<X>>>;

/// Calls `visit(part, index)` for each member or element of a lifted object.
template <class X, class Visit>
void for_each_lifted_part(X& whole, const Visit& visit) {
    std::size_t index = 0;
    if constexpr (form_of<typename value_of<std::remove_cv_t<X>>::type> == form::array)
        for (auto& each : whole) visit(each, index++);
    else
        std::apply([&](auto&... each) { (visit(each, index++), ...); },
                   value_of<std::remove_cv_t<X>>::members_of(whole));
}

}  // namespace detail

/// A symbolic value, or a host value that can become one, or an instance of a template over `var`s.
template <class X>
concept value_like = symbolic<X> || detail::lifted<X> || storable<std::remove_reference_t<X>>;

/// `T` for a symbolic value of `T`, and for `T` itself. `vec3<T>` for `vec3<var<T>>`.
template <class X>
using value_t = typename detail::value_of<std::remove_cvref_t<X>>::type;

namespace detail {

/// What initialises or is assigned to a `T` without a cast.
template <class X, class T>
concept initialises =
    (value_like<X> && converts<value_t<X>, T>) || (!symbolic<X> && !lifted<X> && std::is_convertible_v<const X&, T>);

template <class X>
operand operand_of(const X& x) {
    if constexpr (symbolic<X>) {
        return {type_of<value_t<X>>(), ref_of(x)};
    } else if constexpr (lifted<X>) {
        std::vector<operand> parts;
        for_each_lifted_part(x, [&](const auto& each, std::size_t) { parts.push_back(operand_of(each)); });
        return {type_of<value_t<X>>(), record_composition(type_of<value_t<X>>(), parts)};
    } else {
        return {type_of<stored_t<X>>(), {}, &x};
    }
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
