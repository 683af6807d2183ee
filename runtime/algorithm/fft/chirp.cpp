// A transform of any length is a convolution with a chirp (Bluestein, 1968), done by transforms of a power of two that
// is at least twice as long.
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/fft/pass.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

template <class T>
using point_array = array<std::complex<T>>;
template <class T>
using const_point_array = array<const std::complex<T>>;

template <class T>
void make_chirp(const _1D& r, const point_array<T>& chirp, const position& n, const val<T>& sign) {
    // The angle is reduced exactly, to within half a turn of 0, before it is rounded.
    const val<std::uint64_t> j = r.global_id<std::int64_t>(), square = j * j % cast<std::uint64_t>(2 * n);
    const position reduced = cast<std::int64_t>(square) - cond(square > n, 2 * n, 0);
    chirp[r] = root_of_unity<T>(sign * cast<T>(reduced) / cast<T>(n));
}

/// The chirp's conjugate, each way round from 0.
template <class T>
void make_filter(const _1D& r, const point_array<T>& filter, const const_point_array<T>& chirp,
                 const position& padded) {
    const position i = r.global_id<std::int64_t>(), j = min(i, padded - i);
    const auto conjugate = [&] { return conj(chirp[j]); };
    filter[r] = cond(j < chirp.template size<std::int64_t>(), conjugate, std::complex<T>{});
}

template <class T>
void chirp_and_pad(const _1D& r, const point_array<T>& out, const reader& in, const const_point_array<T>& chirp,
                   const val<int>& padded_bits) {
    const position i = r.global_id<std::int64_t>(), row = i >> padded_bits, j = i - (row << padded_bits);
    const position n = chirp.template size<std::int64_t>();
    const auto chirped = [&] { return cast<std::complex<T>>(in.at({row * n + j, {row, j}})) * chirp[j]; };
    out[r] = cond(j < n, chirped, std::complex<T>{});
}

template <class T>
void apply_filter(const _1D& r, const point_array<T>& data, const const_point_array<T>& filter) {
    data[r] = data[r] * filter[r.global_id<std::int64_t>() & (filter.template size<std::int64_t>() - 1)];
}

template <class T>
void chirp_and_trim(const _1D& r, const point_array<T>& out, const const_point_array<T>& in,
                    const const_point_array<T>& chirp, const val<int>& padded_bits) {
    const position i = r.global_id<std::int64_t>(), n = chirp.template size<std::int64_t>();
    const position row = i / n, j = i - row * n;
    out[r] = in[(row << padded_bits) + j] * chirp[j];
}

}  // namespace

template <class T>
void fft_by_chirp(job& work, direction way, const any_view& in, const buffer<std::complex<T>>& out, std::size_t length,
                  T scale) {
    using complex = std::complex<T>;
    const std::size_t padded = std::bit_ceil(2 * length - 1), rows = out.size() / length;
    const int padded_bits = std::countr_zero(padded);
    const buffer<complex> chirp = work.scratch<complex>(length), filter = work.scratch<complex>(padded);
    const buffer<complex> data = work.scratch<complex>(rows * padded);
    const auto transform_in_place = [&](direction how, const buffer<complex>& points, T factor) {
        fft_power_of_two<T>(work, how, view_of(erase_input(points)), points, padded, factor);
    };
    const T sign = way == direction::inverse ? -1 : 1;
    work.launch({"chirp", _1D(length)}, make_chirp<T>, chirp, wide(length), sign);
    work.launch({"chirp_filter", _1D(padded)}, make_filter<T>, filter, chirp, wide(padded));
    work.launch({"chirp_in", _1D(data.size())}, chirp_and_pad<T>, data, walked_view(in, {rows, length}), chirp,
                padded_bits);
    transform_in_place(direction::forward, filter, scale / static_cast<T>(padded));
    transform_in_place(direction::forward, data, 1);
    work.launch({"chirp_convolve", _1D(data.size())}, apply_filter<T>, data, filter);
    transform_in_place(direction::inverse, data, 1);
    work.launch({"chirp_out", _1D(out.size())}, chirp_and_trim<T>, out, data, chirp, padded_bits);
}

template void fft_by_chirp(job&, direction, const any_view&, const buffer<std::complex<float>>&, std::size_t, float);
template void fft_by_chirp(job&, direction, const any_view&, const buffer<std::complex<double>>&, std::size_t, double);

}  // namespace quoth::detail::algorithms
