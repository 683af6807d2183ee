// A Stockham pass, for lengths that are powers of two. A pass of radix R over rows of N does N / R transforms of length
// R in each row, each on every (N / R)-th point. `span` is the product of the earlier passes' radices.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Inside a kernel, a pass's arguments. An inverse transform is the conjugate of the transform of the conjugate.
template <class T>
struct fft_pass {
    using complex = std::complex<T>;
    using parts = bundle<reader, array<complex>, val<int>, val<int>, val<vec<T, 4>>>;

    reader in;  ///< Walked by rows.
    array<complex> out;
    val<int> length_bits, span_bits;
    val<vec<T, 4>> scales;  ///< Of the imaginary part on the way in, and of both parts on the way out.

    /// One of the pass's transforms, counted through all rows. Those past the last repeat it.
    struct column {
        position row, within_row;  ///< Of its first point.
        position source, target, phase;
        val<bool> exists;
    };

    [[nodiscard]] column column_at(const position& index, int radix_bits) const {
        const position count = out.template size<std::int64_t>() >> radix_bits, at = min(index, count - 1);
        const position row = at >> (length_bits - radix_bits), row_start = row << length_bits;
        const position j = at - (row_start >> radix_bits);
        const position phase = j & ((std::int64_t{1} << span_bits) - 1);
        return {row, j, row_start + j, row_start + ((j - phase) << radix_bits) + phase, phase, index < count};
    }

    /// The point that is `offset` past the first of a column.
    [[nodiscard]] val<complex> load(const column& of, const position& offset) const {
        const val<complex> z = cast<complex>(in.at({of.source + offset, {of.row, of.within_row + offset}}));
        return make<complex>(z.real(), z.imag() * scales.x);
    }

    void store(const position& at, const val<complex>& z) const {
        out[at] = make<complex>(z.real() * scales.y, z.imag() * scales.z);
    }
};

/// e to the power -i pi `half_turns`.
template <class T>
val<std::complex<T>> root_of_unity(const val<T>& half_turns) {
    return make<std::complex<T>>(cospi(half_turns), -sinpi(half_turns));
}

/// An item holds up to 16 points, which it transforms in one step.
inline constexpr int fft_step_bits = 4;

/// How a GPU's group takes `columns` transforms.
struct fft_tile {
    int radix_bits, columns;

    [[nodiscard]] int held() const { return 1 << std::min(radix_bits, fft_step_bits); }
    /// The items that share one transform.
    [[nodiscard]] int team() const { return (1 << radix_bits) / held(); }
    [[nodiscard]] int group() const { return team() * columns; }
};

/// A kernel for a GPU. In a pass over `whole_rows` a column's points are read side by side, and in the `first` pass
/// they are written so.
template <class T>
void fft_in_registers(const _1D& r, fft_tile cut, bool whole_rows, bool first, const fft_pass<T>& pass);

/// The transforms that a CPU's item takes, one in each lane of its vectors.
inline constexpr int fft_lanes = 8;

/// A kernel for a CPU.
template <class T>
void fft_in_vectors(const _1D& r, int radix_bits, const fft_pass<T>& pass);

}  // namespace quoth::detail::algorithms
