// Cuts a transform into passes, each as long as a group can hold.
#include "runtime/algorithm/fft/in_lanes.hpp"
#include "runtime/algorithm/fft/in_registers.hpp"
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/transform.hpp"

namespace quoth::detail::algorithms {
namespace {

/// The radix of a first pass by a chirp: 1 if none is needed, and 0 if none fits.
std::size_t chirp_radix(const job& work, ir::type_ref complex, const fft_axis& axis, std::size_t kept) {
    const std::size_t rough = rough_part(axis.length);
    if (rough == 1) return 1;
    const chirp_fit whole = fit_of_chirp_pass(work, complex, axis.length, kept, axis.inner == 1);
    if (whole == chirp_fit::good) return axis.length;
    const chirp_fit part = fit_of_chirp_pass(work, complex, rough, 0, false);
    return part > whole ? rough : whole == chirp_fit::none ? 0 : axis.length;
}

std::vector<std::size_t> pass_radices(const job& work, ir::type_ref complex, const fft_axis& axis,
                                      std::size_t transforms, std::size_t by_chirp) {
    if (by_chirp == axis.length) return {by_chirp};
    if (by_chirp == 1 && axis.inner == 1 && rows_fit_in_lanes(work, complex, axis.length, transforms))
        return {axis.length};
    const auto fits = [&](std::size_t radix) {
        if (work.strategy().cooperates)
            return fft_tile_for(work, complex, radix, radix == axis.length * axis.inner).has_value();
        return fits_in_lanes(work, complex, radix);
    };
    for (std::size_t passes = 1; passes <= 64; ++passes) {
        std::vector<std::size_t> radices = even_factors(axis.length / by_chirp, passes);
        if (!std::ranges::all_of(radices, fits)) continue;
        if (by_chirp > 1) radices.insert(radices.begin(), by_chirp);
        return radices;
    }
    fail(failure::device, "fft: the device's groups are too small for a transform", work.where(),
         "Use another device.");
}

}  // namespace

fft_axis axis_within(const shape& extents, std::size_t axis) {
    std::size_t inner = 1;
    for (std::size_t d = axis + 1; d < static_cast<std::size_t>(extents.rank); ++d) inner *= extents.extents.at(d);
    return {extents.extents.at(axis), inner};
}

void fft_in_passes(job& work, const any_view& in, const typed_buffer& out, const fft_axis& axis,
                   const fft_extras& extras) {
    const std::size_t by_chirp = chirp_radix(work, out.type, axis, extras.kept);
    const std::vector<std::size_t> radices = pass_radices(work, out.type, axis, in.size() / axis.length, by_chirp);
    std::optional<typed_buffer> current, spare;
    std::size_t span = 1;
    for (std::size_t pass = 0; pass < radices.size(); span *= radices[pass++]) {
        const std::size_t left = radices.size() - pass, radix = radices[pass];
        const bool first = pass == 0, last = left == 1;
        // The last pass writes just where it reads, so it can work in place. The first may be reading `out`.
        const bool into_out = last || (left == 2 && !first && extras.kept == 0);
        if (!into_out && !spare) spare = work.scratch(out.type, in.size());
        const typed_buffer target = into_out ? out : *spare;
        const any_view source = current ? view_of(*current) : in;
        const pass_arguments arguments(source, target, axis, radix, span,
                                       {first && extras.conjugates_input, last && extras.conjugates_output,
                                        last ? extras.factor : 1, last ? extras.kept : 0});
        if (first && by_chirp > 1)
            launch_chirp_pass(work, radix, last ? extras.kept : 0, source, arguments);
        else if (work.strategy().cooperates)
            launch_pass_in_registers(work, fft_tile_for(work, out.type, radix, arguments.form.reads_rows).value(),
                                     arguments);
        else
            launch_pass_in_lanes(work, static_cast<int>(radix), source, arguments);
        spare = std::exchange(current, target);
    }
}

void fft_along(job& work, direction way, const any_view& in, const typed_buffer& out, const fft_axis& axis) {
    if (axis.length == 1) return copy_elements(work, in, out);
    const bool inverts = way == direction::inverse;
    const std::size_t kept = out.size() < in.size() ? out.size() / (in.size() / axis.length) : 0;
    const fft_extras extras{inverts, inverts, inverts ? 1 / static_cast<double>(axis.length) : 1, kept};
    (chirp_radix(work, out.type, axis, kept) != 0 ? fft_in_passes : fft_by_long_chirp)(work, in, out, axis, extras);
}

}  // namespace quoth::detail::algorithms
