// Steps of radix 2 go back and forth between two halves of an array, with a table of roots.
#include "runtime/algorithm/fft/pass.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// The `count` roots of unity of half a turn. Each is the product of a coarse and a fine one, which saves most sines.
template <class T>
private_array<std::complex<T>> table_of_roots(int count) {
    const int fine = std::min(count, 32);
    private_array<std::complex<T>> roots(count);
    for (auto i : loop(fine)) roots[i] = root_of_unity<T>(cast<T>(i) / static_cast<T>(count));
    for (auto coarse : loop(fine, count, fine)) {
        const val<std::complex<T>> base = root_of_unity<T>(cast<T>(coarse) / static_cast<T>(count));
        for (auto i : loop(fine)) roots[coarse + i] = base * roots[i];
    }
    return roots;
}

}  // namespace

template <class T>
void fft_in_vectors(const _1D& r, int radix_bits, const fft_pass<T>& pass) {
    using complex = std::complex<T>;
    r.require_local_size(1);
    const int radix = 1 << radix_bits, half = radix / 2;
    const private_array<vec<T, fft_lanes>> re(2 * radix), im(2 * radix);
    const private_array<complex> roots = table_of_roots<T>(half);
    const auto lane_of = [&](const array<vec<T, fft_lanes>>& part, const val<int>& point, const val<int>& lane) {
        return part.template as<T>()[point * fft_lanes + lane];
    };
    for (auto lane : loop(fft_lanes)) {
        const auto from = pass.column_at(group_of(r) * fft_lanes + lane, radix_bits);
        for (auto i : loop(radix)) {
            var<complex> z = pass.load(from, position(i) << (pass.length_bits - radix_bits));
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
            re[place] = x + turned_re;
            im[place] = y + turned_im;
            re[place + inner] = x - turned_re;
            im[place + inner] = y - turned_im;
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

template void fft_in_vectors(const _1D&, int, const fft_pass<float>&);
template void fft_in_vectors(const _1D&, int, const fft_pass<double>&);

}  // namespace quoth::detail::algorithms
