// A real row of even length is transformed as a complex one of half the length, whose points are its pairs. Each point
// of its spectrum then comes from two of that one's. Any other signal is transformed as if it were complex.
#include "runtime/algorithm/fft/in_lanes.hpp"
#include "runtime/algorithm/fft/in_registers.hpp"
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/lines.hpp"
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

/// The spectrum's last point, from the first of that of the pairs.
any_val last_point(const point& first, ir::type_ref complex) {
    return point{first.re - first.im, zero_of(first.re.type())}.as(complex);
}

fft_spots mirrors_of(const fft_spots& spots, int half) {
    fft_spots all;
    for (const fft_spot& each : spots)
        all.push_back({each.column, cond(each.place == 0, 0, half - each.place), true,
                       each.lowest == 0 ? 0 : half - each.highest, half - each.lowest});
    return all;
}

void transform_short_real_rows(const _1D& r, const fft_tile& cut, const fft_pass& pass, group_transform& own) {
    const int half = cut.length;
    const ir::type_ref complex = pass.out.type();
    const position first = group_of(r) * cut.columns;
    // A barrier of the first trade comes before they are read.
    const any_local_array roots(complex, half);
    for (auto k : loop(r.local_id(), half, cut.group())) roots[k] = root_at(k, half, pass.real()).as(complex);
    const fft_spots flat = own.in_order();
    points x;
    for (const fft_spot& each : flat) x.push_back(pass.load(pass.row_at(first, each.column, half), each.place));
    const fft_spots outputs = own.outputs();
    const points z = own.run(own.trade(flat, x, own.inputs()));
    const val<int> rows = min(pass.columns - first, cut.columns);
    const auto pitch = static_cast<unsigned>(half + 1);
    own.share(outputs, z);
    for (auto i : loop(val<unsigned>(r.local_id()), val<unsigned>(rows * (half + 1)), cut.group()).unroll(4)) {
        const val<int> row = i / pitch, k = i % pitch, place = cond(k == half, 0, k);
        const point root = point::of(roots[place]) * cast(cond(k == half, -1, 1), pass.real());
        pass.out[first * (half + 1) + i] = untangled(own.shared_at({row, place, true}),
                                                     own.shared_at({row, cond(place == 0, 0, half - k), true}), root)
                                               .as(complex);
    }
}

/// For those of an odd length, which `pass` takes as if they were complex.
void transform_short_odd_rows(const _1D& r, fft_tile cut, const fft_pass& pass) {
    group_transform own(r, cut, pass.out.type(), pass.form);
    const position first = group_of(r) * cut.columns;
    const fft_spots flat = own.in_order();
    points x;
    for (const fft_spot& each : flat) x.push_back(pass.load(pass.row_at(first, each.column, cut.length), each.place));
    own.share(own.outputs(), own.run(own.trade(flat, x, own.inputs())));
    const auto kept = static_cast<unsigned>(cut.length / 2 + 1);
    const val<unsigned> rows = min(pass.columns - first, cut.columns);
    for (auto i : loop(val<unsigned>(r.local_id()), rows * kept, cut.group()).unroll(4))
        pass.out[first * kept + i] = own.shared_at({i / kept, i % kept, true}).as(pass.out.type());
}

/// `pass` is over rows of pairs.
void transform_real_rows(const _1D& r, fft_tile cut, const fft_pass& pass) {
    group_transform own(r, cut, pass.out.type(), pass.form);
    if (cut.rounds == 1 && cut.has_short_rows(pass.out.type())) return transform_short_real_rows(r, cut, pass, own);
    const int half = cut.length, radix = own.last_radix();
    const fft_spots inputs = own.inputs(), outputs = own.outputs();
    const fft_pass::column row = pass.column_at(group_of(r) * cut.columns + inputs[0].column, half);
    points x, roots;
    for (const fft_spot& each : inputs) x.push_back(pass.load(row, each.place));
    const points z = own.run(x), mirrors = own.trade(outputs, z, mirrors_of(outputs, half));
    const position start = row.outer * (half + 1);
    for (std::size_t i = 0; i < z.size(); ++i) {
        const int within = static_cast<int>(i) % radix;
        if (within == 0) roots.push_back(root_at(outputs[i].place, half, pass.real()));
        if_(row.exists & outputs[i].is_own, [&] {
            pass.out[start + outputs[i].place] =
                untangled(z[i], mirrors[i], roots.back().turned(within, 2 * radix)).as(pass.out.type());
        });
    }
    if_(row.exists & (outputs[0].place == 0) & outputs[0].is_own,
        [&] { pass.out[start + half] = last_point(z[0], pass.out.type()); });
}

/// The pass keeps one point more than it has.
void transform_real_lanes(const _1D& r, int half, const lane_pass& pass) {
    const lane_transform own(pass.pass.out.type(), half);
    const any_local_array roots = table_of_roots(pass.pass.out.type(), half + 1, 2 * half);
    for (auto first : pass.firsts(r, own.line())) {
        const lane_columns rows(pass, first, half, own.line());
        rows.load([&](const position& place, const point& z) { own.put(place, z); });
        own.run(rows);
        rows.store(half + 1, [&](const position& k) {
            return untangled(own.get(cond(k == half, 0, k)), own.get(cond(k == 0, 0, half - k)), point::of(roots[k]));
        });
    }
}

/// A CPU's item takes a `block` of the places of one row.
void untangle_in_lines(const _2D& r, int block, const any_const_array& of_pairs, const position& half,
                       const any_array& out) {
    r.require_local_size(1, 1);
    const ir::type_ref line = line_of(out.type()->part(0));
    const int lanes = static_cast<int>(line->count);
    const position row = r.global_id<std::int64_t>(0), first = max(r.global_id<std::int64_t>(1) * block, 1);
    const position end = min((r.global_id<std::int64_t>(1) + 1) * block, half), whole = end - (end - first) % lanes;
    const auto reversed = [&](const any_val& x) { return shuffled(x, x, [&](int k) { return lanes - 1 - k; }); };
    const any_val offsets = composed(line, [](int lane) { return any_val(lane); });
    for (auto k : loop(first, whole, lanes).unroll(1)) {
        const point own = load_points(of_pairs, row * half + k, line),
                    mirror = load_points(of_pairs, (row + 1) * half - k - (lanes - 1), line);
        const point root = root_of_unity((offsets + cast(k, line->element)) / cast(half, line->element));
        store_points(out, row * (half + 1) + k, untangled(own, {reversed(mirror.re), reversed(mirror.im)}, root));
    }
    // The last item also takes the row's first and last points.
    for (auto next : loop(whole, cond(end == half, half + 2, end)).unroll(1)) {
        const position k = cond(next > half, 0, next);
        out[row * (half + 1) + k] = spectrum_at({0, {row, k}}, of_pairs, half);
    }
}

void rfft_as_complex(job& work, const any_view& points, const typed_buffer& spectrum, const fft_axis& axis) {
    const bool is_odd_row = axis.inner == 1 && axis.length > 2 && is_smooth(axis.length);
    const auto cut =
        work.strategy().cooperates && is_odd_row ? fft_tile_for(work, spectrum.type, axis.length, true) : std::nullopt;
    if (!cut || cut->rounds != 1 || !cut->has_short_rows(spectrum.type))
        return fft_along(work, direction::forward, points, spectrum, axis);
    const pass_arguments rows(points, spectrum, axis, axis.length, 1, {false, false, 1});
    cut->launch(work, "rfft", rows.columns, transform_short_odd_rows, rows.given);
}

}  // namespace

void rfft_along(job& work, const any_view& signal, const typed_buffer& spectrum, const fft_axis& axis) {
    const ir::type_ref complex = spectrum.type;
    const std::size_t half = axis.length / 2, outer = signal.size() / (axis.length * axis.inner);
    if (!goes_by_pairs(axis)) return rfft_as_complex(work, converted(signal, complex), spectrum, axis);
    const std::optional<typed_buffer> stored = as_pairs(signal.source().stored(), complex);
    const any_view pairs =
        stored ? view_of(*stored)
               : computed(complex, {2, {outer, half}}, pair_at, walked_view(signal, {outer, axis.length}), complex);
    if (const auto cut =
            work.strategy().cooperates && is_smooth(half) ? fft_tile_for(work, complex, half, true) : std::nullopt) {
        const pass_arguments rows(pairs, spectrum, {half, 1}, half, 1, {false, false, 1});
        return cut->launch(work, "rfft", outer, transform_real_rows, rows.given);
    }
    if (is_smooth(half) && rows_fit_in_lanes(work, complex, half, outer)) {
        const pass_arguments rows(pairs, spectrum, {half, 1}, half, 1, {false, false, 1, half + 1});
        const auto [range, shared] = share_among_cores(work, pairs, rows);
        return work.launch({"rfft", range}, transform_real_lanes, static_cast<int>(half), shared);
    }
    const typed_buffer of_pairs = work.scratch(complex, pairs.size());
    fft_along(work, direction::forward, pairs, of_pairs, {half, 1});
    if (const int block = work.strategy().cpu.block; !work.strategy().cooperates)
        return work.launch({"rfft", _2D(outer, divide_up(half, block))}, untangle_in_lines, block, of_pairs, wide(half),
                           spectrum.flat());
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
