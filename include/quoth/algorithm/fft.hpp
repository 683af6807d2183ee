// Contract: the discrete Fourier transform over some axes, or else the last, for any lengths. An inverse divides by
// them. The output is of `std::complex<float>` or `<double>`. That of `fft` may be exactly its input, which may also be
// real. For `rfft` and `irfft`, the last axis that is listed has n elements in the real signal and n / 2 + 1 in its
// spectrum, and the two may not overlap.
//
// Method: Stockham passes of mixed radices. The primes above 31 are a convolution with a chirp (Bluestein, 1968): the
// first pass if it fits one, and otherwise the whole transform. Real rows of even length take half the work.
//
// Scratch: none for an axis that takes one pass, and up to two copies of the data for a longer one. Lengths with a
// large prime take up to twelve.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting this one too.
#include <quoth/algorithm/transform.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
enum class direction { forward, inverse };
event fft(direction way, const any_view& in, const typed_buffer& out, std::span<const int> axes, const call_site& site);
event rfft(const any_view& in, const typed_buffer& out, std::span<const int> axes, const call_site& site);
event irfft(const any_view& in, const typed_buffer& out, std::span<const int> axes, const call_site& site);
}  // namespace algorithms

/// The forms with an output. `Kind::run` takes the input, the output, the axes and the site.
template <class Kind>
struct transform_into {
    template <input In, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Out& out, std::initializer_list<int> axes, const Order& order = {},
                                location where = location::current()) const {
        return outcome_t<Order>(Kind::run(in, out, axes, site_of(where, order)));
    }

    template <input In, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Out& out, const Order& order = {},
                                location where = location::current()) const {
        return (*this)(in, out, {-1}, order, where);
    }
};

template <algorithms::direction Way>
struct fft_function : transform_into<fft_function<Way>> {
    using transform_into<fft_function>::operator();

    template <array_operand X>
        requires with_arrays<X>
    auto operator()(X&& x, std::initializer_list<int> axes = {-1}, location where = location::current()) const {
        return graphs<X>::spectrum(Way, std::forward<X>(x), axes, where);
    }

    template <class In, class Out>
    static event run(const In& in, const Out& out, std::span<const int> axes, const call_site& site) {
        static_assert(complex_number<written_t<Out>>, "a spectrum is of std::complex<float> or <double>");
        static_assert(elements_convert<element_t<In>, written_t<Out>>());
        return algorithms::fft(Way, erase_view(in, site.where), erase_output(out, site.where), axes, site);
    }
};

struct rfft_function : transform_into<rfft_function> {
    using transform_into::operator();

    template <array_operand X>
        requires with_arrays<X>
    auto operator()(X&& x, std::initializer_list<int> axes = {-1}, location where = location::current()) const {
        return graphs<X>::half_spectrum(std::forward<X>(x), axes, where);
    }

    template <class In, class Out>
    static event run(const In& in, const Out& out, std::span<const int> axes, const call_site& site) {
        static_assert(complex_number<written_t<Out>>, "a spectrum is of std::complex<float> or <double>");
        static_assert(scalar<element_t<In>>, "rfft takes a real signal: write fft, or take its real part");
        return algorithms::rfft(erase_view(in, site.where), erase_output(out, site.where), axes, site);
    }
};

struct irfft_function : transform_into<irfft_function> {
    using transform_into::operator();

    template <array_operand X>
        requires with_arrays<X>
    auto operator()(X&& x, std::initializer_list<int> axes = {-1}, std::optional<std::int64_t> length = {},
                    location where = location::current()) const {
        return graphs<X>::from_half_spectrum(std::forward<X>(x), axes, length, where);
    }

    template <class In, class Out>
    static event run(const In& in, const Out& out, std::span<const int> axes, const call_site& site) {
        static_assert(std::is_floating_point_v<written_t<Out>>, "irfft gives floats or doubles");
        static_assert(elements_convert<element_t<In>, std::complex<written_t<Out>>>());
        return algorithms::irfft(erase_view(in, site.where), erase_output(out, site.where), axes, site);
    }
};

}  // namespace detail

/// `fft(in, out, {axes...})` transforms a signal over those axes, or else the last. With <quoth/arrays.hpp>,
/// `fft(x, {axes...})` is that as an expression.
inline constexpr detail::fft_function<detail::algorithms::direction::forward> fft{};

/// `ifft(in, out, {axes...})`, or `ifft(x, {axes...})`, undoes `fft`.
inline constexpr detail::fft_function<detail::algorithms::direction::inverse> ifft{};

/// `rfft(in, out, {axes...})`, or `rfft(x, {axes...})`, transforms a real signal. The last of the axes, of n elements,
/// is left with `n / 2 + 1`.
inline constexpr detail::rfft_function rfft{};

/// `irfft(in, out, {axes...})`, or `irfft(x, {axes...}, n)`, undoes `rfft`. The last of the axes gets `n` elements; an
/// even number if `n` is left out.
inline constexpr detail::irfft_function irfft{};

}  // namespace quoth
