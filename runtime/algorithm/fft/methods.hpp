// The ways to transform along one axis, in complex `float`s or `double`s. The arrays are not empty.
#pragma once

#include "runtime/algorithm/fft/pass.hpp"

#include <quoth/algorithm/fft.hpp>

namespace quoth::detail::algorithms {

fft_axis axis_within(const shape& extents, std::size_t axis);

// `in` has the type of `out`, and may be exactly it.
/// Of any length. An inverse divides by it. An `out` with a shorter axis gets the first points.
void fft_along(job& work, direction way, const any_view& in, const typed_buffer& out, const fft_axis& axis);
/// Of a length from 2 whose `rough_part` is 1, or fits a first pass.
void fft_in_passes(job& work, const any_view& in, const typed_buffer& out, const fft_axis& axis,
                   const fft_extras& extras);
/// Of any length from 2.
void fft_by_long_chirp(job& work, const any_view& in, const typed_buffer& out, const fft_axis& axis,
                       const fft_extras& extras);

/// A `wasteful` pass has room for so few columns that most of what it fetches is not used.
enum class chirp_fit { none, wasteful, good };

// A first pass of any radix. If `kept` is not 0, it is the only pass, and gives that many points.
chirp_fit fit_of_chirp_pass(const job& work, ir::type_ref complex, std::size_t radix, std::size_t kept, bool of_rows);
void launch_chirp_pass(job& work, std::size_t radix, std::size_t kept, const any_view& in, const pass_arguments& pass);

// Between a real signal, whose axis is given, and the first `length / 2 + 1` points of its transform. They have one
// precision, and do not overlap.
void rfft_along(job& work, const any_view& signal, const typed_buffer& spectrum, const fft_axis& axis);
void irfft_along(job& work, const any_view& spectrum, const typed_buffer& signal, const fft_axis& axis);

}  // namespace quoth::detail::algorithms
