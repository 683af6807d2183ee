#include "runtime/algorithm/fft/pass.hpp"

namespace quoth::detail::algorithms {

fft_pass::column fft_pass::column_at(const position& index, const position& radix) const {
    const position at = min(index, columns - 1);
    const position outer = form.reads_rows ? at : quotient(at, read_apart, form.is_narrow);
    const position within = form.reads_rows ? position(0) : at - outer * read_apart;
    const position start = form.reads_rows ? outer * radix : outer * read_apart * radix;
    const position low =
        form.writes_rows ? position(0) : within - quotient(within, written_apart, form.is_narrow) * written_apart;
    const auto in_reals = [&](const position& x) { return cast(quotient(x, inner, form.is_narrow), real()); };
    const any_val phase = form.is_first ? zero_of(real()) : in_reals(low) / in_reals(written_apart);
    return {outer, within,         start + within, (form.is_cut ? outer * kept : start) + (within - low) * radix + low,
            phase, index < columns};
}

fft_pass::column fft_pass::row_at(const position& first, const val<int>& within, int radix) const {
    const val<int> last = min(columns - 1 - first, INT32_MAX), own = min(within, last);
    const position start = first * radix + own * radix;
    return {first + own, 0, start, form.is_cut ? (first + own) * kept : start, zero_of(real()), within <= last};
}

point fft_pass::load(const column& of, const val<int>& place) const {
    const position offset = form.reads_rows ? position(place) : place * read_apart;
    const point z = point::of(in.at({of.source + offset, {of.outer, of.within + offset}}));
    return {z.re, z.im * scales.part(0)};
}

void fft_pass::store(const column& of, const val<int>& place, const point& z) const {
    const position offset = form.writes_rows ? position(place) : place * written_apart;
    const auto write = [&] {
        out[of.target + offset] = point{z.re * scales.part(1), z.im * scales.part(2)}.as(out.type());
    };
    if (form.is_cut)
        if_(of.within + offset < kept, write);
    else
        write();
}

pass_arguments::pass_arguments(const any_view& in, const typed_buffer& out, const fft_axis& axis, std::size_t radix,
                               std::size_t span, const fft_extras& extras)
    : columns(in.size() / radix),
      form{axis.length * axis.inner == radix, span * axis.inner == 1, span == 1, extras.kept != 0,
           in.size() <= UINT32_MAX},
      in_doubles_{extras.conjugates_input ? -1.0 : 1.0, extras.factor,
                  extras.conjugates_output ? -extras.factor : extras.factor, 0},
      in_floats_{static_cast<float>(in_doubles_.x), static_cast<float>(in_doubles_.y),
                 static_cast<float>(in_doubles_.z), 0},
      given{form,
            walked_view(in, {in.size() / (axis.length * axis.inner), axis.length * axis.inner}),
            out.flat(),
            wide(columns),
            wide(axis.length / radix * axis.inner),
            wide(span * axis.inner),
            wide(axis.inner),
            wide(extras.kept * axis.inner),
            out.type->part(0) == type_of<float>() ? erase_value(in_floats_) : erase_value(in_doubles_)} {}

}  // namespace quoth::detail::algorithms
