#include "runtime/algorithm/launch/strategy.hpp"

#include "runtime/device/driver.hpp"

#include <algorithm>

namespace quoth::detail::algorithms {
namespace {

/// For a GPU with subgroups. Measured on an H100 and an H200. Tiles are as large as local memory allows, since each one
/// pays for a look-back, and a cap on registers lets one more group share a core and hide that wait.
constexpr gpu_tuning subgroup_tuning{
    .group = 512,                     // Few enough that four share a core.
    .groups_per_core = 4,             // 2,048 items fill one.
    .sweep_waves = 16,                // Cores differ in speed on some chips; short waves even that out.
    .elements_per_result = 60,        // Keeps a histogram's atomics on global memory out of sight.
    .sweep_bytes = 32,                // Leaves registers for four groups.
    .reduce_groups_per_core = 64,     // More waves still, since they end cheaply.
    .reduce_bytes = 64,               // Memory needs about 32 KiB in flight on each core.
    .ordered_bytes = 64,              // Lanes further apart than this touch too many cache lines at once.
    .window = 8,                      // One read then covers 256 tiles.
    .scan = {8, 124, 40},             // Six groups on a core; 31 words miss each other's banks.
    .copy_if = {8, 128},              // A lane's verdicts fill one mask of 32 bits.
    .runs = {8, 184, 64},             // Four groups on a core.
    .onesweep = {8, 144, 128},        // Two groups with full tiles beat three: the runs of writes are longer.
    .onesweep_pairs = {8, 180, 128},  // The same, with no memory kept apart for the counts.
    .radix_group = 256,               // Not measured.
    .radix_run = 7,                   // Not measured.
    .merge = {16, 92},                // Fills local memory, for the fewest passes.
    .merge_of_two = {8, 92},          // Twice as many tiles share a core, and hide each other's loads.
    .segment_sort = {8, 92},          // Likewise.
    .segment_reduce = {8, 124},       // Each tile waits for its offsets, so the fewer the better.
    .transpose_side = 64,             // Two cache lines each way.
    .transpose_group = 512,           // Eight loads in flight for each item.
    .fft_bytes = 32 << 10,            // A row of 4,096 takes one pass.
    .fft_most_bytes = 64 << 10,       // Two groups still share a core.
    .fft_registers = 80,              // Three groups on a core; fewer registers spill.
};

/// For a GPU where a subgroup is one item, which never looks back. Not measured: these fit the 32 KiB of local memory
/// that OpenCL promises, and keep an item's run within a cache line.
constexpr gpu_tuning portable_gpu_tuning{
    .group = 256,
    .groups_per_core = 8,
    .sweep_waves = 1,
    .elements_per_result = 60,
    .sweep_bytes = 64,
    .reduce_groups_per_core = 8,
    .reduce_bytes = 64,
    .ordered_bytes = 64,
    .scan = {256, 32},
    .copy_if = {256, 32},
    .runs = {256, 56},
    .radix_group = 256,
    .radix_run = 7,
    .merge = {128, 44},
    .merge_of_two = {128, 44},
    .segment_sort = {128, 44},
    .segment_reduce = {256, 44},
    .transpose_side = 32,
    .transpose_group = 256,
    .fft_bytes = 16 << 10,
    .fft_most_bytes = 32 << 10,
};

constexpr cpu_tuning any_cpu_tuning{
    .block = 8192,            // Keeps a float sum's chains short, and the cost of a group out of sight.
    .reduce_bytes = 256,      // Four of the widest vector registers hide an addition's latency.
    .blocks_per_core = 4,     // Enough to even out the cores' loads.
    .sort_bytes = 128 << 10,  // Stays in the second-level cache, and gives each bin several cache lines.
    .transpose_side = 16,     // A cache line of floats each way; larger tiles collide in the cache on round sizes.
    .fft_points = 4096,       // A vector for each part of these stays in the second-level cache.
};

}  // namespace

strategy strategy_for(const capabilities& can) {
    const bool cooperates = !can.runs_items_in_turn;
    const bool has_subgroups = cooperates && can.subgroup_size > 1;
    return {.cooperates = cooperates,
            // A single item would look back one tile at a time, which costs more than the pass that it saves.
            .looks_back = can.groups_progress && has_subgroups,
            .multiplies_by_subgroups = can.fast_matrix_units && has_subgroups,
            .multiplies_small_reals_by_subgroups = can.matrix_units && has_subgroups,
            .multiplies_doubles_by_subgroups = can.double_matrix_units && has_subgroups,
            .gpu = has_subgroups ? subgroup_tuning : portable_gpu_tuning,
            .cpu = any_cpu_tuning};
}

tiling tiling_for(const device& on, const tile_tuning& tuned, std::size_t bytes, int most_per_item, bool odd,
                  std::size_t spare_bytes) {
    const int lanes = on.subgroup_size;
    const int fits = std::clamp(tuned.bytes / static_cast<int>(bytes), 1, most_per_item);
    const int per_item = odd ? (fits - 1) | 1 : fits;
    // The subgroups' totals need a little, or much where each item is one.
    const std::size_t for_totals = lanes == 1 ? 2 * bytes + 32 : bytes / 16;
    const int group = group_within(on, tuned.subgroups * lanes,
                                   bytes * static_cast<std::size_t>(per_item) + for_totals + spare_bytes);
    return {lanes, std::max(group / lanes, 1), per_item};
}

int fitting(ir::type_ref element, int bytes, int most) {
    return std::clamp(bytes / static_cast<int>(element->size), 1, most);
}

std::size_t local_room(const device& on) { return std::min<std::size_t>(on.local_memory, 48 << 10) - 256; }

int group_within(const device& on, int wanted, std::size_t bytes_per_item) {
    const std::size_t most = std::min(local_room(on) / std::max<std::size_t>(bytes_per_item, 1), on.max_group_size);
    while (wanted > 1 && static_cast<std::size_t>(wanted) > most) wanted /= 2;
    return wanted;
}

}  // namespace quoth::detail::algorithms
