#include "runtime/algorithm/tuning/tuning.hpp"
#include "runtime/device/capabilities.hpp"

namespace quoth::detail::algorithms {
namespace {

/// For a GPU that looks back. Measured on an H100 and an H200. Tiles are as large as local memory allows, since each
/// one pays for a look-back, and a cap on registers lets one more group share a core and hide that wait.
constexpr gpu_tuning looking_back{
    .group = 512,                       // Few enough that four share a core.
    .groups_per_core = 4,               // 2,048 items fill one.
    .sweep_waves = 16,                  // Cores differ in speed on some chips; short waves even that out.
    .elements_per_result = 60,          // Keeps a histogram's atomics on global memory out of sight.
    .sweep_bytes = 32,                  // Leaves registers for four groups.
    .reduce_groups_per_core = 64,       // More waves still, since they end cheaply.
    .reduce_bytes = 64,                 // Memory needs about 32 KiB in flight on each core.
    .ordered_bytes = 64,                // Lanes further apart than this touch too many cache lines at once.
    .window = 8,                        // One read then covers 256 tiles.
    .scan = {256, 124, 40},             // Six groups on a core; 31 words miss each other's banks.
    .copy_if = {256, 128},              // A lane's verdicts fill one mask of 32 bits.
    .runs = {256, 184, 64},             // Four groups on a core.
    .onesweep = {256, 144, 128},        // Two groups with full tiles beat three: the runs of writes are longer.
    .onesweep_pairs = {256, 180, 128},  // The same, with no memory kept apart for the counts.
    .radix = {256, 92},                 // Only for `bool`s.
    .merge = {512, 92},                 // Fills local memory, for the fewest passes.
    .merge_of_two = {256, 92},          // Twice as many tiles share a core, and hide each other's loads.
    .segment_sort = {256, 92},          // Likewise.
    .segment_reduce = {256, 124},       // Each tile waits for its offsets, so the fewer the better.
    .transpose_side = 64,               // Two cache lines each way.
    .transpose_group = 512,             // Eight loads in flight for each item.
    .product_words = 64,                // Two groups on a core.
    .fft_radix = 16,                    // A row of 4,096 takes three steps.
    .fft_bytes = 32 << 10,              // A row of 4,096 takes one pass.
    .fft_most_bytes = 64 << 10,         // Two groups still share a core.
    .fft_registers = 80,                // Three groups on a core; fewer registers spill.
};

/// For one with as many registers, which takes two passes instead. Measured on an H200 under `QUOTH_WITHOUT`. With no
/// wait to pay for, smaller tiles let more groups share a core.
constexpr gpu_tuning in_two_passes = [] {
    gpu_tuning values = looking_back;
    values.scan = {256, 60};
    values.copy_if = {256, 60};
    values.runs = {256, 88};
    return values;
}();

/// For any other. Not measured: these fit the 32 KiB of local memory that OpenCL promises, and the registers of Intel's
/// and AMD's GPUs.
constexpr gpu_tuning any_gpu{
    .group = 256,
    .groups_per_core = 8,
    .sweep_waves = 1,
    .elements_per_result = 60,
    .sweep_bytes = 32,
    .reduce_groups_per_core = 64,
    .reduce_bytes = 32,
    .ordered_bytes = 32,
    .scan = {256, 28},
    .copy_if = {256, 28},
    .runs = {256, 56},
    .radix = {256, 28},
    .merge = {128, 28},
    .merge_of_two = {128, 28},
    .segment_sort = {128, 28},
    .segment_reduce = {256, 28},
    .transpose_side = 32,
    .transpose_group = 256,
    .product_words = 32,
    .fft_radix = 8,
    .fft_bytes = 16 << 10,
    .fft_most_bytes = 32 << 10,
};

constexpr cpu_tuning any_cpu{
    .block = 8192,            // Keeps a float sum's chains short, and the cost of a group out of sight.
    .reduce_bytes = 256,      // Four of the widest vector registers hide an addition's latency.
    .blocks_per_core = 4,     // Enough to even out the cores' loads.
    .sort_bytes = 128 << 10,  // Stays in the second-level cache, and gives each bin several cache lines.
    .transpose_side = 16,     // A cache line of floats each way; larger tiles collide in the cache on round sizes.
    .fft_points = 4096,       // A vector for each part of these stays in the second-level cache.
};

}  // namespace

const tuning& built_in_tuning(const capabilities& can) {
    static constexpr tuning with_look_back{looking_back, any_cpu}, with_registers{in_two_passes, any_cpu},
        modest{any_gpu, any_cpu};
    if (can.groups_progress && can.subgroup_size > 1) return with_look_back;
    return can.many_registers ? with_registers : modest;
}

}  // namespace quoth::detail::algorithms
