// `matmul(a, b)`, `fft(x, {axes...})` and their kin, as expressions.
#pragma once

#include <quoth/algorithm/sparse.hpp>
#include <quoth/arrays/reductions.hpp>

namespace quoth::detail {

template <class A, class B>
auto array_graphs::product(A&& a, B&& b, location where) {
    using T = binary_t<ir::op::multiply, element_of<A>, element_of<B>>;
    static_assert(number<T> || complex_number<T>, "matmul(a, b) takes numbers, or complex numbers of one type");
    static_assert(rank_of<A> > 0 && rank_of<B> > 0, "matmul takes vectors and matrices: multiply by a scalar with *");
    constexpr int vectors = (rank_of<A> == 1 ? 1 : 0) + (rank_of<B> == 1 ? 1 : 0);
    return expression<T, std::max(broadcast_rank<A, B>, 2) - vectors>(
        arrays::product(converted<T>(std::forward<A>(a), where), converted<T>(std::forward<B>(b), where), where));
}

template <class Entry, class B>
auto array_graphs::sparse_product(const sparse_matrix<Entry>& a, B&& b, location where) {
    using T = binary_t<ir::op::multiply, Entry, element_of<B>>;
    static_assert(rank_of<B> == 1 || rank_of<B> == 2, "a sparse matrix multiplies a vector or a matrix");
    return expression<T, rank_of<B>>(
        arrays::sparse_product(a.erased(), converted<T>(std::forward<B>(b), where), where));
}

template <class T>
consteval auto real_of_spectrum() {
    if constexpr (complex_number<T>) {
        return a_type<part_t<T, 0>>;
    } else {
        static_assert(arithmetic<T>, "a Fourier transform takes numbers or complex numbers");
        return a_type<averaged_t<T>>;
    }
}

/// The real type in which `X` is transformed.
template <class X>
using signal_t = typename decltype(real_of_spectrum<element_of<X>>())::type;

template <class X>
any_expression complex_graph(X&& x, location where) {
    return arrays::convert(array_graphs::of(std::forward<X>(x), where), type_of<std::complex<signal_t<X>>>(), where);
}

template <class X>
auto array_graphs::spectrum(algorithms::direction way, X&& x, std::span<const int> axes, location where) {
    return expression<std::complex<signal_t<X>>, rank_of<X>>(
        arrays::spectrum(way, detail::complex_graph(std::forward<X>(x), where), axes, where));
}

template <class X>
auto array_graphs::half_spectrum(X&& x, std::span<const int> axes, location where) {
    static_assert(!complex_number<element_of<X>>, "rfft takes a real signal: write fft, or take its real part");
    using T = std::complex<signal_t<X>>;
    return expression<T, rank_of<X>>(
        arrays::half_spectrum(converted<signal_t<X>>(std::forward<X>(x), where), type_of<T>(), axes, where));
}

template <class X>
auto array_graphs::from_half_spectrum(X&& x, std::span<const int> axes, std::optional<std::int64_t> length,
                                      location where) {
    return expression<signal_t<X>, rank_of<X>>(
        arrays::from_half_spectrum(detail::complex_graph(std::forward<X>(x), where), axes, length, where));
}

}  // namespace quoth::detail
