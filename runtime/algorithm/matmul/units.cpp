// Products of 16-bit reals, or of real or complex doubles, on matrix units. A subgroup reads its strips of both factors
// straight into registers, up to two steps ahead, and waits for no other. Factors that are read often are packed first.
//
// Scratch: a padded copy of those, and partial results as in `with_stretches`.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/matmul/unit_sums.hpp"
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

void multiply_in_hardware(const own_strip& a, const own_strip& b, int stages, const position& first,
                          const position& end, const val<int>& lane, const unit_sums& sums) {
    const fragment_form& form = a.all.form;
    const any_private_array of_a(form.unit(), stages, a.all.units_in_step()),
        of_b(form.unit(), stages, b.all.units_in_step());
    const auto fetch = [&](int stage, const position& step) {
        a.fetch(of_a, stage, step, lane);
        b.fetch(of_b, stage, step, lane);
    };
    const auto words = [&](const any_array& held, int stage, int count) {
        return [&form, held, stage, count](int matrix, int k, int plane) {
            const int word = (matrix * count + k) * form.planes() + plane;
            return held(stage, word / form.unit_words()).part(static_cast<std::size_t>(word % form.unit_words()));
        };
    };
    for (int stage = 0; stage + 1 < stages; ++stage) fetch(stage, first + stage);
    for (auto step : loop(first, end, stages).unroll(1))
        for (int stage = 0; stage < stages; ++stage) {
            fetch((stage + stages - 1) % stages, step + (stage + stages - 1));
            sums.multiply(words(of_a, stage, 4), words(of_b, stage, 2));
        }
}

/// What the matrix units do, for a device that is only planned for as if it had them: an item fetches what the lanes
/// that it needs would hold.
void multiply_as_units_would(const own_strip& a, const own_strip& b, int, const position& first, const position& end,
                             const val<int>& lane, const unit_sums& sums) {
    const fragment_form& form = a.all.form;
    const any_private_array of_a(form.unit(), 1, a.all.units_in_step()), of_b(form.unit(), 1, b.all.units_in_step());
    const auto element = [&](const any_array& held, const val<int>& index) {
        return cast(held.as(form.element)[index], form.sum());
    };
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
                    sums.add_to(2 * i + band, j, column, product);
                }
        }
}

/// The range is (stretches times batches, tiles down, tiles across). A stretch has `length` steps.
void multiply_on_units(const _3D& r, warp_grid warps, bool in_hardware, bool stores_runs, const fragment_source& a,
                       const fragment_source& b, const position& batches, const position& length, const any_array& c) {
    r.require_local_size(1, 1, warps.group());
    const val<int> warp = in_hardware ? r.subgroup_id() : r.local_id(2) / warp_lanes,
                   lane = r.local_id(2) & (warp_lanes - 1);
    const position plane = r.group_id<std::int64_t>(0), stretch = quotient(plane, batches, true),
                   batch = plane - stretch * batches;
    const auto [tile_down, tile_across] = tile_in_bands(r);
    const position down = tile_down * warps.down + warp / warps.across,
                   across = tile_across * warps.across + warp % warps.across;
    if_((down < a.strips) & (across < b.strips), [&] {
        const unit_sums sums(a.form, a.cut, b.cut);
        (in_hardware ? multiply_in_hardware : multiply_as_units_would)(
            {a, batch, down}, {b, batch, across}, warps.stages, stretch * length, min((stretch + 1) * length, a.steps),
            lane, sums);
        sums.store(c,
                   {plane, down * a.cut.width(), across * b.cut.width(), a.elements.outer_size, b.elements.outer_size},
                   lane, stores_runs);
    });
}

/// Doubles are worth packing only if each is used very often.
bool is_packed(const fragment_form& form, const product_sizes& sizes) {
    return !form.of_doubles() || (form.planes() == 1 && std::min(sizes.m, sizes.n) >= 3328 && sizes.k >= 512);
}

struct unit_plan {
    strip_form of_a, of_b;
    warp_grid warps;
    stretches inner;
};

unit_plan plan_units(const job& work, const fragment_form& form, const product_sizes& sizes) {
    unit_plan plan{};
    // Sums may take half of the registers, unless the factors' addresses need some.
    const int most_panels = is_packed(form, sizes) ? 4 : 2;
    plan.of_a = {std::min(most_panels,
                          static_cast<int>(std::bit_ceil(divide_up(std::min<std::size_t>(sizes.m, 64), panel_side)))),
                 1};
    plan.of_b = {!form.of_doubles() && sizes.n > 32 ? 4 : 2, 0, !form.of_doubles() && sizes.n % 8 == 0 ? 8 : 2};
    if (form.of_doubles() && sizes.n <= panel_side) plan.of_b.panels = 1;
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

bool pays_to_stage(const job& work, const product& of, const unit_plan& otherwise) {
    const fragment_form form{of.a.elements.type()};
    const product_sizes sizes = of.sizes();
    // With a side of one panel, the other factor is read once, and so has nothing to share.
    if (form.of_doubles()) return std::min(sizes.m, sizes.n) > panel_side && !is_packed(form, sizes);
    // A device that is only planned for as if it had matrix units takes each way in order to test it.
    if (!work.device().has_tensor_cores) return sizes.k % 2 == 1;
    double cycles = otherwise.inner.cycles;
    for (const factor& each : {of.a, of.b})
        cycles += cycles_to_move(work.device(), 3 * form.element->size * each.elements.size());
    // Storing single results, or pairs, takes as long as moving this many bytes for each.
    const std::size_t for_result = sizes.n % 2 == 1 ? 14 : sizes.n % 8 != 0 ? 4 : 0;
    cycles += cycles_to_move(work.device(), for_result * sizes.batches * sizes.m * sizes.n) -
              cycles_to_move(work.device(), 0);
    return cycles_by_staged_units(work, sizes, form.element) < cycles;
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
    if (pays_to_stage(work, of, plan)) return matmul_by_staged_units(work, of, c);
    const warp_grid& warps = plan.warps;
    const std::size_t steps = divide_up(sizes.k, form.step() * warps.stages) * static_cast<std::size_t>(warps.stages);
    const given_t<fragment_source> a = fragments_of(work, of.a, plan.of_a, is_packed(form, sizes), steps, warps.stages);
    const given_t<fragment_source> b = fragments_of(work, of.b, plan.of_b, is_packed(form, sizes), steps, warps.stages);
    const _3D items(plan.inner.count * sizes.batches, divide_up(sizes.m, warps.down * plan.of_a.width()),
                    divide_up(sizes.n, warps.across * plan.of_b.width()) * static_cast<std::size_t>(warps.group()));
    with_stretches(work, c, form.sum(), plan.inner, [&](const typed_buffer& out) {
        const bool stores_runs = has_whole_runs(out, sizes.n, plan.of_b);
        work.launch({"matmul", items}, multiply_on_units, warps, work.device().has_tensor_cores, stores_runs, a, b,
                    wide(sizes.batches), wide(plan.inner.length) / form.step(), out);
    });
}

}  // namespace quoth::detail::algorithms
