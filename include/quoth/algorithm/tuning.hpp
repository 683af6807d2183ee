// The values that the algorithms are tuned by: one table for each kind of device. Sizes in bytes scale with the
// element.
#pragma once

#include <quoth/runtime/sequence.hpp>

#include <algorithm>
#include <bit>

namespace quoth::detail {

/// The shape of a group's share of the input.
struct tile_tuning {
    int subgroups;      ///< In a group.
    int bytes;          ///< That each item holds.
    int registers = 0;  ///< The most that an item may have, if the compiler's own choice is too many.
};

struct gpu_tuning {
    int group;                   ///< Items in a group, unless a row below says otherwise.
    int groups_per_core;         ///< For a kernel whose groups stride over the input.
    std::size_t sweep_waves;     ///< How many times that many groups a long input may get.
    int elements_per_result;     ///< That a group of a later wave must have for each value that it leaves.
    int sweep_bytes;             ///< That an item of such a kernel has in flight.
    int reduce_groups_per_core;  ///< The most groups for a reduction, each of which leaves one value.
    int reduce_bytes;            ///< That an item of one has in flight.
    int ordered_bytes;           ///< That an item reads in a row, where the operator does not commute.
    int window;                  ///< How many blocks of tiles a look-back reads at once.
    tile_tuning scan;
    tile_tuning copy_if;
    tile_tuning runs;  ///< For `reduce_by_key`, in bytes of keys and values.
    tile_tuning radix, radix_pairs;
    tile_tuning merge;
    int transpose_side, transpose_group;
    int fft_bytes;      ///< Of points that a group holds.
    int fft_registers;  ///< For floats, as in `tile_tuning`.
};

struct cpu_tuning {
    int block;            ///< Elements that one item takes.
    int reduce_bytes;     ///< Of independent accumulators.
    int blocks_per_core;  ///< Where each block has a table of its own.
    int sort_bytes;       ///< That a radix sort puts in order before it writes them.
    int transpose_side;
    int fft_points;  ///< In the longest pass.
};

/// Measured on an H100 and an H200. Tiles are as large as local memory allows, since each one pays for a look-back, and
/// a cap on registers lets one more group share a multiprocessor and hide that wait.
inline constexpr gpu_tuning nvidia_tuning{
    .group = 512,                  // Few enough that four share a multiprocessor.
    .groups_per_core = 4,          // 2,048 items fill one.
    .sweep_waves = 16,             // Multiprocessors differ in speed on some chips; short waves even that out.
    .elements_per_result = 60,     // Keeps a histogram's atomics on global memory out of sight.
    .sweep_bytes = 32,             // Leaves registers for four groups.
    .reduce_groups_per_core = 64,  // More waves still, since they end cheaply.
    .reduce_bytes = 64,            // Memory needs about 32 KiB in flight on each multiprocessor.
    .ordered_bytes = 64,           // Lanes further apart than this touch too many cache lines at once.
    .window = 8,                   // One read then covers 256 tiles.
    .scan = {8, 124, 40},          // Six groups on a multiprocessor; 31 words miss each other's banks.
    .copy_if = {8, 128},           // A lane's verdicts fill one mask of 32 bits.
    .runs = {8, 184, 64},          // Four groups on a multiprocessor.
    .radix = {8, 144, 128},        // Two groups with full tiles beat three: the runs of writes are longer.
    .radix_pairs = {8, 180, 128},  // The same, with no memory kept apart for the counts.
    .merge = {16, 92},             // Fills local memory, for the fewest passes.
    .transpose_side = 64,          // Two cache lines each way.
    .transpose_group = 512,        // Eight loads in flight for each item.
    .fft_bytes = 32 << 10,         // A row of 4,096 takes one pass.
    .fft_registers = 80,           // Three groups on a multiprocessor; fewer registers spill.
};

/// For any other GPU, where a subgroup is one item. Not measured: these fit the 32 KiB of local memory that OpenCL
/// promises, and keep an item's run within a cache line.
inline constexpr gpu_tuning portable_gpu_tuning{
    .group = 256,
    .groups_per_core = 8,
    .sweep_waves = 1,
    .elements_per_result = 60,
    .sweep_bytes = 64,
    .reduce_groups_per_core = 8,
    .reduce_bytes = 64,
    .ordered_bytes = 64,
    .window = 1,
    .scan = {256, 32},
    .copy_if = {256, 32},
    .runs = {256, 56},
    .radix = {256, 28},
    .radix_pairs = {256, 28},
    .merge = {128, 44},
    .transpose_side = 32,
    .transpose_group = 256,
    .fft_bytes = 16 << 10,
    .fft_registers = 0,
};

inline constexpr cpu_tuning any_cpu_tuning{
    .block = 8192,            // Keeps a float sum's chains short, and the cost of a group out of sight.
    .reduce_bytes = 256,      // Four of the widest vector registers hide an addition's latency.
    .blocks_per_core = 4,     // Enough to even out the cores' loads.
    .sort_bytes = 128 << 10,  // Stays in the second-level cache, and gives each bin several cache lines.
    .transpose_side = 16,     // A cache line of floats each way; larger tiles collide in the cache on round sizes.
    .fft_points = 1024,       // Eight rows of these, twice over, stay in the second-level cache.
};

/// How much of an axis one item reduces, on any device. Long parts keep the partial results under 1% of the input, and
/// short ones give a small input enough items.
inline constexpr std::size_t long_axis_part = 256, short_axis_part = 32, small_axis_input = std::size_t{1} << 22;

inline const gpu_tuning& gpu_tuning_of(const sequence& work) {
    return work.kind() == device_kind::nvidia ? nvidia_tuning : portable_gpu_tuning;
}

/// How many `T`s fit `bytes`, from 1 to `most`.
template <class T>
constexpr int fitting(int bytes, int most) {
    return std::clamp(bytes / static_cast<int>(sizeof(T)), 1, most);
}

/// The local memory that a kernel may count on for its tile, with a little left for its bookkeeping.
inline std::size_t local_room(const device& on) { return std::min<std::size_t>(on.local_memory, 48 << 10) - 256; }

/// `wanted`, halved until the device allows the group and it can keep `bytes_per_item` in local memory.
inline int group_within(const device& on, int wanted, std::size_t bytes_per_item) {
    const std::size_t most = std::min(local_room(on) / std::max<std::size_t>(bytes_per_item, 1), on.max_group_size);
    while (wanted > 1 && static_cast<std::size_t>(wanted) > most) wanted /= 2;
    return wanted;
}

constexpr std::size_t divide_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }
constexpr std::size_t divide_up(std::size_t count, int by) { return divide_up(count, static_cast<std::size_t>(by)); }

/// How a group of whole subgroups cuts its tile: each subgroup takes a contiguous share.
struct tiling {
    int lanes;
    int subgroups;
    int per_item;
    int registers = 0;

    [[nodiscard]] int group() const { return lanes * subgroups; }
    [[nodiscard]] int share() const { return lanes * per_item; }
    [[nodiscard]] int tile() const { return group() * per_item; }
};

/// The tuned shape for elements of `bytes`, cut down until its tile fits local memory. With an `odd` number for each
/// item, the items' runs start in different banks.
inline tiling tiling_for(const device& on, const tile_tuning& tuned, std::size_t bytes, int most_per_item, bool odd) {
    const int fits = std::clamp(tuned.bytes / static_cast<int>(bytes), 1, most_per_item), lanes = on.subgroup_size;
    const int per_item = odd ? (fits - 1) | 1 : fits;
    // The subgroups' totals need a little, or much where each item is one.
    const std::size_t room = bytes * static_cast<std::size_t>(per_item) + (lanes == 1 ? 2 * bytes + 32 : bytes / 16);
    return {lanes, std::max(group_within(on, tuned.subgroups * lanes, room) / lanes, 1), per_item,
            bytes <= 8 ? tuned.registers : 0};
}

}  // namespace quoth::detail
