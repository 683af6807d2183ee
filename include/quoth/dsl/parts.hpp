// Building values, taking them apart, and changing their type.
#pragma once

#include <quoth/dsl/values.hpp>

namespace quoth {
namespace detail {

template <class From, class To>
concept castable = converts<From, To> || (scalar<From> && (scalar<To> || vector_type<To>)) ||
                   (vector_type<From> && vector_type<To> && reflect<From>::count == reflect<To>::count) ||
                   (complex_number<From> && complex_number<To>);

template <class T, class... Parts, std::size_t... I>
ref compose(std::index_sequence<I...>, const Parts&... parts) {
    if constexpr ((initialises<Parts, part_t<T, I>> && ...))
        return record_composition(type_of<T>(), {{type_of<part_t<T, I>>(), converted<part_t<T, I>>(parts)}...});
    else
        static_assert(never<T>, "make<T> was given a part that does not convert to its member's type");
    return {};
}

}  // namespace detail

/// `static_cast<T>(x)`. A vector converts lane by lane, and a scalar fills a vector.
template <class T, value_like X>
val<T> cast(const X& x) {
    static_assert(detail::castable<value_t<X>, T>, "cast converts between scalars, or vectors of one width");
    if constexpr (detail::converts<value_t<X>, T> && (detail::optional_value<T> || detail::variant_value<T>))
        return val<T>(detail::converted<T>(x));
    else
        return val<T>(detail::record_conversion(detail::operand_of(x), detail::type_of<T>()));
}

/// Converts to the integer type `T`, or a vector of one, clamping to its range. NaN gives 0.
template <class T, value_like X>
val<T> saturate_cast(const X& x) {
    using lane = detail::lane_t<T>;
    static_assert(std::is_integral_v<lane> && !std::is_same_v<lane, bool> &&
                      std::is_same_v<detail::shaped_t<value_t<X>, lane>, T> &&
                      detail::number<detail::lane_t<detail::computed_t<value_t<X>>>>,
                  "saturate_cast converts a number to an integer, or a vector to integers of the same width");
    return val<T>(detail::record_saturation(detail::operand_of(x), detail::type_of<T>()));
}

/// The bytes of `x` as a `T` of the same size.
template <class T, symbolic X>
val<T> bit_cast(const X& x) {
    static_assert(sizeof(T) == sizeof(value_t<X>), "bit_cast needs two types of the same size");
    return val<T>(detail::record_reinterpretation(detail::operand_of(x), detail::type_of<T>()));
}

/// A vector, complex number, array, pair, tuple or struct, from one value for each of its parts.
template <class T, class... Parts>
val<T> make(const Parts&... parts) {
    static_assert(detail::crosses<T>());
    if constexpr (sizeof...(Parts) == detail::reflect<T>::count && sizeof...(Parts) > 0)
        return val<T>(detail::compose<T>(std::index_sequence_for<Parts...>{}, parts...));
    else
        static_assert(detail::never<T>, "make<T> takes one value for each member or lane of T");
}

/// Part `I` of `x`. That of a variable or an element can be assigned to.
template <std::size_t I, symbolic X>
    requires(!detail::variant_value<value_t<X>>)
auto get(X&& x) {
    using part = detail::part_t<value_t<X>, I>;
    const detail::ref at = detail::part_of<I>(x);
    if constexpr (std::is_same_v<X, basic_element<value_t<X>>>)
        return basic_element<part>(at);
    else if constexpr (std::is_same_v<std::remove_reference_t<X>, var<value_t<X>>>)
        return basic_element<part>(detail::record_load({detail::type_of<part>(), at}));
    else
        return val<part>(detail::snapshot(at, detail::type_of<part>()));
}

/// The vector of the listed lanes of `v`, in that order; a scalar if only one is listed.
template <int... Lanes, class T, int N>
auto swizzle(const val<vec<T, N>>& v) {
    static_assert(((Lanes >= 0 && Lanes < N) && ...), "swizzle names a lane that the vector does not have");
    if constexpr (sizeof...(Lanes) == 1)
        return get<Lanes...>(v);
    else
        return val<vec<T, sizeof...(Lanes)>>(detail::record_swizzle(detail::operand_of(v), {Lanes...}));
}

}  // namespace quoth

/// @cond
#define QUOTH_DETAIL_TUPLE_PROTOCOL(kind, part_kind)                                                                   \
    template <class T>                                                                                                 \
        requires(quoth::detail::reflect<T>::count > 0)                                                                 \
    struct std::tuple_size<quoth::kind<T>> : std::integral_constant<std::size_t, quoth::detail::reflect<T>::count> {}; \
    template <std::size_t I, class T>                                                                                  \
    struct std::tuple_element<I, quoth::kind<T>> {                                                                     \
        using type = quoth::part_kind<quoth::detail::part_t<T, I>>;                                                    \
    };
QUOTH_DETAIL_TUPLE_PROTOCOL(basic_val, basic_val)
QUOTH_DETAIL_TUPLE_PROTOCOL(basic_element, basic_val)
QUOTH_DETAIL_TUPLE_PROTOCOL(basic_var, basic_var)
#undef QUOTH_DETAIL_TUPLE_PROTOCOL
/// @endcond
