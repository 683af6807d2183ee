// Contract: the discrete Fourier transform along the last dimension, for any length; `ifft` divides by the length.
// `out` is of `std::complex<float>` or `<double>`, and may be exactly the input, which may also be real.
//
// Method: one to three Stockham passes for most powers of two. Any other length is a convolution with a chirp
// (Bluestein, 1968), done by transforms of a power of two that is at least twice as long.
//
// Scratch: none for a power of two that takes one pass, and up to two copies of the data for a longer one. Other
// lengths take up to sixteen.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting this one too.
#include <quoth/algorithm/transform.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
enum class direction { forward, inverse };
event fft(direction way, const any_view& in, const typed_buffer& out, const call_site& site);
}  // namespace algorithms

template <algorithms::direction Way>
struct fft_function {
    template <array_operand X>
        requires with_arrays<X>
    auto operator()(X&& x, std::initializer_list<int> axes = {-1}, location where = location::current()) const {
        return graphs<X>::spectrum(Way, std::forward<X>(x), axes, where);
    }

    template <input In, output Out, ordering Order = unordered>
        requires complex_number<written_t<Out>>
    outcome_t<Order> operator()(const In& in, const Out& out, const Order& order = {},
                                location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, written_t<Out>>());
        return outcome_t<Order>(
            algorithms::fft(Way, erase_view(in, where), erase_output(out, where), site_of(where, order)));
    }
};

}  // namespace detail

/// `fft(in, out)` transforms a signal, or each row of a matrix. With <quoth/arrays.hpp>, `fft(x, {axes...})` is the
/// expression of the transform over those axes.
inline constexpr detail::fft_function<detail::algorithms::direction::forward> fft{};

/// `ifft(in, out)`, or `ifft(x, {axes...})`, undoes `fft`.
inline constexpr detail::fft_function<detail::algorithms::direction::inverse> ifft{};

}  // namespace quoth
