// Products of 16-bit reals, or of doubles, on matrix units. Each factor is first packed in the order in which the lanes
// want it, so a subgroup reads its share of both straight into registers, a step or two ahead, and waits for no other.
// The order within the inner dimension does not matter, and that of the columns is chosen to give each lane eight
// neighbouring results.
//
// Scratch: a padded copy of each factor, and partial results as in `with_stretches`.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// The layouts are those of PTX's `mma.m16n8k8`, in words: a double, or two 16-bit reals. A panel is 16 rows of the
/// left factor, or columns of the right, by 8 words, of which each lane holds four. Lanes come in quads that share a
/// row.
constexpr int warp_lanes = 32, panel_side = 16, panel_words = 4, strip_panels_down = 4, results_in_run = 8;
constexpr int warps_down = 2, warps_across = 4;

struct packing {
    ir::type_ref element;

    [[nodiscard]] bool of_doubles() const { return !element->is_small_real(); }
    [[nodiscard]] ir::type_ref word() const { return of_doubles() ? element : ir::uint_type(); }
    [[nodiscard]] ir::type_ref sum() const { return of_doubles() ? element : type_of<float>(); }
    [[nodiscard]] int per_word() const { return of_doubles() ? 1 : 2; }
    /// A lane loads 16 bytes at once.
    [[nodiscard]] int unit_words() const { return of_doubles() ? 2 : 4; }
    [[nodiscard]] ir::type_ref unit() const { return ir::vector_type(word(), static_cast<std::size_t>(unit_words())); }
    [[nodiscard]] int units_in_panel() const { return panel_words / unit_words(); }
    /// Of the inner dimension.
    [[nodiscard]] int step() const { return 8 * per_word(); }
    /// In a subgroup's strip of a factor. Its sums then take half of its registers.
    [[nodiscard]] int panels(bool is_left) const { return is_left || !of_doubles() ? strip_panels_down : 2; }
    /// The steps that are in registers at once.
    [[nodiscard]] int stages() const { return of_doubles() ? 2 : 3; }
};

/// Of a strip, for column `c` of its `matrix`-th 8.
val<int> column_of(const val<int>& matrix, const val<int>& c) {
    return (matrix >> 2) * 32 + (c >> 1) * results_in_run + (matrix & 3) * 2 + (c & 1);
}

/// The range is (strips of all matrices, steps times lanes).
void pack_strips(const _2D& r, packing form, bool is_left, const factor_reader& in, const position& strips,
                 const position& steps, const any_array& out) {
    const position strip = r.global_id<std::int64_t>(0), step = r.global_id<std::int64_t>(1) >> 5;
    const position batch = quotient(strip, strips, true),
                   first = (strip - batch * strips) * (form.panels(is_left) * panel_side);
    const val<int> lane = r.global_id<std::int64_t>(1) & (warp_lanes - 1), quad = lane >> 2;
    const int units = form.panels(is_left) * form.units_in_panel();
    const any_private_array held(form.unit(), units);
    const auto pack = [&](bool may_pass_end) {
        const auto word_of = [&](int index) {
            const int panel = index / panel_words, own = index % panel_words;
            const position outer = min(
                first + (is_left ? panel * panel_side + (own & 1) * 8 + quad : column_of(2 * panel + own / 2, quad)),
                in.outer_size - 1);
            const position inner =
                step * form.step() + (2 * (lane & 3) + (is_left ? own / 2 : own & 1)) * form.per_word();
            const auto element = [&](int k) {
                const auto read = [&] { return in.at(batch, outer, inner + k); };
                return may_pass_end ? cond(inner + k < in.inner_size, read, [&] { return zero_of(in.type()); })
                                    : read();
            };
            const auto bits = [&](int k) { return cast(bit_cast(element(k), type_of<std::uint16_t>()), form.word()); };
            return form.of_doubles() ? element(0) : bits(0) | bits(1) << 16;
        };
        for (int unit = 0; unit < units; ++unit)
            held[unit] = composed(form.unit(), [&](int k) { return word_of(unit * form.unit_words() + k); });
    };
    if_((step + 1) * form.step() <= in.inner_size, [&] { pack(false); }).else_([&] { pack(true); });
    for (auto unit : unrolled(units)) out[((strip * steps + step) * units + unit) * warp_lanes + lane] = held[unit];
}

/// Inside the product's kernel.
struct packed_factor {
    using parts = bundle<any_const_array, position, position, position>;
    any_const_array units;
    position outer_size, strips, strips_for_batch;
};

/// A subgroup's strip of one factor.
struct packed_strip {
    packing form;
    const any_const_array& units;
    int panels;
    position start;

    [[nodiscard]] int units_in_step() const { return panels * form.units_in_panel(); }
    [[nodiscard]] any_val unit(const position& step, const val<int>& index, const val<int>& lane) const {
        return units[start + step * (units_in_step() * warp_lanes) + lane + index * warp_lanes];
    }
    /// The `sub`-th element of a word of any lane, as a sum.
    [[nodiscard]] any_val element(const position& step, const val<int>& word, const val<int>& lane,
                                  const val<int>& sub) const {
        any_var all = unit(step, word / form.unit_words(), lane);
        const any_val own = all[word % form.unit_words()];
        if (form.of_doubles()) return own;
        return cast(bit_cast(cast(own >> 16 * sub, type_of<std::uint16_t>()), form.element), form.sum());
    }
};

void multiply_in_hardware(const packed_strip& a, const packed_strip& b, const position& steps, const val<int>& lane,
                          const any_array& sums) {
    const packing& form = a.form;
    const int stages = form.stages();
    const auto what = form.of_doubles()                 ? ir::subgroup_op::matrix_product
                      : form.element == type_of<half>() ? ir::subgroup_op::half_product
                                                        : ir::subgroup_op::bfloat16_product;
    const any_private_array of_a(form.unit(), stages, a.units_in_step()), of_b(form.unit(), stages, b.units_in_step());
    const auto fetch = [&](int stage, const position& step) {
        for (int k = 0; k < a.units_in_step(); ++k) of_a(stage, k) = a.unit(step, k, lane);
        for (int k = 0; k < b.units_in_step(); ++k) of_b(stage, k) = b.unit(step, k, lane);
    };
    const auto words = [&](const any_array& held, int stage, int first, std::size_t count) {
        return composed(ir::vector_type(form.word(), count), [&](int k) {
            return held(stage, (first + k) / form.unit_words())
                .part(static_cast<std::size_t>((first + k) % form.unit_words()));
        });
    };
    for (int stage = 0; stage + 1 < stages; ++stage) fetch(stage, stage);
    for (auto step : loop(0, steps, stages).unroll(1))
        for (int stage = 0; stage < stages; ++stage) {
            fetch((stage + stages - 1) % stages, step + (stage + stages - 1));
            for (int i = 0; i < a.panels; ++i)
                for (int j = 0; j < 2 * b.panels; ++j) {
                    const any_val left = words(of_a, stage, i * panel_words, 4), right = words(of_b, stage, j * 2, 2),
                                  sum = sums(i, j);
                    sums(i, j) = any_val(
                        sum.type(), record_subgroup(what, {left.as_operand(), right.as_operand(), sum.as_operand()},
                                                    sum.type(), {}));
                }
        }
}

/// What the matrix units do, for a device that is only planned for as if it had them.
void multiply_as_units_would(const packed_strip& a, const packed_strip& b, const position& steps, const val<int>& lane,
                             const any_array& sums) {
    const int per_word = a.form.per_word();
    for (auto i : loop(a.panels))
        for (auto j : loop(2 * b.panels)) {
            any_var sum = sums(i, j);
            for (auto own : loop(4))
                for (auto step : loop(steps))
                    for (auto inner : loop(a.form.step())) {
                        const val<int> word = inner / per_word, column = (lane & 3) * 2 + (own & 1);
                        const any_val left = a.element(step, i * panel_words + (word >> 2) * 2 + (own >> 1),
                                                       (lane & ~3) + (word & 3), inner % per_word);
                        sum[own] +=
                            left * b.element(step, j * 2 + (word >> 2), column * 4 + (word & 3), inner % per_word);
                    }
            sums(i, j) = sum;
        }
}

/// A run of results, which starts at a multiple of its length.
void store_run(const any_array& c, const position& at, callback<any_val(int)> result) {
    const ir::type_ref word = c.type()->is_small_real() ? ir::uint_type() : c.type();
    const ir::type_ref unit = ir::vector_type(word, 16 / word->size);
    const auto in_unit = static_cast<unsigned>(16 / c.type()->size);
    const auto bits = [&](int k) { return cast(bit_cast(cast(result(k), c.type()), type_of<std::uint16_t>()), word); };
    for (int first = 0; first < results_in_run; first += static_cast<int>(in_unit))
        c.as(unit)[(at + first) >> std::countr_zero(in_unit)] = composed(unit, [&](int k) {
            return c.type()->is_small_real() ? bits(2 * k) | bits(2 * k + 1) << 16 : result(first + k);
        });
}

/// The range is (stretches times batches, tiles down, tiles across). `sizes` are the batches, the steps in all, and
/// those of a stretch.
void multiply_packed(const _3D& r, packing form, bool in_hardware, bool stores_runs, const packed_factor& a,
                     const packed_factor& b, const val<long4>& sizes, const any_array& c) {
    r.require_local_size(1, 1, warps_down * warps_across * warp_lanes);
    const val<int> warp = in_hardware ? r.subgroup_id() : r.local_id(2) / warp_lanes,
                   lane = r.local_id(2) & (warp_lanes - 1);
    const position plane = r.group_id<std::int64_t>(0), stretch = quotient(plane, sizes.x, true),
                   batch = plane - stretch * sizes.x;
    const position down = r.group_id<std::int64_t>(1) * warps_down + warp / warps_across;
    const position across = r.group_id<std::int64_t>(2) * warps_across + warp % warps_across;
    if_((down < a.strips) & (across < b.strips), [&] {
        const position first = stretch * sizes.z;
        const auto strip_of = [&](const packed_factor& all, bool is_left, const position& strip) {
            const int panels = form.panels(is_left), in_step = panels * form.units_in_panel() * warp_lanes;
            return packed_strip{form, all.units, panels,
                                ((batch * all.strips_for_batch + strip) * sizes.y + first) * in_step};
        };
        const packed_strip left = strip_of(a, true, down), right = strip_of(b, false, across);
        const any_private_array sums(ir::vector_type(form.sum(), 4), left.panels, 2 * right.panels);
        (in_hardware ? multiply_in_hardware : multiply_as_units_would)(left, right, min(sizes.z, sizes.y - first), lane,
                                                                       sums);

        for (int band = 0; band < 2 * left.panels; ++band)
            for (int matrix = 0; matrix < 2 * right.panels; matrix += results_in_run / 2) {
                const position row = down * (left.panels * panel_side) + band * 8 + (lane >> 2);
                const position col = across * (right.panels * panel_side) + column_of(matrix, (lane & 3) * 2);
                const position at = (plane * a.outer_size + row) * b.outer_size + col;
                const auto result = [&](int k) {
                    return sums(band / 2, matrix + k / 2).part(static_cast<std::size_t>(band % 2 * 2 + k % 2));
                };
                if_((row < a.outer_size) & (col < b.outer_size), [&] {
                    if (stores_runs) return store_run(c, at, result);
                    for (int k = 0; k < results_in_run; ++k)
                        if_(col + k < b.outer_size, [&] { c[at + k] = result(k); });
                });
            }
    });
}

given_t<packed_factor> pack(job& work, const packing& form, bool is_left, const factor& in, std::size_t steps) {
    const std::size_t strips = divide_up(in.outer_size, form.panels(is_left) * panel_side);
    const int in_step = form.panels(is_left) * form.units_in_panel() * warp_lanes;
    // The last strip is fetched past its end.
    const std::size_t all_steps = in.batches * strips * steps + static_cast<std::size_t>(form.stages());
    const typed_buffer units = work.scratch(form.unit(), all_steps * static_cast<std::size_t>(in_step));
    const _2D items(in.batches * strips, steps * warp_lanes, 1, group_within(work.device(), 128, 0));
    work.launch({"pack_factor", items}, pack_strips, form, is_left, in.given(), wide(strips), wide(steps), units);
    return {units, wide(in.outer_size), wide(strips), wide(in.batches > 1 ? strips : 0)};
}

}  // namespace

bool can_multiply_packed(const job& work, const product& of, ir::type_ref result) {
    constexpr int group = warps_down * warps_across * warp_lanes;
    const ir::type_ref element = of.a.elements.type();
    if (element != of.b.elements.type() || group_within(work.device(), group, 0) != group) return false;
    const std::size_t shorter_side = std::min(of.a.outer_size, of.b.outer_size);
    // Packing doubles pays only if each is then used often.
    if (element == type_of<double>())
        return result == element && shorter_side > 128 && work.strategy().multiplies_doubles_by_subgroups;
    return element->is_small_real() && (result->is_small_real() || result == type_of<float>()) && shorter_side >= 32 &&
           work.strategy().multiplies_small_reals_by_subgroups;
}

void matmul_packed(job& work, const product& of, const typed_buffer& c) {
    const packing form{of.a.elements.type()};
    const product_sizes sizes = of.sizes();
    const int round = form.step() * form.stages();
    const std::size_t steps = divide_up(sizes.k, round) * static_cast<std::size_t>(form.stages());
    const given_t<packed_factor> a = pack(work, form, true, of.a, steps), b = pack(work, form, false, of.b, steps);
    const std::size_t down = divide_up(sizes.m, warps_down * form.panels(true) * panel_side);
    const std::size_t across = divide_up(sizes.n, warps_across * form.panels(false) * panel_side);
    const std::size_t wanted = work.device().cores / (sizes.batches * down * across);
    with_stretches(work, c, form.sum(), sizes.k, round, wanted, [&](const typed_buffer& out, const stretches& inner) {
        const _3D items(inner.count * sizes.batches, down, across * warps_down * warps_across * warp_lanes);
        const bool stores_runs = sizes.n % results_in_run == 0 && out.elements.offset % results_in_run == 0;
        work.launch({"matmul", items}, multiply_packed, form, work.device().has_tensor_cores, stores_runs, a, b,
                    long4{wide(sizes.batches), wide(steps), wide(inner.length) / form.step(), 0}, out);
    });
}

}  // namespace quoth::detail::algorithms
