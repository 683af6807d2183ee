// A transform of any length is a convolution with a chirp (Bluestein, 1968), done by transforms of a smooth length that
// is at least twice as long. Where a GPU's group or a CPU's item can hold that, one kernel does it all.
#include "runtime/algorithm/fft/in_lanes.hpp"
#include "runtime/algorithm/fft/in_registers.hpp"
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/transform.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

any_val chirp_at(const element_index& i, ir::type_ref complex, const position& n, const val<int>& sign) {
    // The angle is reduced exactly, to within half a turn of 0, before it is rounded.
    const val<std::uint64_t> j = i.flat, square = j * j % cast<std::uint64_t>(2 * n);
    const position reduced = cast<std::int64_t>(square) - cond(square > n, 2 * n, 0);
    return root_of_unity(cast(sign * reduced, complex->part(0)) / cast(n, complex->part(0))).as(complex);
}

/// The chirp's conjugate, each way round from 0.
any_val filter_at(const element_index& i, const any_const_array& chirp, const position& padded) {
    const position j = min(i.flat, padded - i.flat);
    return cond(
        j < chirp.size(), [&] { return point::of(chirp[j]).conjugate().as(chirp.type()); },
        [&] { return zero_of(chirp.type()); });
}

/// Of transforms that lie side by side.
struct side_by_side {
    using parts = bundle<bool, bool, position>;
    bool are_several, is_narrow;
    position inner;

    [[nodiscard]] position place(const position& within) const {
        return are_several ? quotient(within, inner, is_narrow) : within;
    }
};

// The indices of these are (outer, within).

any_val chirped_at(const element_index& i, const reader& in, const any_const_array& chirp, const side_by_side& axis) {
    const position j = axis.place(i.along[1]);
    const auto chirped = [&] {
        return in.at({i.along[0] * chirp.size() * axis.inner + i.along[1], i.along}) * chirp[j];
    };
    return cond(j < chirp.size(), chirped, [&] { return zero_of(chirp.type()); });
}

any_val multiplied_at(const element_index& i, const any_const_array& data, const position& pitch,
                      const any_const_array& by, const side_by_side& axis) {
    return data[i.along[0] * pitch + i.along[1]] * by[axis.place(i.along[1])];
}

/// `pass` is the only one of transforms of the chirp's length.
void convolve_columns(const _1D& r, fft_tile cut, const fft_pass& pass, const any_const_array& chirp,
                      const any_const_array& filter) {
    group_transform own(r, cut, chirp.type(), pass.form);
    const fft_spots inputs = own.inputs(), outputs = own.outputs();
    const val<int> length = chirp.size();
    const fft_pass::column place = pass.column_at(group_of(r) * cut.columns + inputs[0].column, length);
    points x, filtered;
    for (const fft_spot& each : inputs) {
        const auto chirped = [&] {
            return (pass.load(place, each.place) * point::of(chirp[each.place])).as(chirp.type());
        };
        x.push_back(point::of(cond(each.place < length, chirped, [&] { return zero_of(chirp.type()); })));
    }
    const points spectrum = own.run(x);
    for (std::size_t i = 0; i < spectrum.size(); ++i)
        filtered.push_back((spectrum[i] * point::of(filter[outputs[i].place])).conjugate());
    const points y = own.run(own.last_radix() == own.first_radix() ? filtered : own.trade(outputs, filtered, inputs));
    for (std::size_t i = 0; i < y.size(); ++i)
        if_(place.exists & outputs[i].is_own & (outputs[i].place < length),
            [&] { pass.store(place, outputs[i].place, y[i].conjugate() * point::of(chirp[outputs[i].place])); });
}

void convolve_in_lanes(const _1D& r, int padded, const lane_pass& pass, const any_const_array& chirp,
                       const any_const_array& filter) {
    const lane_transform own(chirp.type(), padded, 2);
    const val<int> length = chirp.size();
    for (auto first : pass.firsts(r, own.line())) {
        const lane_columns columns(pass, first, length, own.line());
        columns.load([&](const position& place, const point& z) { own.put(place, z * point::of(chirp[place])); });
        for (auto place : loop(length, padded)) own.put(place, {zero_of(own.line()), zero_of(own.line())});
        for (auto copy : loop(2).unroll(1)) {
            own.run({}, copy);
            for (auto place : loop(cond(copy == 0, padded, 0)).unroll(1))
                own.put(place, (own.get(place) * point::of(filter[place])).conjugate(), 1);
        }
        columns.store(length,
                      [&](const position& place) { return own.get(place, 1).conjugate() * point::of(chirp[place]); });
    }
}

/// A power of two, or three or five times one. More lengths would each need their kernels.
std::size_t padded_length(std::size_t least) {
    const std::size_t eighth = std::bit_ceil(least) / 8;
    return eighth * (5 * eighth >= least ? 5 : 6 * eighth >= least ? 6 : 8);
}

}  // namespace

void fft_by_chirp(job& work, const any_view& in, const typed_buffer& out, const fft_axis& axis,
                  const fft_extras& extras) {
    const ir::type_ref complex = out.type;
    const std::size_t padded = padded_length(2 * axis.length - 1), outer = in.size() / (axis.length * axis.inner);
    const typed_buffer chirp = work.scratch(complex, axis.length), filter = work.scratch(complex, padded);
    copy_elements(
        work, computed(complex, chirp.shape(), chirp_at, complex, wide(axis.length), extras.conjugates_input ? -1 : 1),
        chirp);
    fft_in_passes(work, computed(complex, filter.shape(), filter_at, chirp, wide(padded)), filter, {padded, 1},
                  {false, false, extras.factor / static_cast<double>(padded)});

    const fft_extras plain{false, false, 1};
    const pass_arguments whole(in, out, axis, axis.length, 1, {false, false, 1, extras.kept});
    if (fits_in_lanes(work, complex, padded, 2)) {
        const auto [range, shared] = share_among_cores(work, in, whole);
        return work.launch({"fft_by_chirp", range}, convolve_in_lanes, static_cast<int>(padded), shared, chirp, filter);
    }
    if (const auto cut = fft_tile_for(work, complex, padded, axis.inner == 1); work.strategy().cooperates && cut)
        return cut->launch(work, "fft_by_chirp", whole.columns, convolve_columns, whole.given, chirp, filter);
    const shape longer{2, {outer, padded * axis.inner}};
    const given_t<side_by_side> layout{axis.inner > 1, longer.extents[1] <= UINT32_MAX, wide(axis.inner)};
    const typed_buffer data = work.scratch(complex, longer.size());
    const std::int64_t pitch = wide(longer.extents[1]);
    fft_in_passes(
        work, computed(complex, longer, chirped_at, walked_view(in, {outer, axis.length * axis.inner}), chirp, layout),
        data, {padded, axis.inner}, plain);
    fft_in_passes(work, computed(complex, longer, multiplied_at, data, pitch, filter, layout), data,
                  {padded, axis.inner}, {true, true, 1});
    copy_elements(work, computed(complex, {2, {outer, out.size() / outer}}, multiplied_at, data, pitch, chirp, layout),
                  out);
}

}  // namespace quoth::detail::algorithms
