// A real row of even length is transformed as a complex one of half the length, whose points are its pairs. Each point
// of its spectrum then comes from two of that one's. Any other signal is transformed as if it were complex.
#include "runtime/algorithm/fft/in_registers.hpp"
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/transform.hpp"

namespace quoth::detail::algorithms {
namespace {

bool goes_by_pairs(const fft_axis& axis) { return axis.inner == 1 && axis.length % 2 == 0 && axis.length > 2; }

std::optional<typed_buffer> as_pairs(const std::optional<typed_buffer>& reals, ir::type_ref complex) {
    if (!reals || reals->elements.offset % 2 != 0) return std::nullopt;
    return typed_buffer{reals->elements.with_elements_of(complex->size, {}), complex};
}

/// Point k of one spectrum, from points k and `half - k` of the other. `root` is the k-th for the whole length, on the
/// way to the real signal's spectrum, and minus its conjugate on the way back.
point untangled(const point& own, const point& mirror, const point& root) {
    const point even = own + mirror.conjugate(), odd = (own - mirror.conjugate()) * root;
    return point{even.re + odd.im, even.im - odd.re} * real_like(own.re, 0.5);
}

point root_at(const position& k, const position& half, ir::type_ref real) {
    return root_of_unity(cast(k, real) / cast(half, real));
}

// The indices of these are (row, place).

any_val pair_at(const element_index& i, const reader& signal, ir::type_ref complex) {
    return composed(complex, [&](int k) { return signal.at({2 * i.flat + k, {i.along[0], 2 * i.along[1] + k}}); });
}

any_val spectrum_at(const element_index& i, const any_const_array& of_pairs, const position& half) {
    const position k = i.along[1], start = i.along[0] * half;
    const point own = point::of(of_pairs[start + cond(k == half, 0, k)]),
                mirror = point::of(of_pairs[start + cond(k == 0, 0, half - k)]);
    return untangled(own, mirror, root_at(k, half, own.re.type())).as(of_pairs.type());
}

/// The first and last points of a real signal's spectrum are real, whatever is given.
any_val spectrum_of_pairs_at(const element_index& i, const reader& spectrum, const position& half) {
    const position k = i.along[1];
    const auto at = [&](const position& place) {
        const point z = point::of(spectrum.at({i.along[0] * (half + 1) + place, {i.along[0], place}}));
        const any_val zero = zero_of(z.im.type());
        return point{z.re, cond(k == 0, zero, z.im)};
    };
    const point root = root_at(k, half, spectrum.type()->part(0));
    return untangled(at(k), at(half - k), {-root.re, root.im}).as(spectrum.type());
}

// The indices of these are (outer, place, inner).

any_val whole_spectrum_at(const element_index& i, const reader& half, const position& length, const position& inner) {
    const position k = min(i.along[1], length - i.along[1]);
    const point z = point::of(half[(i.along[0] * (length / 2 + 1) + k) * inner + i.along[2]]);
    const any_val negated = -z.im;
    return point{z.re, cond(k == i.along[1], z.im, negated)}.as(half.type());
}

any_val real_part_at(const element_index& i, const any_const_array& all) { return all[i.flat].first(); }

/// `pass` is over rows of pairs.
void transform_real_rows(const _1D& r, fft_tile cut, const fft_pass& pass) {
    group_transform own(r, cut, pass.out.type(), pass.form);
    const int half = cut.length, radix = own.last_radix();
    const fft_spots inputs = own.inputs(), outputs = own.outputs();
    const fft_pass::column row = pass.column_at(group_of(r) * cut.columns + inputs[0].column, half);
    points x, roots;
    fft_spots mirrored;
    for (const fft_spot& each : inputs) x.push_back(pass.load(row, each.place));
    for (const fft_spot& each : outputs)
        mirrored.push_back({each.column, cond(each.place == 0, 0, half - each.place), true});
    const points z = own.run(x), mirrors = own.trade(outputs, z, mirrored);
    const position start = row.outer * (half + 1);
    for (std::size_t i = 0; i < z.size(); ++i) {
        const int within = static_cast<int>(i) % radix;
        if (within == 0) roots.push_back(root_at(outputs[i].place, half, pass.real()));
        if_(row.exists & outputs[i].is_own, [&] {
            pass.out[start + outputs[i].place] =
                untangled(z[i], mirrors[i], roots.back().turned(within, 2 * radix)).as(pass.out.type());
        });
    }
    if_(row.exists & (outputs[0].place == 0) & outputs[0].is_own, [&] {
        pass.out[start + half] = point{z[0].re - z[0].im, zero_of(pass.real())}.as(pass.out.type());
    });
}

}  // namespace

void rfft_along(job& work, const any_view& signal, const typed_buffer& spectrum, const fft_axis& axis) {
    const ir::type_ref complex = spectrum.type;
    const std::size_t half = axis.length / 2, outer = signal.size() / (axis.length * axis.inner);
    if (!goes_by_pairs(axis)) return fft_along(work, direction::forward, converted(signal, complex), spectrum, axis);
    const std::optional<typed_buffer> stored = as_pairs(signal.source().stored(), complex);
    const any_view pairs =
        stored ? view_of(*stored)
               : computed(complex, {2, {outer, half}}, pair_at, walked_view(signal, {outer, axis.length}), complex);
    if (const auto cut =
            work.strategy().cooperates && is_smooth(half) ? fft_tile_for(work, complex, half, true) : std::nullopt) {
        const pass_arguments rows(pairs, spectrum, {half, 1}, half, 1, {false, false, 1});
        return cut->launch(work, "rfft", outer, transform_real_rows, rows.given);
    }
    const typed_buffer of_pairs = work.scratch(complex, pairs.size());
    fft_along(work, direction::forward, pairs, of_pairs, {half, 1});
    copy_elements(work, computed(complex, {2, {outer, half + 1}}, spectrum_at, of_pairs, wide(half)), spectrum);
}

void irfft_along(job& work, const any_view& spectrum, const typed_buffer& signal, const fft_axis& axis) {
    const ir::type_ref complex = spectrum.type();
    const std::size_t half = axis.length / 2, outer = signal.size() / (axis.length * axis.inner);
    if (!goes_by_pairs(axis)) {
        const typed_buffer whole = work.scratch(complex, signal.size());
        const shape extents{3, {outer, axis.length, axis.inner}};
        fft_along(work, direction::inverse,
                  computed(complex, extents, whole_spectrum_at, spectrum, wide(axis.length), wide(axis.inner)), whole,
                  axis);
        return copy_elements(work, computed(signal.type, whole.shape(), real_part_at, whole), signal);
    }
    const std::optional<typed_buffer> stored = as_pairs(signal, complex);
    const typed_buffer pairs = stored ? *stored : work.scratch(complex, outer * half);
    const any_view of_pairs = computed(complex, {2, {outer, half}}, spectrum_of_pairs_at,
                                       walked_view(spectrum, {outer, half + 1}), wide(half));
    fft_along(work, direction::inverse, of_pairs, pairs, {half, 1});
    if (!stored)
        copy_elements(work, view_of({pairs.elements.with_elements_of(signal.type->size, {}), signal.type}), signal);
}

}  // namespace quoth::detail::algorithms
