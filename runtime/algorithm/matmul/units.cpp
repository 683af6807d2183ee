// Products of 16-bit reals, or of real or complex doubles, on matrix units. A subgroup reads its strips of both factors
// straight into registers, up to two steps ahead, and waits for no other. A factor that is read often is packed first.
//
// Scratch: a padded copy of such a factor, and partial results as in `with_stretches`.
#include "runtime/algorithm/matmul/fragments.hpp"
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

struct warp_grid {
    int down, across;
    int stages;  ///< The steps that are in registers at once.

    [[nodiscard]] int group() const { return down * across * warp_lanes; }
};

/// A subgroup's strip of one factor.
struct own_strip {
    const fragment_source& all;
    position batch, strip;

    /// Sets row `stage` of `held`.
    void fetch(const any_array& held, int stage, const position& step, const val<int>& lane) const {
        for (int k = 0; k < all.units_in_step(); ++k) held(stage, k) = all.unit(batch, strip, step, k, lane);
    }
};

/// Four sums for each plane of each 16 x 8 results.
using sum_array = any_private_array;

void multiply_in_hardware(const own_strip& a, const own_strip& b, int stages, const position& first,
                          const position& end, const val<int>& lane, const sum_array& sums) {
    const fragment_form& form = a.all.form;
    const int planes = form.planes();
    const auto what = form.of_doubles()                 ? ir::subgroup_op::matrix_product
                      : form.element == type_of<half>() ? ir::subgroup_op::half_product
                                                        : ir::subgroup_op::bfloat16_product;
    const any_private_array of_a(form.unit(), stages, a.all.units_in_step()),
        of_b(form.unit(), stages, b.all.units_in_step());
    const auto fetch = [&](int stage, const position& step) {
        a.fetch(of_a, stage, step, lane);
        b.fetch(of_b, stage, step, lane);
    };
    const auto multiply = [&](int stage, int i, int j, int plane_of_a, int plane_of_b) {
        const auto words = [&](const any_array& held, int matrix, int count, int plane) {
            return composed(ir::vector_type(form.word(), static_cast<std::size_t>(count)), [&](int k) {
                const int word = (matrix * count + k) * planes + plane;
                return held(stage, word / form.unit_words()).part(static_cast<std::size_t>(word % form.unit_words()));
            });
        };
        const int column = j * planes + (plane_of_a ^ plane_of_b);
        const any_val left = words(of_a, i, 4, plane_of_a), right = words(of_b, j, 2, plane_of_b),
                      sum = sums(i, column);
        const any_val signed_left = plane_of_a + plane_of_b == 2 ? -left : left;
        sums(i, column) = any_val(
            sum.type(),
            record_subgroup(what, {signed_left.as_operand(), right.as_operand(), sum.as_operand()}, sum.type(), {}));
    };
    for (int stage = 0; stage + 1 < stages; ++stage) fetch(stage, first + stage);
    for (auto step : loop(first, end, stages).unroll(1))
        for (int stage = 0; stage < stages; ++stage) {
            fetch((stage + stages - 1) % stages, step + (stage + stages - 1));
            for (int pair = 0; pair < planes * planes; ++pair)
                for (int i = 0; i < a.all.cut.panels; ++i)
                    for (int j = 0; j < 2 * b.all.cut.panels; ++j) multiply(stage, i, j, pair / 2, pair % 2);
        }
}

/// What the matrix units do, for a device that is only planned for as if it had them: an item fetches what the lanes
/// that it needs would hold.
void multiply_as_units_would(const own_strip& a, const own_strip& b, int, const position& first, const position& end,
                             const val<int>& lane, const sum_array& sums) {
    const fragment_form& form = a.all.form;
    const int planes = form.planes();
    const any_private_array of_a(form.unit(), 1, a.all.units_in_step()), of_b(form.unit(), 1, b.all.units_in_step());
    const auto element = [&](const any_array& held, const val<int>& index) {
        return cast(held.as(form.element)[index], form.sum());
    };
    const any_array parts = sums.as(sums.type()->element);
    const int panels = a.all.cut.panels, matrices = 2 * b.all.cut.panels;
    for (auto step : loop(first, end))
        for (auto other : loop(8).unroll(1)) {
            const val<int> in_quad = other >> 1, column = other & 1;
            a.fetch(of_a, 0, step, (lane & ~3) + in_quad);
            b.fetch(of_b, 0, step, ((lane & 3) * 2 + column) * 4 + in_quad);
            for (auto result : loop(panels * matrices * 2).unroll(1))
                for (auto term : loop(2 * form.per_word()).unroll(1)) {
                    const val<int> i = result / 2 / matrices, j = result / 2 % matrices, band = result & 1,
                                   word = term / form.per_word();
                    const any_val product =
                        element(of_a, (i * 4 + word * 2 + band) * form.per_word() + term % form.per_word()) *
                        element(of_b, j * 2 * form.per_word() + term);
                    for (int plane = 0; plane < planes; ++plane)
                        parts[((i * matrices + j) * planes + plane) * 4 + band * 2 + column] +=
                            planes == 1 ? product : product.part(static_cast<std::size_t>(plane));
                }
        }
}

/// A run of results, which starts at a multiple of its length.
void store_run(const any_array& c, const position& at, int length, callback<any_val(int)> result) {
    const ir::type_ref type = c.type();
    const ir::type_ref word = type->is_small_real() ? ir::uint_type() : type->is_scalar() ? type : type->part(0);
    const auto in_unit = static_cast<unsigned>(std::min(fitting(type, 16, 8), length));
    const std::size_t words = in_unit * type->size / word->size;
    const ir::type_ref unit = words == 1 ? word : ir::vector_type(word, words);
    const auto bits = [&](int k) { return cast(bit_cast(cast(result(k), type), type_of<std::uint16_t>()), word); };
    for (int first = 0; first < length; first += static_cast<int>(in_unit)) {
        const auto word_at = [&](int k) {
            if (type->is_small_real()) return bits(2 * k) | bits(2 * k + 1) << 16;
            return type->is_scalar() ? result(first + k) : result(first).part(static_cast<std::size_t>(k));
        };
        c.as(unit)[(at + first) >> std::countr_zero(in_unit)] = words == 1 ? word_at(0) : composed(unit, word_at);
    }
}

/// Groups go down a band of rows before they go across, so that those that run together share both factors in the
/// cache.
std::pair<position, position> tile_in_bands(const _3D& r) {
    constexpr int band = 16;
    const position top = r.group_id<std::int64_t>(1) & -band, height = min(r.num_groups<std::int64_t>(1) - top, band);
    const position within =
        (r.group_id<std::int64_t>(1) - top) * r.num_groups<std::int64_t>(2) + r.group_id<std::int64_t>(2);
    const position across = quotient(within, height, true);
    return {top + within - across * height, across};
}

/// The range is (stretches times batches, tiles down, tiles across). A stretch has `length` steps.
void multiply_on_units(const _3D& r, warp_grid warps, bool in_hardware, bool stores_runs, const fragment_source& a,
                       const fragment_source& b, const position& batches, const position& length, const any_array& c) {
    r.require_local_size(1, 1, warps.group());
    const fragment_form& form = a.form;
    const val<int> warp = in_hardware ? r.subgroup_id() : r.local_id(2) / warp_lanes,
                   lane = r.local_id(2) & (warp_lanes - 1);
    const position plane = r.group_id<std::int64_t>(0), stretch = quotient(plane, batches, true),
                   batch = plane - stretch * batches;
    const auto [tile_down, tile_across] = tile_in_bands(r);
    const position down = tile_down * warps.down + warp / warps.across,
                   across = tile_across * warps.across + warp % warps.across;
    const position m = a.elements.outer_size, n = b.elements.outer_size;
    const int run = b.cut.run;
    if_((down < a.strips) & (across < b.strips), [&] {
        const sum_array sums(ir::vector_type(form.of_doubles() ? form.word() : form.sum(), 4), a.cut.panels,
                             2 * b.cut.panels * form.planes());
        (in_hardware ? multiply_in_hardware : multiply_as_units_would)(
            {a, batch, down}, {b, batch, across}, warps.stages, stretch * length, min((stretch + 1) * length, a.steps),
            lane, sums);

        for (int band = 0; band < 2 * a.cut.panels; ++band)
            for (int matrix = 0; matrix < 2 * b.cut.panels; matrix += run / 2) {
                const position row = down * a.cut.width() + band * 8 + (lane >> 2),
                               col = across * b.cut.width() + b.cut.column_of(matrix, (lane & 3) * 2);
                const position at = (plane * m + row) * n + col;
                const auto result = [&](int k) {
                    const auto part = [&](int which) {
                        return sums(band / 2, (matrix + k / 2) * form.planes() + which)
                            .part(static_cast<std::size_t>(band % 2 * 2 + k % 2));
                    };
                    return form.planes() == 1 ? part(0) : composed(form.sum(), part);
                };
                if_((row < m) & (col < n), [&] {
                    if (stores_runs) return store_run(c, at, run, result);
                    for (int k = 0; k < run; ++k) if_(col + k < n, [&] { c[at + k] = result(k); });
                });
            }
    });
}

struct unit_plan {
    bool packs_a, packs_b;
    strip_form of_a, of_b;
    warp_grid warps;
    stretches inner;
};

unit_plan plan_units(const job& work, const fragment_form& form, const product_sizes& sizes) {
    // Doubles are worth packing in a large product, once each is used this often.
    constexpr std::size_t often = 640;
    const bool may_pay = sizes.batches * sizes.m * sizes.n * sizes.k >= std::size_t{1} << 33;
    unit_plan plan{!form.of_doubles() || (may_pay && sizes.n >= often),
                   !form.of_doubles() || (may_pay && sizes.m >= often)};
    // Sums may take half of the registers, unless the factors' addresses need some.
    const int most_panels = form.planes() == 1 && plan.packs_a && plan.packs_b ? 4 : 2;
    plan.of_a = {std::min(most_panels,
                          static_cast<int>(std::bit_ceil(divide_up(std::min<std::size_t>(sizes.m, 64), panel_side)))),
                 1};
    plan.of_b = {!form.of_doubles() && sizes.n > 32 ? 4 : 2, 0, !form.of_doubles() && sizes.n % 8 == 0 ? 8 : 2};
    // One strip takes all of a short side of doubles, so that the other factor is read once.
    if (const auto panels = static_cast<int>(divide_up(std::min({sizes.m, sizes.n, std::size_t{64}}), panel_side));
        form.of_doubles() && panels <= 3) {
        const bool is_left = sizes.m < sizes.n;
        (is_left ? plan.of_a : plan.of_b).panels = panels;
        if (panels == 3 && form.planes() == 2) (is_left ? plan.of_b : plan.of_a).panels = 1;
    }
    const std::size_t down = divide_up(sizes.m, plan.of_a.width()), across = divide_up(sizes.n, plan.of_b.width());
    // The subgroups of a group share what they read through the cache.
    plan.warps = {down > 1 ? 2 : 1, across > 1 ? 2 : 1, 3};
    // A side of few strips is not worth a tile that is partly idle.
    if (down % 2 == 1 && down < 8 && across >= 4 * down) plan.warps = {1, 4, 3};
    if (across % 2 == 1 && across < 8 && down >= 4 * across) plan.warps = {4, 1, 3};
    // A step of complex doubles is long enough for one subgroup to compute while another waits.
    if (form.of_doubles()) plan.warps.stages = form.planes() == 2 ? 1 : 2;
    const double products = form.of_doubles() ? 120.0 / (form.planes() * form.planes()) : 1100;
    const tile_rate rate{plan.warps.down * plan.of_a.width(), plan.warps.across * plan.of_b.width(),
                         form.step() * plan.warps.stages,
                         (most_panels * form.planes() == 4 ? 256 : 384) / plan.warps.group(), products};
    plan.inner = stretches_for(work.device(), sizes, rate, form.element->size);
    return plan;
}

}  // namespace

bool can_multiply_on_units(const job& work, const product& of, ir::type_ref result) {
    const ir::type_ref element = of.a.elements.type();
    if (element != of.b.elements.type() || group_within(work.device(), 256, 0) != 256) return false;
    if (element == type_of<double>() || element == type_of<std::complex<double>>())
        return result == element && work.strategy().multiplies_doubles_by_subgroups;
    return element->is_small_real() && (result->is_small_real() || result == type_of<float>()) &&
           work.strategy().multiplies_small_reals_by_subgroups;
}

void matmul_on_units(job& work, const product& of, const typed_buffer& c) {
    const fragment_form form{of.a.elements.type()};
    const product_sizes sizes = of.sizes();
    const unit_plan plan = plan_units(work, form, sizes);
    const warp_grid& warps = plan.warps;
    const std::size_t steps = divide_up(sizes.k, form.step() * warps.stages) * static_cast<std::size_t>(warps.stages);
    const given_t<fragment_source> a = fragments_of(work, of.a, plan.of_a, plan.packs_a, steps, warps.stages);
    const given_t<fragment_source> b = fragments_of(work, of.b, plan.of_b, plan.packs_b, steps, warps.stages);
    const _3D items(plan.inner.count * sizes.batches, divide_up(sizes.m, warps.down * plan.of_a.width()),
                    divide_up(sizes.n, warps.across * plan.of_b.width()) * static_cast<std::size_t>(warps.group()));
    with_stretches(work, c, form.sum(), plan.inner, [&](const typed_buffer& out) {
        const auto run = static_cast<std::size_t>(plan.of_b.run);
        const bool stores_runs = sizes.n % run == 0 && out.elements.offset % run == 0;
        work.launch({"matmul", items}, multiply_on_units, warps, work.device().has_tensor_cores, stores_runs, a, b,
                    wide(sizes.batches), wide(plan.inner.length) / form.step(), out);
    });
}

}  // namespace quoth::detail::algorithms
