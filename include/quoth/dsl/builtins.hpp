// OpenCL C's built-in functions, made from the table in ir/detail/builtins.def.
#pragma once

#include <quoth/dsl/values.hpp>
#include <quoth/ir/detail/builtin.hpp>

namespace quoth {
namespace detail {

enum class domain {
    real,
    single,
    point,
    single_point,
    spatial,
    integer,
    word,
    narrow,
    nan_code,
    mask,
    number,
    promoted
};

struct builtin {
    ir::builtin id;
    detail::domain domain;
    const char* signature;
};

namespace builtins {
#define QUOTH_BUILTIN(name, kind, signature) \
    inline constexpr builtin name##_entry{ir::builtin::name, domain::kind, signature};
#include <quoth/ir/detail/builtins.def>
#undef QUOTH_BUILTIN
}  // namespace builtins

/// `types` are those of the result and of each parameter.
ref record_builtin(const builtin& entry, std::initializer_list<ir::type_ref> types,
                   std::initializer_list<operand> arguments);

constexpr bool takes_reals(domain of) {
    using enum domain;
    return of == real || of == single || of == point || of == single_point || of == spatial;
}

/// What an argument contributes to the generic type: scalars convert as in <cmath>. `void` is no say.
template <domain Of, char Role, class T>
consteval auto contribution() {
    if constexpr (Role != 'T')
        return a_type<void>;
    else if constexpr (!arithmetic<T>)
        return a_type<computed_t<T>>;
    else if constexpr (Of == domain::single || Of == domain::single_point)
        return a_type<float>;
    else if constexpr (takes_reals(Of))
        return a_type<std::conditional_t<any_real<T>, computed_t<T>, double>>;
    else
        return a_type<std::conditional_t<
            Of == domain::promoted || Of == domain::word || !number<T> || std::is_same_v<T, bool>, promoted_t<T>, T>>;
}

struct no_common_type {};

template <class A, class B>
consteval auto operator|(std::type_identity<A> a, std::type_identity<B>) {
    if constexpr (std::is_void_v<B>)
        return a;
    else
        return a_type<std::conditional_t<std::is_void_v<common_t<A, B>>, no_common_type, common_t<A, B>>>;
}

template <class T>
consteval bool in_domain(domain of) {
    using lane = lane_t<T>;
    constexpr bool real = std::is_floating_point_v<lane>, whole = std::is_integral_v<lane>;
    constexpr std::size_t lanes = vector_type<T> ? reflect<T>::count : 1;
    switch (of) {
        case domain::real: return real;
        case domain::single: return std::is_same_v<lane, float>;
        case domain::point: return real && lanes <= 4;
        case domain::single_point: return std::is_same_v<lane, float> && lanes <= 4;
        case domain::spatial: return real && (lanes == 3 || lanes == 4);
        case domain::integer: return whole;
        case domain::word: return whole && sizeof(lane) == 4;
        case domain::narrow: return whole && sizeof(lane) <= 4;
        case domain::nan_code: return whole && std::is_unsigned_v<lane> && sizeof(lane) >= 4;
        case domain::mask: return whole && std::is_signed_v<lane>;
        default: return real || whole;
    }
}

template <char Role, class T>
consteval auto role_type() {
    using lane = lane_t<T>;
    if constexpr (Role == 'T' || Role == 't')
        return a_type<T>;
    else if constexpr (Role == 'I' || Role == 'i')
        return a_type<shaped_t<T, int>>;
    else if constexpr (Role == 'S')
        return a_type<lane>;
    else if constexpr (Role == 'B')
        return a_type<bool>;
    else if constexpr (Role == 'M')
        return a_type<truth_t<T>>;
    else if constexpr (Role == 'U')
        return a_type<shaped_t<T, unsigned_of_size<sizeof(lane)>>>;
    else if constexpr (Role == 'F')
        return a_type<shaped_t<T, std::conditional_t<sizeof(lane) == 4, float, double>>>;
    else
        return a_type<shaped_t<T, std::conditional_t<std::is_signed_v<lane>, signed_of_size<2 * sizeof(lane)>,
                                                     unsigned_of_size<2 * sizeof(lane)>>>>;
}

template <char Role, class T>
using role_t = typename decltype(role_type<Role, T>())::type;

template <char Role, class T, class X>
consteval bool suits_role() {
    if constexpr (Role == 't' || Role == 'i')
        return std::is_same_v<value_t<X>, role_t<Role, T>> && writable<X>();
    else
        return converts<value_t<X>, role_t<Role, T>>;
}

template <const builtin& Entry, std::size_t... I, class... Xs>
auto call_builtin(std::index_sequence<I...>, Xs&&... xs) {
    constexpr std::string_view roles = Entry.signature;
    if constexpr (sizeof...(Xs) + 1 != roles.size()) {
        static_assert(never<Xs...>, "this built-in function takes another number of arguments");
    } else {
        if constexpr (Entry.id == ir::builtin::min || Entry.id == ir::builtin::max || Entry.id == ir::builtin::clamp)
            (refuse_own_operator<ir::op::less, value_t<Xs>, value_t<Xs>>(), ...);
        using T = typename decltype((... | contribution<Entry.domain, roles[I + 1], value_t<Xs>>()))::type;
        if constexpr (!in_domain<T>(Entry.domain))
            static_assert(never<T>, "this built-in function is not defined for these types: convert with cast<T>(x)");
        else if constexpr (!(suits_role<roles[I + 1], T, Xs>() && ...))
            static_assert(never<T>, "an argument of this built-in function has the wrong type: use cast<T>(x)");
        else
            return val<role_t<roles[0], T>>(record_builtin(
                Entry, {type_of<role_t<roles[0], T>>(), type_of<role_t<roles[I + 1], T>>()...}, {operand_of(xs)...}));
    }
}

template <class... Xs>
concept builtin_arguments =
    (symbolic<Xs> || ...) && (value_like<Xs> && ...) && !((complex_number<value_t<Xs>> || lifted<Xs>) || ...);

template <class X>
concept symbolic_number = symbolic<X> && arithmetic<lane_t<value_t<X>>>;

}  // namespace detail

#define QUOTH_BUILTIN(name, kind, signature)                                                          \
    /** OpenCL C's built-in function of this name. Scalar arguments convert as in `<cmath>`. */       \
    template <class... Xs>                                                                            \
        requires detail::builtin_arguments<Xs...>                                                     \
    symbolic auto name(Xs&&... xs) {                                                                  \
        return detail::call_builtin<detail::builtins::name##_entry>(std::index_sequence_for<Xs...>{}, \
                                                                    std::forward<Xs>(xs)...);         \
    }
#include <quoth/ir/detail/builtins.def>
#undef QUOTH_BUILTIN

// The overloads below win against those of `std` after `using std::min;` and the like.

/// The lesser of two values; `a` if neither is, as `std::min`.
template <detail::symbolic_number X>
symbolic auto min(const X& a, const X& b) {
    return detail::call_builtin<detail::builtins::min_entry>(std::make_index_sequence<2>{}, a, b);
}

/// The greater of two values; `a` if neither is, as `std::max`.
template <detail::symbolic_number X>
symbolic auto max(const X& a, const X& b) {
    return detail::call_builtin<detail::builtins::max_entry>(std::make_index_sequence<2>{}, a, b);
}

/// `x`, or the bound that it passes, as `std::clamp`.
template <detail::symbolic_number X>
symbolic auto clamp(const X& x, const X& low, const X& high) {
    return detail::call_builtin<detail::builtins::clamp_entry>(std::make_index_sequence<3>{}, x, low, high);
}

}  // namespace quoth
