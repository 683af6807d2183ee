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
    template <input In, class T, int Rank, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const buffer<std::complex<T>, Rank>& out, const Order& order = {},
                                location where = location::current()) const {
        static_assert(elements_convert<element_t<In>, std::complex<T>>());
        return outcome_t<Order>(algorithms::fft(Way, erase_view(in), erase_output(out), site_of(where, order)));
    }
};

}  // namespace detail

/// `fft(in, out)` transforms a signal, or each row of a matrix.
inline constexpr detail::fft_function<detail::algorithms::direction::forward> fft{};

/// `ifft(in, out)` undoes `fft`.
inline constexpr detail::fft_function<detail::algorithms::direction::inverse> ifft{};

}  // namespace quoth
