#include "runtime/launch/forms.hpp"

#include "runtime/launch/groups.hpp"

#include <bit>
#include <utility>

namespace quoth::detail {
namespace {

using codegen::surplus;
using codegen::variant;
using codegen::widening;

/// A launch with fewer items and elements than this is over before a program of its own could pay for its build.
constexpr std::size_t worth_specialising = 4096;
/// Four loads in flight for each item fill an H100's memory bus; more gain nothing.
constexpr int gpu_width = 4, gpu_group = 256;
/// So do two elements of this size or one larger, and several of those only crowd the registers and the cache.
constexpr std::size_t wide_gpu_element = 16;
/// A GPU must still have several groups for each of its cores.
constexpr std::size_t fewest_tiles_per_core = 2;
/// In a shorter row, a last tile that is only partly full wastes too much.
constexpr std::size_t fewest_tiles_in_uneven_row = 4;
/// Long enough for a CPU's vector loop to dominate, and short enough to share among its cores.
constexpr int cpu_block = 4096;
/// A shorter row is not worth a loop.
constexpr std::size_t shortest_cpu_row = 64;

// A program counts in `int` while the sum of a bound and an extent, or of an offset and an id, cannot overflow.
constexpr std::int64_t lowest_narrow_bound = INT32_MIN / 2, highest_narrow_bound = INT32_MAX / 2;
constexpr std::int64_t lowest_narrow_offset = INT32_MIN / 4, highest_narrow_offset = INT32_MAX / 4;
constexpr std::size_t largest_narrow_extent = INT32_MAX / 2;
/// Leaves room for the surplus items of a last block.
constexpr std::size_t largest_narrow_count = INT32_MAX - cpu_block;

/// What is true of at least one of a launch's arrays.
struct array_survey {
    std::size_t most_elements = 0;
    bool sliced = false;  ///< It starts at an offset into its buffer.
    bool based = false;   ///< It has a lower bound.
    bool wide = false;    ///< A bound or an extent needs 64 bits.
};

array_survey survey_arrays(const resolved_list& arguments) {
    array_survey found;
    for (const resolved& each : arguments) {
        if (each.shape == nullptr) continue;
        found.most_elements = std::max(found.most_elements, each.count);
        if (each.offset != 0) found.sliced = true;
        for (std::size_t d = 0; d < static_cast<std::size_t>(each.shape->rank); ++d) {
            const std::int64_t bound = each.shape->lbounds[d];
            if (bound != 0) found.based = true;
            if (bound < lowest_narrow_bound || bound > highest_narrow_bound) found.wide = true;
            if (each.shape->extents[d] > largest_narrow_extent) found.wide = true;
        }
    }
    return found;
}

/// Makes each group one row, and leaves the groups' own ids as they are.
void fold_groups(grid& items) {
    for (std::size_t d = 1; d < items.rank; ++d) {
        const std::size_t extent = std::exchange(items.local[d], 1);
        items.local[0] *= extent;
        items.global[0] *= extent;
        items.global[d] /= extent;
    }
}

bool has_wide_ids(const range_spec& range) {
    return std::ranges::max(range.size) > largest_narrow_extent ||
           std::ranges::min(range.offset) < lowest_narrow_offset ||
           std::ranges::max(range.offset) > highest_narrow_offset;
}

}  // namespace

form_chooser::form_chooser(const kernel_state& kernel, const codegen::analysed_kernel& analysed,
                           const build_options& options, bool follows_sizes)
    : kernel_(kernel),
      device_(kernel.provider.device),
      facts_(analysed.facts),
      required_(analysed.tree.required_group),
      rank_(analysed.tree.rank),
      checked_(options.checked || checks_everything()),
      contracts_(options.contract),
      // Widening adds a loop.
      may_widen_(options.widen && facts_.widenable() && !device_.quirks.cuts_long_loops),
      follows_sizes_(follows_sizes) {}

variant form_chooser::general() const {
    return {.surplus = facts_.cooperative ? surplus::run : surplus::skipped,
            .partial_subgroups = has_partial_subgroups(items_in(required_, rank_)),
            .folded_group = folded(required_),
            .checked = checked_,
            .contract = contracts_};
}

variant form_chooser::choose(launch_plan& plan, bool group_given, const launch_shape& preferred, std::size_t most_items,
                             const resolved_list& arguments) const {
    const range_spec& range = plan.range;
    const std::size_t items = items_in(range.size, range.rank);
    const array_survey arrays = survey_arrays(arguments);
    const std::size_t largest = std::max(items, arrays.most_elements);

    // What the launch needs to be right.
    variant form = general();
    if (range.padded) form.surplus = surplus::run;
    form.shifted = range.offset != std::array<std::int64_t, 3>{};
    form.sliced = arrays.sliced || (!follows_sizes_ && !facts_.packable);
    form.based = arrays.based;
    form.wide = arrays.wide || has_wide_ids(range) || largest > largest_narrow_count;
    form.partial_subgroups = has_partial_subgroups(items_in(range.group, range.rank));
    form.folded_group = folded(range.group);
    if (form.folded_group[0] != 0) fold_groups(plan.grid);
    if (checked_ || (follows_sizes_ && largest < worth_specialising)) return form;

    // What only makes it faster.
    form.disjoint = are_disjoint(arguments);
    if (facts_.cooperative) return form;
    if (may_widen_ && !group_given && !range.padded) {
        tiling tiles = tiling_for(range, most_items, form, arguments);
        if (preferred.width > 1) {
            tiles.group = static_cast<int>(std::min(items_in(preferred.group, rank_), std::bit_floor(most_items)));
            if (tiles.widening != widening::packed) tiles.width = preferred.width;
        }
        if ((preferred.width > 1 || pays(tiles, range.rank)) && fits_device(tiles)) {
            widen(tiles, plan, form);
            return form;
        }
    }
    if (follows_sizes_ && items_in(plan.grid.global, range.rank) == items) form.surplus = surplus::none;
    return form;
}

std::vector<launch_shape> form_chooser::shapes() const {
    std::vector<launch_shape> all;
    const auto last = static_cast<std::size_t>(rank_ - 1);
    const auto add = [&](std::size_t rows, std::size_t cols, int width) {
        if (rows * cols > device_.described.max_group_size || cols > device_.max_group_extent[0]) return;
        launch_shape& added = all.emplace_back(launch_shape{{}, width});
        std::fill_n(added.group.begin(), rank_, 1);
        added.group.at(last) = cols;
        if (rows > 1) added.group.at(last - 1) = rows;
    };
    for (const std::size_t items : {32U, 64U, 128U, 256U, 512U}) {
        add(1, items, 1);
        if (rank_ > 1 && items >= 64) add(items / 32, 32, 1);
        if (may_widen_ && !device_.is_cpu && items >= 128)
            for (const int width : {2, 4, 8}) add(1, items, width);
    }
    if (may_widen_ && device_.is_cpu)
        for (const int block : {cpu_block / 16, cpu_block / 4, cpu_block}) add(1, 1, block);
    return all;
}

bool form_chooser::has_partial_subgroups(std::size_t group_items) const {
    return facts_.uses_subgroups && group_items % static_cast<std::size_t>(device_.can.subgroup_size) != 0;
}

std::array<std::size_t, 3> form_chooser::folded(const std::array<std::size_t, 3>& group) const {
    const bool is_one_row = items_in(group, rank_) == group.at(static_cast<std::size_t>(rank_ - 1));
    if (is_one_row || !facts_.uses_subgroups || device_.can.subgroup_size == 1 || !device_.can.cuts_subgroups_by_rows)
        return {};
    std::array<std::size_t, 3> reversed{1, 1, 1};
    std::reverse_copy(group.begin(), group.begin() + rank_, reversed.begin());
    return reversed;
}

bool form_chooser::are_disjoint(const resolved_list& arguments) const {
    const std::vector<kernel_parameter>& parameters = kernel_.parameters;
    for (std::size_t a = 0; a < arguments.size(); ++a) {
        if (arguments[a].storage == nullptr) continue;
        for (std::size_t b = 0; b < a; ++b)
            if ((parameters[a].written || parameters[b].written) &&
                overlap(arguments[a], parameters[a].type.type->size, arguments[b], parameters[b].type.type->size))
                return false;
    }
    return true;
}

/// Whether `a[r]` is the same as `a[i]` for a flat id, for every array.
bool form_chooser::is_flat(const range_spec& range, const resolved_list& arguments) const {
    if (range.rank == 1 || facts_.uses_ids) return false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const shape* of = arguments[i].shape;
        if (of == nullptr || !facts_.arrays[i].by_range) continue;
        for (std::size_t d = 0; d < static_cast<std::size_t>(range.rank); ++d)
            if (of->lbounds[d] != range.offset[d] || (d != 0 && of->extents[d] != range.size[d])) return false;
    }
    return true;
}

form_chooser::tiling form_chooser::tiling_for(const range_spec& range, std::size_t most_items, const variant& form,
                                              const resolved_list& arguments) const {
    const bool flat = is_flat(range, arguments);
    const std::size_t items = items_in(range.size, range.rank);
    const std::size_t row = flat ? items : range.size.at(static_cast<std::size_t>(range.rank - 1));
    if (device_.is_cpu) return {widening::blocked, 1, cpu_block, flat, items, row};
    const auto group = static_cast<int>(std::min<std::size_t>(gpu_group, std::bit_floor(most_items)));
    const bool is_one_aligned_row = (flat || range.rank == 1) && !form.sliced && !form.shifted && !form.based;
    if (facts_.packable && form.disjoint && is_one_aligned_row)
        return {widening::packed, group, gpu_width, flat, items, row};
    return {widening::strided, group, gpu_width, flat, items, row};
}

bool form_chooser::pays(const tiling& tiles, int rank) const {
    // A program that serves all sizes is the one for large launches.
    if (!follows_sizes_ && (tiles.flat || rank == 1)) return true;
    if (device_.is_cpu) return tiles.items >= worth_specialising && tiles.row >= shortest_cpu_row;
    const bool fills_cores = tiles.items >= fewest_tiles_per_core * tiles.tile() * device_.described.cores;
    const bool fills_tiles = tiles.row % tiles.tile() == 0 || tiles.row >= fewest_tiles_in_uneven_row * tiles.tile();
    const bool has_few_bytes = facts_.widest_by_range < wide_gpu_element ||
                               (facts_.widest_by_range == wide_gpu_element && facts_.read_by_range == wide_gpu_element);
    return fills_cores && fills_tiles && has_few_bytes;
}

// Drivers count groups in 32 bits.
bool form_chooser::fits_device(const tiling& tiles) const {
    const std::size_t groups = tiles.items / tiles.row * tiles.tiles_in_row();
    return groups <= INT32_MAX;
}

void form_chooser::widen(const tiling& tiles, launch_plan& plan, variant& form) const {
    form.widening = tiles.widening;
    form.width = tiles.width;
    form.group = tiles.group;
    form.flat = tiles.flat;
    if (tiles.flat) form.shifted = false;
    const bool tiles_are_whole = tiles.row % tiles.tile() == 0;
    form.surplus = follows_sizes_ && tiles_are_whole ? surplus::none : surplus::skipped;

    const range_spec& range = plan.range;
    const auto group = static_cast<std::size_t>(tiles.group);
    plan.grid = {.rank = tiles.flat ? 1U : static_cast<cl_uint>(range.rank), .local = {group, 1, 1}};
    std::reverse_copy(range.size.begin(), range.size.begin() + range.rank, plan.grid.global.begin());
    plan.grid.global[0] = tiles.tiles_in_row() * group;
}

}  // namespace quoth::detail
