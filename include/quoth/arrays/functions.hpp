// The functions of the language, element by element, with broadcasting. Any operand but one may be a host value.
#pragma once

#include <quoth/arrays/expression.hpp>

namespace quoth {
namespace detail {

/// `any` and `all` of an array are reductions, and a function that writes to an argument has none to write to.
constexpr bool maps_arrays(const builtin& entry, std::size_t arguments) {
    const std::string_view roles = entry.signature;
    return entry.domain != domain::mask && roles.size() == arguments + 1 && roles.find_first_of("ti") == roles.npos;
}

template <ir::builtin Which, class F, class... Xs>
auto map_builtin(location where, Xs&&... xs) {
    using T = typename decltype(traced_result<F, val<element_of<Xs>>...>())::type;
    if constexpr (Which == ir::builtin::pow && std::is_floating_point_v<T>) {
        any_expression inputs[] = {array_graphs::converted<T>(std::forward<Xs>(xs), where)...};
        any_function erased = erase_function<T, val<T>, val<T>>(fixed_function<F>);
        erased.is_fixed = true;
        return expression<T, broadcast_rank<Xs...>>(arrays::power(erased, inputs, where));
    } else {
        return detail::map_fixed<F>(where, std::forward<Xs>(xs)...);
    }
}

}  // namespace detail

#define QUOTH_BUILTIN(name, kind, signature)                                                                    \
    namespace detail::callers {                                                                                 \
    struct name##_caller {                                                                                      \
        template <class... Values>                                                                              \
        auto operator()(const Values&... values) const {                                                        \
            return quoth::name(values...);                                                                      \
        }                                                                                                       \
    };                                                                                                          \
    }                                                                                                           \
    /** The built-in function of this name, of each element. */                                                 \
    template <detail::array_operand A>                                                                          \
        requires(detail::maps_arrays(detail::builtins::name##_entry, 1))                                        \
    auto name(A&& a, detail::location where = detail::location::current()) {                                    \
        return detail::map_fixed<detail::callers::name##_caller>(where, std::forward<A>(a));                    \
    }                                                                                                           \
    /** The built-in function of this name, of each two elements. */                                            \
    template <class A, class B>                                                                                 \
        requires(detail::maps_arrays(detail::builtins::name##_entry, 2) && detail::array_arguments<A, B>)       \
    auto name(A&& a, B&& b, detail::location where = detail::location::current()) {                             \
        return detail::map_builtin<detail::ir::builtin::name, detail::callers::name##_caller>(                  \
            where, std::forward<A>(a), std::forward<B>(b));                                                     \
    }                                                                                                           \
    /** The built-in function of this name, of each three elements. */                                          \
    template <class A, class B, class C>                                                                        \
        requires(detail::maps_arrays(detail::builtins::name##_entry, 3) && detail::array_arguments<A, B, C>)    \
    auto name(A&& a, B&& b, C&& c, detail::location where = detail::location::current()) {                      \
        return detail::map_fixed<detail::callers::name##_caller>(where, std::forward<A>(a), std::forward<B>(b), \
                                                                 std::forward<C>(c));                           \
    }
#include <quoth/ir/detail/builtins.def>
#undef QUOTH_BUILTIN

#define QUOTH_DETAIL_COMPLEX(name)                                                           \
    namespace detail::callers {                                                              \
    struct name##_caller {                                                                   \
        template <class T>                                                                   \
        auto operator()(const val<std::complex<T>>& z) const {                               \
            return quoth::name(z);                                                           \
        }                                                                                    \
    };                                                                                       \
    }                                                                                        \
    /** The function of `<complex>` with this name, of each element. */                      \
    template <detail::array_operand Z>                                                       \
        requires detail::complex_number<detail::element_of<Z>>                               \
    auto name(Z&& z, detail::location where = detail::location::current()) {                 \
        return detail::map_fixed<detail::callers::name##_caller>(where, std::forward<Z>(z)); \
    }
QUOTH_DETAIL_COMPLEX(real)
QUOTH_DETAIL_COMPLEX(imag)
QUOTH_DETAIL_COMPLEX(conj)
QUOTH_DETAIL_COMPLEX(norm)
QUOTH_DETAIL_COMPLEX(arg)
#undef QUOTH_DETAIL_COMPLEX

namespace detail::callers {

struct polar_caller {
    auto operator()(const auto& magnitude, const auto& angle) const { return quoth::polar(magnitude, angle); }
};
template <class T>
struct cast_caller {
    val<T> operator()(const auto& x) const { return quoth::cast<T>(x); }
};
template <class T>
struct saturate_cast_caller {
    val<T> operator()(const auto& x) const { return quoth::saturate_cast<T>(x); }
};
template <class T>
struct bit_cast_caller {
    val<T> operator()(const auto& x) const { return quoth::bit_cast<T>(x); }
};

}  // namespace detail::callers

/// The complex numbers with the given magnitudes and angles.
template <class M, class A>
    requires detail::array_arguments<M, A>
auto polar(M&& magnitude, A&& angle, detail::location where = detail::location::current()) {
    return detail::map_fixed<detail::callers::polar_caller>(where, std::forward<M>(magnitude), std::forward<A>(angle));
}

/// `static_cast<T>` of each element.
template <class T, detail::array_operand X>
auto cast(X&& x, detail::location where = detail::location::current()) {
    using namespace detail;
    if constexpr (scalar<T> && scalar<element_of<X>>)
        return expression<T, rank_of<X>>(
            arrays::convert(array_graphs::of(std::forward<X>(x), where), type_of<T>(), where));
    else
        return map_fixed<callers::cast_caller<T>>(where, std::forward<X>(x));
}

/// Each element as the integer type `T`, clamped to its range.
template <class T, detail::array_operand X>
auto saturate_cast(X&& x, detail::location where = detail::location::current()) {
    return detail::map_fixed<detail::callers::saturate_cast_caller<T>>(where, std::forward<X>(x));
}

/// The bytes of each element, as a `T` of the same size.
template <class T, detail::array_operand X>
auto bit_cast(X&& x, detail::location where = detail::location::current()) {
    return detail::map_fixed<detail::callers::bit_cast_caller<T>>(where, std::forward<X>(x));
}

/// `c ? x : y` for each element. Only the side that is selected is computed, so it may guard a division.
template <class C, class X, class Y>
    requires detail::array_arguments<C, X, Y>
auto cond(C&& c, X&& x, Y&& y, detail::location where = detail::location::current()) {
    using namespace detail;
    using T = common_t<element_of<X>, element_of<Y>>;
    if constexpr (std::is_void_v<T>) {
        static_assert(never<X>, "the two sides of cond need values of a common type: convert one with cast");
    } else {
        any_expression inputs[] = {truth_graph(std::forward<C>(c), where),
                                   array_graphs::converted<T>(std::forward<X>(x), where),
                                   array_graphs::converted<T>(std::forward<Y>(y), where)};
        return expression<T, broadcast_rank<C, X, Y>>(arrays::choose(inputs, where));
    }
}

// No default argument can follow a pack, so the usual numbers of operands are spelled out, to get the user's line.

/// `f(x)` for each element, where `f` is any function of the language. It is traced now, so what it captures is a
/// constant of the kernel: pass a number that changes as an operand.
template <class F, detail::array_operand A>
auto elementwise(const F& f, A&& a, detail::location where = detail::location::current()) {
    return detail::map_elements<false>(detail::symbolic_functor(f), where, std::forward<A>(a));
}

/// The same for two operands, which are broadcast.
template <class F, class A, class B>
    requires detail::array_arguments<A, B>
auto elementwise(const F& f, A&& a, B&& b, detail::location where = detail::location::current()) {
    return detail::map_elements<false>(detail::symbolic_functor(f), where, std::forward<A>(a), std::forward<B>(b));
}

/// The same for three.
template <class F, class A, class B, class C>
    requires detail::array_arguments<A, B, C>
auto elementwise(const F& f, A&& a, B&& b, C&& c, detail::location where = detail::location::current()) {
    return detail::map_elements<false>(f, where, std::forward<A>(a), std::forward<B>(b), std::forward<C>(c));
}

/// The same for more.
template <class F, class... Xs>
    requires(sizeof...(Xs) > 3 && detail::array_arguments<Xs...>)
auto elementwise(const F& f, Xs&&... xs) {
    return detail::map_elements<false>(f, {}, std::forward<Xs>(xs)...);
}

}  // namespace quoth
