// Stockham passes for lengths that are powers of two. A pass of radix R over rows of N does N / R transforms of length
// R in each row, each on every (N / R)-th point. `span` is the product of the earlier passes' radices.
#pragma once

#include <quoth/algorithm/job.hpp>

#include <numbers>

namespace quoth::detail {

/// A pass's arguments. An inverse transform is the conjugate of the transform of the conjugate.
template <class T, class In>
struct fft_pass {
    using complex = std::complex<T>;
    const In& in;
    array<complex> out;
    val<int> length_bits, span_bits;
    val<vec<T, 4>> scales;  ///< Of the imaginary part on the way in, and of both parts on the way out.

    /// One of the pass's transforms, counted through all rows. Those past the last repeat it.
    struct column {
        position source, target, phase;
        val<bool> exists;
    };
    [[nodiscard]] column column_at(const position& index, int radix_bits) const {
        const position count = out.template size<std::int64_t>() >> radix_bits, at = min(index, count - 1);
        const position row = at >> (length_bits - radix_bits) << length_bits, j = at - (row >> radix_bits);
        const position phase = j & ((std::int64_t{1} << span_bits) - 1);
        return {row + j, row + ((j - phase) << radix_bits) + phase, phase, index < count};
    }
    [[nodiscard]] val<complex> load(const position& at) const {
        const val<complex> z = in[at];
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

template <class T>
using points = std::vector<val<std::complex<T>>>;

/// The transform of up to 16 points, spelled out.
template <class T>
points<T> small_fft(const points<T>& x) {
    const std::size_t n = x.size(), half = n / 2;
    if (n == 1) return x;
    std::array<points<T>, 2> parts;
    for (std::size_t i = 0; i < n; ++i) parts.at(i % 2).push_back(x[i]);
    const points<T> even = small_fft<T>(parts[0]), odd = small_fft<T>(parts[1]);
    points<T> turned, result;
    for (std::size_t k = 0; k < half; ++k) {
        const std::complex<T> root(std::polar(1.0L, -std::numbers::pi_v<long double> * k / half));
        turned.push_back(k == 0          ? odd[k]
                         : 2 * k == half ? make<std::complex<T>>(odd[k].imag(), -odd[k].real())
                                         : odd[k] * root);
    }
    for (std::size_t k = 0; k < n; ++k)
        result.push_back(k < half ? even[k] + turned[k] : even[k - half] - turned[k - half]);
    return result;
}

/// Each `x[i]` times the i-th power of a root. The powers of two are computed afresh, which bounds the error.
template <class T>
points<T> twiddled(const points<T>& x, const val<T>& half_turns) {
    points<T> powers{x[0]}, result{x[0]};
    for (std::size_t i = 1; i < x.size(); ++i) {
        const std::size_t top = std::bit_floor(i);
        powers.push_back(i == top ? root_of_unity<T>(half_turns * static_cast<T>(i)) : powers[top] * powers[i - top]);
        result.push_back(x[i] * powers[i]);
    }
    return result;
}

/// How a GPU's group takes `columns` transforms: each item holds up to 16 points of one.
struct fft_tile {
    int radix_bits, columns;
    bool whole_rows, first;

    [[nodiscard]] int held() const { return 1 << std::min(radix_bits, 4); }
    [[nodiscard]] int team() const { return (1 << radix_bits) / held(); }
    [[nodiscard]] int group() const { return team() * columns; }
};

/// Steps of radix 16 run in registers, and trade points through local memory.
template <class T, class Pass>
void fft_in_registers(const _1D& r, const fft_tile& cut, const Pass& pass) {
    const int held = cut.held(), team = cut.team(), radix = 1 << cut.radix_bits, pitch = (radix + radix / 16) | 1;
    const local_array<std::complex<T>> traded(cut.radix_bits > 4 ? cut.columns * pitch : 1);
    const private_array<std::complex<T>> x(held);
    // Neighbouring items take whichever lie next to each other in memory: columns, or points of one column.
    const auto member = [&](bool by_points) {
        return by_points ? r.local_id() & (team - 1) : r.local_id() / cut.columns;
    };
    const auto own_column = [&](bool by_points) {
        return by_points ? r.local_id() / team : r.local_id() & (cut.columns - 1);
    };
    const auto column = [&](bool by_points) {
        return pass.column_at(group_of(r) * cut.columns + own_column(by_points), cut.radix_bits);
    };
    const auto slot = [&](bool by_points, const val<int>& place) {
        return traded[own_column(by_points) * pitch + place + (place >> 4)];
    };

    const auto source = column(cut.whole_rows);
    const position source_step = cut.whole_rows ? position(1) : std::int64_t{1} << (pass.length_bits - cut.radix_bits);
    if_(source.exists, [&] {
        for (int i = 0; i < held; ++i)
            x[i] = pass.load(source.source + (member(cut.whole_rows) + i * team) * source_step);
    });

    const auto target = column(cut.first);
    const position span = cut.first ? position(1) : std::int64_t{1} << pass.span_bits;
    for (int done = 0; done < cut.radix_bits; done += 4) {
        const int step = 1 << std::min(cut.radix_bits - done, 4), inner = 1 << done, each = held / step;
        const bool by_points = done == 0 ? cut.whole_rows : cut.first, last = done + 4 >= cut.radix_bits;
        if (done > 0) {
            barrier();
            for (int i = 0; i < held; ++i) x[i] = slot(by_points, member(by_points) + i * team);
            if (!last) barrier();
        }
        for (int q = 0; q < each; ++q) {
            const val<int> butterfly = member(by_points) + q * team, low = butterfly & (inner - 1);
            points<T> own;
            for (int i = 0; i < step; ++i) own.push_back(x[q + i * each]);
            const val<T> turn = cut.first ? cast<T>(low) : ldexp(cast<T>(target.phase + low * span), -pass.span_bits);
            const points<T> result = small_fft<T>(
                cut.first && done == 0 ? own : twiddled<T>(own, turn * (T{2} / static_cast<T>(inner * step))));
            for (int i = 0; i < step; ++i) {
                if (last)
                    x[q + i * each] = result[static_cast<std::size_t>(i)];
                else
                    slot(by_points, (butterfly - low) * step + low + i * inner) = result[static_cast<std::size_t>(i)];
            }
        }
    }
    if_(target.exists, [&] {
        for (int i = 0; i < held; ++i) pass.store(target.target + (member(cut.first) + i * team) * span, x[i]);
    });
}

/// The transforms that a CPU's item takes, one in each lane of its vectors.
inline constexpr int fft_lanes = 8;

/// Steps of radix 2 go back and forth between two arrays, with a table of roots.
template <class T, class Pass>
void fft_in_vectors(const _1D& r, int radix_bits, const Pass& pass) {
    using complex = std::complex<T>;
    const int radix = 1 << radix_bits, half = radix / 2, fine = std::min(half, 32);
    const private_array<vec<T, fft_lanes>> re(2 * radix), im(2 * radix);
    const private_array<complex> roots(half);
    for (auto i : loop(fine)) roots[i] = root_of_unity<T>(cast<T>(i) / static_cast<T>(half));
    for (auto coarse : loop(fine, half, fine)) {
        const val<complex> base = root_of_unity<T>(cast<T>(coarse) / static_cast<T>(half));
        for (auto i : loop(fine)) roots[coarse + i] = base * roots[i];
    }
    const auto lane_of = [&](const array<vec<T, fft_lanes>>& part, const val<int>& point, const val<int>& lane) {
        return part.template as<T>()[point * fft_lanes + lane];
    };
    for (auto lane : loop(fft_lanes)) {
        const auto from = pass.column_at(group_of(r) * fft_lanes + lane, radix_bits);
        for (auto i : loop(radix)) {
            var<complex> z = pass.load(from.source + (position(i) << (pass.length_bits - radix_bits)));
            if_(from.phase != 0,
                [&] { z *= root_of_unity<T>(ldexp(cast<T>(from.phase * i), 1 - radix_bits - pass.span_bits)); });
            lane_of(re, i, lane) = z.real();
            lane_of(im, i, lane) = z.imag();
        }
    }
    for (auto done : loop(radix_bits)) {
        const val<int> from = (done & 1) * radix, to = radix - from, inner = 1 << done;
        for (auto b : loop(half)) {
            const val<int> low = b & (inner - 1), place = to + 2 * b - low;
            const val<complex> w = roots[low << (radix_bits - 1 - done)];
            const auto x = re[from + b], y = im[from + b], u = re[from + b + half], v = im[from + b + half];
            const auto turned_re = u * w.real() - v * w.imag(), turned_im = u * w.imag() + v * w.real();
            re[place] = x + turned_re, im[place] = y + turned_im;
            re[place + inner] = x - turned_re, im[place + inner] = y - turned_im;
        }
    }
    const int result = radix_bits % 2 * radix;
    for (auto lane : loop(fft_lanes)) {
        const auto to = pass.column_at(group_of(r) * fft_lanes + lane, radix_bits);
        if_(to.exists, [&] {
            for (auto i : loop(radix))
                pass.store(to.target + (position(i) << pass.span_bits),
                           make<complex>(lane_of(re, result + i, lane), lane_of(im, result + i, lane)));
        });
    }
}

}  // namespace quoth::detail
