#include "runtime/algorithm/matmul/fragments.hpp"

#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

any_val gather_unit(const fragment_source& from, const position& batch, const position& strip, const position& step,
                    int index, const val<int>& lane, bool may_pass_end) {
    const fragment_form& form = from.form;
    const factor_reader& in = from.elements;
    const auto element = [&](int word, int within) {
        const int panel = word / 4, own = word % 4;
        const val<int> line = from.cut.is_left != 0 ? panel * panel_side + (own & 1) * 8 + (lane >> 2)
                                                    : from.cut.column_of(2 * panel + own / 2, lane >> 2);
        const position inner = step * form.step() +
                               (2 * (lane & 3) + (from.cut.is_left != 0 ? own / 2 : own & 1)) * form.per_word() +
                               within;
        const auto read = [&] { return in.at(batch, min(strip * from.cut.width() + line, in.outer_size - 1), inner); };
        return may_pass_end ? cond(inner < in.inner_size, read, [&] { return zero_of(in.type()); }) : read();
    };
    if (form.planes() == 2)
        return composed(form.unit(), [z = element(index, 0)](int k) { return z.part(static_cast<std::size_t>(k)); });
    const auto bits = [&](int word, int within) {
        return cast(bit_cast(element(word, within), type_of<std::uint16_t>()), form.word());
    };
    return composed(form.unit(), [&](int k) {
        const int word = index * form.unit_words() + k;
        return form.of_doubles() ? element(word, 0) : bits(word, 0) | bits(word, 1) << 16;
    });
}

/// The range is (strips of all matrices, steps times lanes).
void pack_strips(const _2D& r, const fragment_source& from, const any_array& out) {
    const position of_all = r.global_id<std::int64_t>(0), step = r.global_id<std::int64_t>(1) >> 5;
    const position batch = quotient(of_all, from.strips, true), strip = of_all - batch * from.strips;
    const val<int> lane = r.global_id<std::int64_t>(1) & (warp_lanes - 1);
    const int units = from.units_in_step();
    const any_private_array held(out.type(), units);
    const auto gather = [&](bool may_pass_end) {
        for (int unit = 0; unit < units; ++unit)
            held[unit] = gather_unit(from, batch, strip, step, unit, lane, may_pass_end);
    };
    if_((step + 1) * from.form.step() <= from.elements.inner_size, [&] { gather(false); }).else_([&] { gather(true); });
    for (auto unit : unrolled(units))
        out[((of_all * from.steps + step) * units + unit) * warp_lanes + lane] = held[unit];
}

}  // namespace

val<int> strip_form::column_of(const val<int>& matrix, const val<int>& c) const {
    if (run == 2) return matrix * 8 + c;
    return (matrix >> 2) * 32 + (c >> 1) * run + (matrix & 3) * 2 + (c & 1);
}

any_val fragment_source::unit(const position& batch, const position& strip, const position& step, int index,
                              const val<int>& lane) const {
    if (!packed) return gather_unit(*this, batch, strip, step, index, lane, true);
    return (*packed)[((batch * strips_for_batch + strip) * steps + step) * (units_in_step() * warp_lanes) + lane +
                     index * warp_lanes];
}

given_t<fragment_source> fragments_of(job& work, const factor& in, strip_form cut, bool is_packed, std::size_t steps,
                                      int steps_ahead) {
    const fragment_form form{in.elements.type()};
    const std::size_t strips = divide_up(in.outer_size, cut.width());
    const auto source = [&](const std::optional<typed_buffer>& packed) {
        return given_t<fragment_source>{
            form, cut, in.given(), packed, wide(strips), wide(in.batches > 1 ? strips : 0), wide(steps)};
    };
    if (!is_packed) return source(std::nullopt);
    const std::size_t all_steps = in.batches * strips * steps + static_cast<std::size_t>(steps_ahead);
    const typed_buffer units = work.scratch(
        form.unit(), all_steps * static_cast<std::size_t>(cut.panels * form.units_in_panel() * warp_lanes));
    const _2D items(in.batches * strips, steps * warp_lanes, 1, group_within(work.device(), 128, 0));
    work.launch({"pack_factor", items}, pack_strips, source(std::nullopt), units);
    return source(units);
}

}  // namespace quoth::detail::algorithms
