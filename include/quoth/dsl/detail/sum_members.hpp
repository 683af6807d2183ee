// The member functions and operators of a symbolic `std::optional` or `std::variant`.
#pragma once

#include <quoth/dsl/detail/members.hpp>

namespace quoth::detail {

/// Whether an optional holds a value, or a variant its alternative `index`.
ref record_holds(const operand& sum, std::size_t index = 0);
ref record_index(const operand& variant);
/// What it holds, with its value as of now and, if `sum` has one, its place. A checked kernel tests that it does.
ref record_held(const operand& sum, std::size_t index, location where);
ref record_value_or(const operand& optional, const operand& otherwise);

template <class T, class X>
ref converted(const X& x);

/// `val<T>`, which is not complete until a template that depends on `Later` is used.
template <class T, class Later>
using later_val = val<std::conditional_t<true, T, Later>>;

/// Whether an `X&&` is a variable or an unnamed element.
template <class X>
concept changeable =
    std::is_same_v<X, basic_element<value_t<X>>> || std::is_same_v<std::remove_reference_t<X>, var<value_t<X>>>;

/// What `sum` holds as a `T`, which can be assigned to if `sum` can.
template <class T, class X>
auto held_in(X&& sum, std::size_t index, location where) {
    const ref at = record_held(operand_of(sum), index, where);
    if constexpr (changeable<X>)
        return basic_element<T>(at);
    else
        return val<T>(snapshot(at, type_of<T>()));
}

/// The operand of `*`, with the user's line.
template <class Optional, bool Changeable>
struct dereferenced {
    template <symbolic_of<Optional> X>
        requires(changeable<X> == Changeable)
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the concept rules out a `dereferenced`.
    dereferenced(X&& x, location where = location::current()) : held(record_held(operand_of(x), 0, where)) {}
    ref held;
};

/// What `->` goes through.
template <class Symbolic>
struct arrow {
    Symbolic held;
    Symbolic* operator->() { return std::addressof(held); }
};

template <class T, class Base>
struct members<std::optional<T>, basic_val, Base> : Base {
    using optional = std::optional<T>;
    using held = stored_t<T>;
    using truth = later_val<bool, T>;

    explicit members(ref at) : Base(at) {}

    [[nodiscard]] truth has_value() const { return truth(record_holds(whole())); }
    [[nodiscard]] val<held> value(location where = location::current()) const {
        return val<held>(snapshot(record_held(whole(), 0, where), type_of<held>()));
    }
    template <initialises<held> X>
    [[nodiscard]] val<held> value_or(const X& otherwise) const {
        return val<held>(record_value_or(whole(), {type_of<held>(), converted<held>(otherwise)}));
    }
    arrow<const val<held>> operator->() const { return {value({})}; }

    friend val<held> operator*(dereferenced<optional, false> x) { return val<held>(snapshot(x.held, type_of<held>())); }
    friend basic_element<held> operator*(dereferenced<optional, true> x) { return basic_element<held>(x.held); }
    friend truth operator!(const val<optional>& x) {
        return truth(record_unary(ir::op::logical_not, operand_of(x.has_value())));
    }
    friend truth operator==(const val<optional>& x, std::nullopt_t) { return !x; }
    friend truth operator==(std::nullopt_t, const val<optional>& x) { return !x; }
    friend truth operator!=(const val<optional>& x, std::nullopt_t) { return x.has_value(); }
    friend truth operator!=(std::nullopt_t, const val<optional>& x) { return x.has_value(); }

protected:
    [[nodiscard]] operand whole() const { return {type_of<optional>(), ref_of(*this)}; }
    [[nodiscard]] arrow<var<held>> arrow_to_place() const {
        ref at = record_held(whole(), 0, {});
        at.value = ir::none;
        return {var<held>(at)};
    }
    void clear() const {
        const optional nothing;
        record_store(whole(), operand_of(nothing));
    }
};

template <class T, class Base>
struct members<std::optional<T>, basic_var, Base> : Base {
    explicit members(ref at) : Base(at) {}

    using Base::operator->;
    auto operator->() { return this->arrow_to_place(); }
    void reset() { this->clear(); }
};

template <class T, class Base>
struct members<std::optional<T>, basic_element, Base> : Base {
    explicit members(ref at) : Base(at) {}

    auto operator->() const& { return Base::operator->(); }
    auto operator->() && { return this->arrow_to_place(); }
    void reset() && { this->clear(); }
};

template <class... Ts, class Base>
struct members<std::variant<Ts...>, basic_val, Base> : Base {
    explicit members(ref at) : Base(at) {}

    [[nodiscard]] later_val<std::size_t, Base> index() const {
        return later_val<std::size_t, Base>(record_index({type_of<std::variant<Ts...>>(), ref_of(*this)}));
    }
};

}  // namespace quoth::detail
