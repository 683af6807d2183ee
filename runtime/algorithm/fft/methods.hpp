// The ways to transform rows, of complex `float`s or `double`s. `in` has the type of `out`, and may be exactly it.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

#include <quoth/algorithm/fft.hpp>

namespace quoth::detail::algorithms {

/// Rows of any `length`.
void fft_of_rows(job& work, direction way, const any_view& in, const typed_buffer& out, std::size_t length);

/// Rows of `length`, a power of two from 2. The result is multiplied by `scale`.
template <class T>
void fft_power_of_two(job& work, direction way, const any_view& in, const buffer<std::complex<T>>& out,
                      std::size_t length, T scale);

/// The same for any `length` from 2.
template <class T>
void fft_by_chirp(job& work, direction way, const any_view& in, const buffer<std::complex<T>>& out, std::size_t length,
                  T scale);

}  // namespace quoth::detail::algorithms
