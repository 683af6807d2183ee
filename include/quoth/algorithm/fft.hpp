// Contract: the discrete Fourier transform along the last dimension, for any length; `ifft` divides by the length.
// `out` is of `std::complex<float>` or `<double>`, and may be exactly the input, which may also be real.
//
// Method: one to three Stockham passes for most powers of two (fft_passes.hpp). Any other length is a convolution with
// a chirp (Bluestein, 1968), done by transforms of a power of two that is at least twice as long.
//
// Scratch: none for a power of two that takes one pass, and up to two copies of the data for a longer one. Other
// lengths take up to sixteen.
#pragma once

#include <quoth/algorithm/fft_passes.hpp>
#include <quoth/algorithm/transform.hpp>

namespace quoth {
namespace detail {

/// The points that a GPU's group holds.
template <class T>
int fft_points(const sequence& work) {
    const std::size_t room = std::min(static_cast<std::size_t>(gpu_tuning_of(work).fft_bytes),
                                      std::bit_floor(local_room(work.device()) * 7 / 8));
    return static_cast<int>(std::min(room / (2 * sizeof(T)), 16 * std::bit_floor(work.device().max_group_size)));
}

template <class T, view In>
void launch_fft_pass(job& work, const In& in, const buffer<std::complex<T>>& out, int length_bits, int span_bits,
                     int radix_bits, const vec<T, 4>& scales) {
    const bool cpu = work.kind() == device_kind::cpu;
    const int most_columns = group_within(work.device(), 256, 0);
    const fft_tile cut{radix_bits, cpu ? fft_lanes : std::min(fft_points<T>(work) >> radix_bits, most_columns),
                       !cpu && radix_bits == length_bits, !cpu && span_bits == 0};
    const int group = cpu ? 1 : cut.group();
    const auto kernel = [&]<class From>(const _1D& r, const From& from, const array<std::complex<T>>& to,
                                        const val<int>& length, const val<int>& span, const val<vec<T, 4>>& factors) {
        r.require_local_size(group);
        const fft_pass<T, From> pass{from, to, length, span, factors};
        cpu ? fft_in_vectors<T>(r, radix_bits, pass) : fft_in_registers<T>(r, cut, pass);
    };
    if (std::is_same_v<T, float>) work.limit_registers(gpu_tuning_of(work).fft_registers);
    work.launch("fft", groups_of(group, divide_up(out.size() >> radix_bits, cut.columns)),
                {radix_bits, cut.columns, cut.whole_rows, cut.first}, kernel, in, out, length_bits, span_bits, scales);
}

/// Rows of `length`, a power of two from 2. The result is multiplied by `scale`.
template <class T, view In>
void fft_power_of_two(job& work, const In& in, const buffer<std::complex<T>>& out, std::size_t length, bool inverse,
                      T scale) {
    const bool cpu = work.kind() == device_kind::cpu;
    const int bits = std::countr_zero(length),
              whole_bits =
                  std::countr_zero(static_cast<unsigned>(cpu ? any_cpu_tuning.fft_points : fft_points<T>(work)));
    // A GPU's group needs eight or more columns side by side to use all that it fetches.
    const int most_bits = cpu ? whole_bits : std::clamp(whole_bits - 3, 1, 8),
              passes = bits <= whole_bits ? 1 : (bits + most_bits - 1) / most_bits;
    const T sign = inverse ? -1 : 1;
    buffer<std::complex<T>> current, spare;
    for (int pass = 0, done = 0; pass < passes; ++pass) {
        const int radix_bits = (bits - done + (passes - pass - 1)) / (passes - pass);
        const bool last = pass == passes - 1;
        // The last pass writes just where it reads, so it can work in place.
        const buffer<std::complex<T>> target = last || (pass > 0 && pass == passes - 2) ? out
                                               : spare.size() != 0                      ? spare
                                                                   : work.scratch<std::complex<T>>(out.size());
        const vec<T, 4> scales{pass == 0 ? sign : 1, last ? scale : 1, last ? scale * sign : 1, 0};
        if (pass == 0)
            launch_fft_pass<T>(work, in, target, bits, done, radix_bits, scales);
        else
            launch_fft_pass<T>(work, as_view(current), target, bits, done, radix_bits, scales);
        spare = std::exchange(current, target);
        done += radix_bits;
    }
}

template <class T, view In>
void fft_by_chirp(job& work, const In& in, const buffer<std::complex<T>>& out, std::size_t length, bool inverse,
                  T scale) {
    using complex = std::complex<T>;
    using table = array<const complex>;
    const std::size_t padded = std::bit_ceil(2 * length - 1), rows = out.size() / length;
    const int bits = std::countr_zero(padded);
    const buffer<complex> chirp = work.scratch<complex>(length), filter = work.scratch<complex>(padded),
                          data = work.scratch<complex>(rows * padded);
    const auto chirp_at = [](const position& j, const position& n, const val<T>& sign) {
        const auto square = cast<std::uint64_t>(j) * cast<std::uint64_t>(j) % cast<std::uint64_t>(2 * n);
        return root_of_unity<T>(sign * cast<T>(cast<std::int64_t>(square) - cond(square > n, 2 * n, 0)) / cast<T>(n));
    };
    const auto filter_at = [](const position& i, const table& w, const position& m) {
        const position j = min(i, m - i);
        return cond(
            j < w.template size<std::int64_t>(), [&] { return conj(w[j]); }, complex{});
    };
    const auto chirped = [](const position& i, const auto& x, const table& w, const val<int>& shift) {
        const position row = i >> shift, j = i - (row << shift), n = w.template size<std::int64_t>();
        return cond(
            j < n, [&] { return val<complex>(x[row * n + j]) * w[j]; }, complex{});
    };
    const auto filtered = [](const position& i, const table& x, const table& f) {
        return x[i] * f[i & (f.template size<std::int64_t>() - 1)];
    };
    const auto unchirped = [](const position& i, const table& x, const table& w, const val<int>& shift) {
        const position n = w.template size<std::int64_t>(), row = i / n, j = i - row * n;
        return x[(row << shift) + j] * w[j];
    };
    const buffer<const complex> w = chirp, convolved = data;
    generate(work, "chirp", chirp, chirp_at, wide(length), static_cast<T>(inverse ? -1 : 1));
    generate(work, "chirp_filter", filter, filter_at, w, wide(padded));
    generate(work, "chirp_in", data, chirped, in, w, bits);
    fft_power_of_two<T>(work, as_view(filter), filter, padded, false, scale / static_cast<T>(padded));
    fft_power_of_two<T>(work, as_view(data), data, padded, false, 1);
    generate(work, "chirp_convolve", data, filtered, convolved, buffer<const complex>(filter));
    fft_power_of_two<T>(work, as_view(data), data, padded, true, 1);
    generate(work, "chirp_out", out, unchirped, convolved, w, bits);
}

template <bool Inverse>
struct fft_function {
    template <input In, class T, int Rank, ordering Order = unordered>
    auto operator()(const In& in, const buffer<std::complex<T>, Rank>& out, const Order& order = {},
                    location where = location::current()) const {
        job work(Inverse ? "ifft" : "fft", owner_of(in, where), order_among(order), where);
        const auto viewed = work.accept(in);
        work.separate(viewed, out, aliasing::same_elements);
        work.match(viewed.shape(), out.erased().shape);
        const shape& rows = Rank >= view_t<In>::rank ? out.erased().shape : viewed.shape();
        const std::size_t length = rows.extents.at(static_cast<std::size_t>(rows.rank - 1));
        const T scale = Inverse ? 1 / static_cast<T>(std::max<std::size_t>(length, 1)) : 1;
        if (out.size() == 0 || length == 1)
            copy_elements(work, viewed, flat(out));
        else if (std::has_single_bit(length))
            fft_power_of_two<T>(work, viewed, flat(out), length, Inverse, scale);
        else
            fft_by_chirp<T>(work, viewed, flat(out), length, Inverse, scale);
        return conclude<Order>(work);
    }
};

}  // namespace detail

/// `fft(in, out)` transforms a signal, or each row of a matrix.
inline constexpr detail::fft_function<false> fft{};

/// `ifft(in, out)` undoes `fft`.
inline constexpr detail::fft_function<true> ifft{};

}  // namespace quoth
