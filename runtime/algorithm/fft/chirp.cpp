// A transform of any length is a convolution with a chirp (Bluestein, 1968), done by transforms of a smooth length that
// is about twice as long. Where a GPU's group or a CPU's item can hold that, one kernel does it all.
#include "runtime/algorithm/fft/in_lanes.hpp"
#include "runtime/algorithm/fft/in_registers.hpp"
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/transform.hpp"

#include <fmt/format.h>

#include <bit>

namespace quoth::detail::algorithms {
namespace {

any_val chirp_at(const element_index& i, ir::type_ref complex, const position& n, const val<int>& sign) {
    // The angle is reduced exactly, to within half a turn of 0, before it is rounded.
    const val<std::uint64_t> j = i.flat;
    const position square = j * j % cast<std::uint64_t>(2 * n);
    const point z = root_of_unity(cast(min(square, 2 * n - square), complex->part(0)) / cast(n, complex->part(0)));
    return point{z.re, z.im * cast(cond(square > n, -sign, sign), complex->part(0))}.as(complex);
}

/// The chirp's conjugate, each way round from 0: forwards as far as the results that are `kept`.
any_val filter_at(const element_index& i, const any_const_array& chirp, const position& padded, const position& kept) {
    const position j = cond(i.flat < kept, i.flat, padded - i.flat);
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

/// `pass` is a first one, whose radix is the chirp's length. In two `turns`, the tile has half of the padded length,
/// and takes the even frequencies and then the odd ones. That works since the other half of the input is zeros.
void convolve_columns(const _1D& r, fft_tile cut, int turns, const fft_pass& pass, const any_const_array& chirp,
                      const any_const_array& filter) {
    const val<int> length = chirp.size(), zero = filter.size() - turns * cut.length;
    // The results end before this, and so does the input unless few results are kept.
    const int half = (turns * cut.length + 1) / 2;
    const auto column_of = [&](const fft_spots& spots) {
        return pass.column_at(group_of(r) * cut.columns + spots[0].column, length);
    };
    const auto filtered = [&](group_transform& forth, int turn) {
        const fft_spots inputs = forth.inputs(), outputs = forth.outputs();
        const fft_pass::column from = column_of(inputs);
        points x, y;
        for (const fft_spot& each : inputs) {
            const auto chirped = [&] {
                return (pass.load(from, each.place) * point::of(chirp[each.place])).as(chirp.type());
            };
            const val<bool> exists = pass.form.is_cut || each.lowest < half ? each.place < length : val<bool>(false);
            x.push_back(point::of(cond(exists, chirped, [&] { return zero_of(chirp.type()); })));
        }
        const points spectrum = forth.run(x, turn == 0 ? std::nullopt : std::optional(real_like(x[0].re, 0.5)));
        for (std::size_t i = 0; i < spectrum.size(); ++i)
            y.push_back((spectrum[i] * point::of(filter[outputs[i].place * turns + turn])).conjugate());
        return y;
    };
    group_transform forth(r, cut, chirp.type(), pass.form);
    const points spectrum = filtered(forth, 0);
    group_transform back = forth.reversed(zero);
    points y = back.run(spectrum);
    const fft_spots results = back.outputs();
    if (turns == 2) {
        group_transform again = back.reversed(zero);
        const points odd_spectrum = filtered(again, 1), odd = again.reversed(zero).run(odd_spectrum);
        const int radix = back.last_radix();
        points roots, both;
        for (std::size_t i = 0; i < y.size(); ++i) {
            const int within = static_cast<int>(i) % radix;
            if (within == 0)
                roots.push_back(root_of_unity(cast(results[i].place, pass.real()) / real_like(y[i].re, cut.length)));
            both.push_back(y[i] + odd[i] * roots.back().turned(within, 2 * radix));
        }
        y = std::move(both);
    }
    const fft_pass::column to = column_of(results);
    for (std::size_t i = 0; i < y.size(); ++i) {
        if (results[i].lowest >= half) continue;
        if_(to.exists & results[i].is_own & (results[i].place < length),
            [&] { pass.store(to, results[i].place, y[i].conjugate() * point::of(chirp[results[i].place])); });
    }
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
            own.run(columns, {}, copy);
            for (auto place : loop(cond(copy == 0, padded, 0)).unroll(1))
                own.put(place, (own.get(place) * point::of(filter[place])).conjugate(), 1);
        }
        columns.store(length,
                      [&](const position& place) { return own.get(place, 1).conjugate() * point::of(chirp[place]); });
    }
}

/// A power of two times a small factor. More lengths would each need their kernels, which only long ones repay.
std::size_t padded_length(const job& work, std::size_t length, std::size_t kept) {
    constexpr std::size_t long_length = 8192, in_two_steps = 384;
    const std::size_t least = length + (kept != 0 ? kept : length) - 1, unit = std::bit_ceil(least) / 32;
    // On a GPU, three steps of which one has a radix of 12 or 24 take longer than those of the next power of two.
    const std::size_t most_units = work.strategy().cooperates && least > in_two_steps ? 20 : 24;
    for (const std::size_t units : {18U, 20U, 24U, 25U, 27U, 28U, 30U})
        if (units * unit >= least && (least > long_length || units <= most_units)) return units * unit;
    return std::bit_ceil(least);
}

/// What all transforms of one length share.
struct convolution {
    std::size_t padded;
    typed_buffer chirp, filter;
};

/// It does all that `extras` ask.
convolution convolution_for(job& work, ir::type_ref complex, std::size_t length, const fft_extras& extras) {
    const std::size_t padded = padded_length(work, length, extras.kept);
    const int sign = extras.conjugates_input ? -1 : 1;
    const typed_buffer chirp = work.table(fmt::format("chirp {}", sign), complex, length, [&](const typed_buffer& out) {
        copy_elements(work, computed(complex, out.shape(), chirp_at, complex, wide(length), sign), out);
    });
    const std::string name = fmt::format("filter {} {} {} {}", sign, length, extras.kept, extras.factor);
    return {padded, chirp, work.table(name, complex, padded, [&](const typed_buffer& out) {
                const std::int64_t kept = wide(extras.kept != 0 ? extras.kept : length);
                fft_in_passes(work, computed(complex, out.shape(), filter_at, chirp, wide(padded), kept), out,
                              {padded, 1}, {false, false, extras.factor / static_cast<double>(padded)});
            })};
}

/// The tile for `convolve_columns` in two turns, unless one turn is quicker.
std::optional<fft_tile> tile_for_two_turns(const job& work, ir::type_ref complex, std::size_t radix, std::size_t kept,
                                           bool of_rows) {
    const std::optional<fft_tile> whole = fft_tile_for(work, complex, padded_length(work, radix, kept), of_rows, true);
    if (whole && (whole->rounds == 1 || !of_rows)) return std::nullopt;
    std::optional<fft_tile> halved = fft_tile_for(work, complex, padded_length(work, radix, 0) / 2, of_rows, true);
    // The first turn's results wait in registers, of which a larger group has too few.
    if (halved && halved->group() > 256) return std::nullopt;
    if (halved && halved->registers != 0)
        halved->registers = complex->size == sizeof(float2) && halved->radix <= 16 ? 128 : 0;
    return halved;
}

}  // namespace

chirp_fit fit_of_chirp_pass(const job& work, ir::type_ref complex, std::size_t radix, std::size_t kept, bool of_rows) {
    const std::size_t padded = padded_length(work, radix, kept);
    if (!work.strategy().cooperates) return fits_in_lanes(work, complex, padded, 2) ? chirp_fit::good : chirp_fit::none;
    std::optional<fft_tile> cut = tile_for_two_turns(work, complex, radix, kept, of_rows);
    if (!cut) cut = fft_tile_for(work, complex, padded, of_rows, true);
    if (!cut) return chirp_fit::none;
    return of_rows || static_cast<std::size_t>(cut->columns) * complex->size >= 16 ? chirp_fit::good
                                                                                   : chirp_fit::wasteful;
}

void launch_chirp_pass(job& work, std::size_t radix, std::size_t kept, const any_view& in, const pass_arguments& pass) {
    const bool cooperates = work.strategy().cooperates, of_rows = pass.form.reads_rows;
    const auto halved = cooperates ? tile_for_two_turns(work, in.type(), radix, kept, of_rows) : std::nullopt;
    const auto [padded, chirp, filter] = convolution_for(work, in.type(), radix, {false, false, 1, halved ? 0 : kept});
    if (cooperates)
        return (halved ? halved : fft_tile_for(work, in.type(), padded, of_rows, true))
            .value()
            .launch(work, "fft_by_chirp", pass.columns, convolve_columns, halved ? 2 : 1, pass.given, chirp, filter);
    const auto [range, shared] = share_among_cores(work, in, pass);
    work.launch({"fft_by_chirp", range}, convolve_in_lanes, static_cast<int>(padded), shared, chirp, filter);
}

void fft_by_long_chirp(job& work, const any_view& in, const typed_buffer& out, const fft_axis& axis,
                       const fft_extras& extras) {
    const ir::type_ref complex = out.type;
    const convolution with = convolution_for(work, complex, axis.length, extras);
    const std::size_t outer = in.size() / (axis.length * axis.inner);
    const shape longer{2, {outer, with.padded * axis.inner}};
    const given_t<side_by_side> layout{axis.inner > 1, longer.extents[1] <= UINT32_MAX, wide(axis.inner)};
    const typed_buffer data = work.scratch(complex, longer.size());
    const std::int64_t pitch = wide(longer.extents[1]);
    fft_in_passes(
        work,
        computed(complex, longer, chirped_at, walked_view(in, {outer, axis.length * axis.inner}), with.chirp, layout),
        data, {with.padded, axis.inner}, {false, false, 1});
    fft_in_passes(work, computed(complex, longer, multiplied_at, data, pitch, with.filter, layout), data,
                  {with.padded, axis.inner}, {true, true, 1});
    copy_elements(
        work, computed(complex, {2, {outer, out.size() / outer}}, multiplied_at, data, pitch, with.chirp, layout), out);
}

}  // namespace quoth::detail::algorithms
