#pragma once

#include <quoth/dsl/detail/assignment.hpp>
#include <quoth/dsl/detail/lifting.hpp>
#include <quoth/dsl/detail/members.hpp>
#include <quoth/dsl/detail/sum_members.hpp>

#include <limits>

namespace quoth {
namespace detail {

template <class T, class X>
ref converted(const X& x) {
    if constexpr (!symbolic<X> && !lifted<X> && std::is_convertible_v<const X&, T>) {
        return record_conversion(operand_of(static_cast<T>(x)), type_of<T>());
    } else if constexpr (variant_value<T> && !std::is_same_v<value_t<X>, T>) {
        constexpr std::size_t index = alternative_for<value_t<X>>(a_type<T>);
        using held = alternative_t<T, index>;
        return record_alternative(type_of<T>(), index, {type_of<held>(), converted<held>(x)});
    } else if constexpr (optional_value<T> && !optional_value<value_t<X>>) {
        using held = typename reflect<T>::held;
        return record_conversion({type_of<held>(), converted<held>(x)}, type_of<T>());
    } else {
        return record_conversion(operand_of(x), type_of<T>());
    }
}

void warn_of_narrowing(double given, ir::type_ref to, location where);

/// `converted`, for a constructor. That is also how `flag ? byte : -1` converts its host arm, where C++ would widen the
/// other, and the two cannot be told apart.
template <class T, class X>
ref initial_value(const X& x, [[maybe_unused]] location where) {
    if constexpr (number<X> && std::is_integral_v<T> && !std::is_same_v<X, T>) {
        using common = std::common_type_t<T, X>;
        if (static_cast<common>(static_cast<T>(x)) != static_cast<common>(x))
            warn_of_narrowing(static_cast<double>(x), type_of<T>(), where);
    }
    return converted<T>(x);
}

template <class T, class X>
ref assign(const val<T>& to, const X& x) {
    if constexpr (initialises<X, T>)
        return record_store(operand_of(to), {type_of<T>(), converted<T>(x)});
    else
        static_assert(never<X>, "the right side does not convert to the type of the left: use cast<T>(x) or make<T>()");
    return {};
}

}  // namespace detail

// These classes inherit a member for each of the user's, so the names of their parameters keep out of the way.

/// The class behind `val<T>`: the value that an expression had where it was written.
template <class T>
class basic_val : public detail::members<T, basic_val, detail::symbol_of<T>> {
    static_assert(detail::can_be_held<T>());
    using quoth_base = detail::members<T, quoth::basic_val, detail::symbol_of<T>>;

public:
    /// @private
    explicit basic_val(detail::ref quoth_at) : quoth_base(quoth_at) {}
    /// The value that the other has now, which later stores do not change.
    basic_val(const basic_val& quoth_other)
        : quoth_base(detail::snapshot(detail::ref_of(quoth_other), detail::type_of<T>())) {}
    /// Converts as C++ does implicitly. A host value becomes a constant of the kernel.
    template <detail::initialises<T> X>
        requires(!detail::symbolic_of<X, T>)
    basic_val(const X& quoth_x, detail::location quoth_where = detail::location::current())
        : quoth_base(detail::initial_value<T>(quoth_x, quoth_where)) {}

    /// @private
    void operator=(const basic_val&) const { static_assert(detail::writable<basic_val>()); }
    /// @private
    template <class X>
    void operator=(const X&) const {
        static_assert(detail::writable<basic_val>());
    }
    /// @private
    explicit operator bool() const {
        static_assert(detail::never<T>, "a symbolic value is not known while tracing: write if_, while_ or cond");
        return false;
    }
    /// @private
    template <detail::number Host>
    explicit operator Host() const {
        static_assert(detail::never<Host>, "a symbolic value cannot become a host number: convert it with cast<T>(x)");
        return {};
    }

    /// The same template over `var`s, or `val`s: `vec3<var<float>> v = points[r];`. See QUOTH_TEMPLATE_STRUCT.
    template <detail::lifted_from<T> QuothLifted>
    operator QuothLifted() const {
        return detail::lift<QuothLifted>(detail::snapshot(detail::ref_of(*this), detail::type_of<T>()));
    }

    /// A lane or an element of a `vec` or a `std::array`.
    auto operator[](detail::located_index quoth_k) const
        requires detail::subscriptable<T>
    {
        const detail::ref quoth_part =
            detail::record_subscript(detail::operand_of(*this), quoth_k.value, quoth_k.where);
        return val<detail::part_t<T, 0>>(detail::ref{quoth_part.trace, quoth_part.value});
    }

    /// Serves structured bindings. Otherwise write `get<I>(x)`.
    template <std::size_t I>
    [[nodiscard]] val<detail::part_t<T, I>> get() const {
        return val<detail::part_t<T, I>>(detail::part_of<I>(*this));
    }
};

/// The class behind `a[i]`: the element's value at that point, which can be assigned to until it is given a name.
template <class T>
class basic_element : public detail::members<T, basic_element, val<T>> {
    using quoth_base = detail::members<T, quoth::basic_element, val<T>>;

public:
    /// @private
    explicit basic_element(detail::ref quoth_at) : quoth_base(quoth_at) {}
    /// The same value.
    basic_element(const basic_element& quoth_other) : quoth_base(detail::ref_of(quoth_other)) {}

    /// Stores a value. It is taken by value, so that a variable is read before the index is traced: `a[i++] = i`.
    template <class U>
    basic_element operator=(val<U> quoth_x) && {
        return basic_element(detail::assign(*this, quoth_x));
    }
    /// Stores a host value.
    template <class X = T>
        requires(!symbolic<X>)
    basic_element operator=(const X& quoth_x) && {
        return basic_element(detail::assign(*this, quoth_x));
    }
    /// Stores another element's value.
    basic_element operator=(const basic_element& quoth_x) && { return basic_element(detail::assign(*this, quoth_x)); }
    /// @private
    void operator=(const basic_element&) const& { static_assert(detail::writable<basic_element&>()); }
    /// @private
    template <class X>
    void operator=(const X&) & {
        static_assert(detail::writable<basic_element&>());
    }

    /// A lane or an element of a `vec` or a `std::array`, to read or assign.
    auto operator[](detail::located_index quoth_k) &&
            requires detail::subscriptable<T>
    {
        return basic_element<detail::part_t<T, 0>>(
            detail::record_subscript(detail::operand_of(*this), quoth_k.value, quoth_k.where));
    }
    /// A lane or an element of a named element, to read.
    auto operator[](detail::located_index quoth_k) const&
        requires detail::subscriptable<T>
    {
        return val<T>::operator[](quoth_k);
    }
};

/// The class behind `var<T>`. Copying one makes a new variable.
template <class T>
class basic_var : public detail::members<T, basic_var, val<T>> {
    using quoth_base = detail::members<T, quoth::basic_var, val<T>>;

public:
    /// @private
    explicit basic_var(detail::ref quoth_at) : quoth_base(quoth_at) {}
    /// A variable that starts as `T{}`: zero, unless `T` has member initialisers or a constructor.
    basic_var() : quoth_base(detail::record_variable(detail::type_of<T>(), detail::default_value<T>())) {}
    /// A new variable that starts with the value of the other.
    basic_var(const basic_var& quoth_other) : quoth_base(detail::record_variable(detail::operand_of(quoth_other))) {}
    /// A variable that starts as the given value.
    template <detail::initialises<T> X>
    basic_var(const X& quoth_x, detail::location quoth_where = detail::location::current())
        : quoth_base(detail::record_variable({detail::type_of<T>(), detail::initial_value<T>(quoth_x, quoth_where)})) {}

    /// Stores another variable's value.
    basic_var& operator=(const basic_var& quoth_x) {
        detail::assign(*this, quoth_x);
        return *this;
    }
    /// Stores a value, converted.
    template <class X>
    basic_var& operator=(const X& quoth_x) {
        detail::assign(*this, quoth_x);
        return *this;
    }

    using val<T>::operator[];
    /// A lane or an element of a `vec` or a `std::array`, to read or assign.
    auto operator[](detail::located_index quoth_k)
        requires detail::subscriptable<T>
    {
        return basic_element<detail::part_t<T, 0>>(
            detail::record_subscript(detail::operand_of(*this), quoth_k.value, quoth_k.where));
    }

    /// Serves structured bindings, which name the variable's own parts. Otherwise write `get<I>(x)`.
    template <std::size_t I>
    [[nodiscard]] var<detail::part_t<T, I>> get() const {
        return var<detail::part_t<T, I>>(detail::part_of<I>(*this));
    }
};

/// Names an element itself: `auto x = place(a[i]); x += 1;` changes `a`. The index is read once.
template <symbolic X>
var<value_t<X>> place(X&& element) {
    static_assert(detail::writable<X>());
    detail::ref at = detail::ref_of(element);
    at.value = detail::ir::none;
    return var<value_t<X>>(at);
}

/// Exchanges the values of two variables or elements.
template <symbolic A, symbolic B>
    requires std::is_same_v<value_t<A>, value_t<B>>
void swap(A&& a, B&& b) {
    auto first = place(std::forward<A>(a));
    auto second = place(std::forward<B>(b));
    const val<value_t<A>> held = first;
    first = second;
    second = held;
}

}  // namespace quoth

/// @cond
template <class T>
struct std::numeric_limits<quoth::basic_val<T>> : std::numeric_limits<T> {};
template <class T>
struct std::numeric_limits<quoth::basic_var<T>> : std::numeric_limits<T> {};
template <class T>
struct std::numeric_limits<quoth::basic_element<T>> : std::numeric_limits<T> {};
/// @endcond
