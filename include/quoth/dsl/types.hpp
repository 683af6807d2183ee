// Which C++ types can cross to the device, and how each is described to the tree.
#pragma once

#include <quoth/dsl/half.hpp>
#include <quoth/ir/detail/type.hpp>

#include <array>
#include <complex>
#include <tuple>
#include <type_traits>
#include <utility>

namespace quoth {
namespace detail {

template <class...>
inline constexpr bool never = false;

template <class T>
concept number = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <class T>
concept small_real = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

template <class T>
concept any_real = std::is_floating_point_v<T> || small_real<T>;

template <class T>
concept scalar = number<T> || small_real<T> || std::is_enum_v<T>;

/// A C array crosses as the `std::array` that has its layout.
template <class T>
struct stored {
    using type = std::remove_cv_t<T>;
};
template <class T, std::size_t N>
struct stored<T[N]> {
    using type = std::array<typename stored<T>::type, N>;
};
template <class T>
using stored_t = typename stored<T>::type;

enum class form { unsupported, scalar, vector, array, complex, tuple, structure, optional, variant };

/// What a type is made of. QUOTH_STRUCT specialises it.
template <class T>
struct reflect {
    static constexpr form kind = scalar<T> ? form::scalar : form::unsupported;
    static constexpr std::size_t count = 0;
};

/// False for a standard compound that the device cannot hold, such as a pair of strings. `reflect` refuses those with
/// a reason, but overload resolution asks about any type of the host's, and asking must not be an error.
template <class T>
inline constexpr bool well_made = true;

template <class T>
consteval form form_found() {
    if constexpr (well_made<T>)
        return reflect<T>::kind;
    else
        return form::unsupported;
}

template <class T>
inline constexpr form form_of = form_found<T>();

constexpr bool is_supported(form of) { return of != form::unsupported; }

template <class... Parts>
inline constexpr bool parts_cross = sizeof...(Parts) > 0 &&
                                    (std::size_t{0} + ... + is_supported(form_of<stored_t<Parts>>)) == sizeof...(Parts);

template <class T, std::size_t N>
inline constexpr bool well_made<std::array<T, N>> = N > 0 && parts_cross<T>;
template <class T>
inline constexpr bool well_made<std::complex<T>> = std::is_floating_point_v<T> && parts_cross<T>;
template <class A, class B>
inline constexpr bool well_made<std::pair<A, B>> = parts_cross<A, B>;
template <class... Parts>
inline constexpr bool well_made<std::tuple<Parts...>> = parts_cross<Parts...>;

template <class T, std::size_t I>
struct part_type {
    using type = typename reflect<T>::template part<I>;
};
template <class T, std::size_t I>
using part_t = typename part_type<T, I>::type;

/// Says why `T` cannot cross, if it cannot.
template <class T>
consteval bool crosses() {
    if constexpr (is_supported(form_of<T>))
        return true;
    else if constexpr (!well_made<T>)
        return std::is_empty_v<reflect<T>>;  // It names the part that is at fault.
    else if constexpr (std::is_pointer_v<T> || std::is_reference_v<T> || std::is_member_pointer_v<T>)
        static_assert(never<T>, "a pointer or reference cannot cross to the device: store an index into an array");
    else if constexpr (std::is_polymorphic_v<T>)
        static_assert(never<T>, "a type with a virtual function cannot cross to the device: use a plain struct");
    else if constexpr (std::is_union_v<T>)
        static_assert(never<T>, "a union cannot be used in a quotation: use a std::variant, or bit_cast");
    else if constexpr (std::is_class_v<T>)
        static_assert(never<T>, "this type cannot cross to the device until QUOTH_STRUCT(type, members...) lists it");
    else
        static_assert(never<T>, "the device has no such type: use bool, an integer of 8 to 64 bits, float or double");
    return true;
}

/// A struct or a union of which only the size is known. Existing OpenCL C may know the rest.
template <class T>
concept opaque = !is_supported(form_of<T>) && well_made<T> && std::is_trivially_copyable_v<T> &&
                 (std::is_class_v<T> || std::is_union_v<T>);

/// Says why the device's memory cannot hold a `T`, if it cannot.
template <class T>
consteval bool can_be_held() {
    if constexpr (opaque<T>)
        return true;
    else
        return crosses<T>();
}

template <class T>
ir::type_ref type_of() {
    static_assert(crosses<T>());
    if constexpr (std::is_enum_v<T>) {
        return type_of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_same_v<T, bool>) {
        return ir::boolean_type();
    } else if constexpr (std::is_integral_v<T>) {
        return ir::integer_type(sizeof(T), std::is_signed_v<T>);
    } else if constexpr (std::is_floating_point_v<T>) {
        return ir::floating_type(sizeof(T));
    } else if constexpr (small_real<T>) {
        return ir::small_real_type(std::is_same_v<T, half> ? ir::half_exponent_bits : ir::bfloat16_exponent_bits);
    } else if constexpr (is_supported(form_of<T>)) {
        static const ir::type_ref described = reflect<T>::describe();
        return described;
    } else {
        return nullptr;
    }
}

/// `T{}`, where member initialisers or a constructor may make that other than zeros; otherwise null.
template <class T>
const void* default_value() {
    if constexpr (std::is_default_constructible_v<T> && !std::is_trivially_default_constructible_v<T>) {
        static const T value = T();
        return &value;
    } else {
        return nullptr;
    }
}

template <form Form, class T, std::size_t N>
struct reflect_repeated {
    static_assert(crosses<T>());
    static constexpr form kind = Form;
    static constexpr std::size_t count = N;
    using element = T;
    template <std::size_t>
    using part = T;
};

template <class T, int N>
struct reflect<vec<T, N>> : reflect_repeated<form::vector, T, static_cast<std::size_t>(N)> {
    static_assert((number<T> && !std::is_same_v<T, bool>) || small_real<T>, "the lanes of a vec are integers or reals");
    static ir::type_ref describe() { return ir::vector_type(type_of<T>(), N); }
};

template <class T, std::size_t N>
struct reflect<std::array<T, N>> : reflect_repeated<form::array, stored_t<T>, N> {
    static_assert(N > 0, "an empty std::array cannot cross to the device");
    static ir::type_ref describe() { return ir::array_type(type_of<stored_t<T>>(), N); }
};

ir::type_ref complex_type(ir::type_ref real);

template <class T>
struct reflect<std::complex<T>> : reflect_repeated<form::complex, T, 2> {
    static_assert(std::is_floating_point_v<T>, "the parts of a std::complex are floats or doubles");
    static ir::type_ref describe() { return complex_type(type_of<T>()); }
};

/// Names the fields, and the type after them.
ir::type_ref tuple_type(bool pair, std::vector<ir::field> fields, std::size_t size, std::size_t align);

/// The standard leaves a tuple's layout open (libstdc++ reverses it), so it is measured.
template <class Tuple, bool Pair, class... Parts>
struct reflect_tuple {
    static_assert(sizeof...(Parts) > 0, "an empty std::tuple cannot cross to the device");
    static_assert((crosses<stored_t<Parts>>() && ...));
    static constexpr form kind = form::tuple;
    static constexpr std::size_t count = sizeof...(Parts);
    template <std::size_t I>
    using part = stored_t<std::tuple_element_t<I, Tuple>>;

    static ir::type_ref describe() {
        alignas(Tuple) static const std::byte room[sizeof(Tuple)] = {};
        const auto measure = [](const Parts&... parts) {
            return std::vector<ir::field>{
                {{},
                 type_of<stored_t<Parts>>(),
                 static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&parts) - room)}...};
        };
        return tuple_type(Pair, std::apply(measure, reinterpret_cast<const Tuple&>(room)), sizeof(Tuple),
                          alignof(Tuple));
    }
};

template <class A, class B>
struct reflect<std::pair<A, B>> : reflect_tuple<std::pair<A, B>, true, A, B> {};

template <class... Parts>
struct reflect<std::tuple<Parts...>> : reflect_tuple<std::tuple<Parts...>, false, Parts...> {};

template <class T>
concept vector_type = form_of<T> == form::vector;

template <class T>
concept complex_number = form_of<T> == form::complex;

template <class T>
struct lane_of {
    using type = T;
    template <class Lane>
    using with = Lane;
};
template <class T, int N>
struct lane_of<vec<T, N>> {
    using type = T;
    template <class Lane>
    using with = vec<Lane, N>;
};

/// The type of a vector's lanes; any other type itself.
template <class T>
using lane_t = typename lane_of<T>::type;

/// `Lane`, or a vector of it if `Shape` is a vector.
template <class Shape, class Lane>
using shaped_t = typename lane_of<Shape>::template with<Lane>;

/// `T`, with `float` in place of `half` or `bfloat16`.
template <class T>
using computed_t = std::conditional_t<small_real<lane_t<T>>, shaped_t<T, float>, T>;

template <std::size_t Bytes>
using signed_of_size = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t, std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

template <std::size_t Bytes>
using unsigned_of_size = std::make_unsigned_t<signed_of_size<Bytes>>;

/// What comparing two `T`s gives.
template <class T>
using truth_t = std::conditional_t<vector_type<T>, shaped_t<T, signed_of_size<sizeof(lane_t<T>)>>, bool>;

}  // namespace detail

/// A type that can live on the device: a scalar, an enum, a `vec`, a `std::complex`, `std::array`, `std::pair`,
/// `std::tuple`, `std::optional` or `std::variant` of such types, or a struct that QUOTH_STRUCT or
/// QUOTH_TEMPLATE_STRUCT lists.
template <class T>
concept storable = detail::is_supported(detail::form_of<detail::stored_t<T>>);

}  // namespace quoth
