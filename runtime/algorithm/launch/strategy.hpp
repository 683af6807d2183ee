// Which method each algorithm takes on a device, and the values that it is tuned by. Sizes in bytes scale with the
// element. strategy.cpp has the values, each with its reason.
#pragma once

#include <quoth/ir/detail/type.hpp>
#include <quoth/runtime/device.hpp>

namespace quoth::detail {

struct capabilities;

namespace algorithms {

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
    tile_tuning onesweep, onesweep_pairs;
    int radix_group, radix_run;  ///< For the radix sort that does not look back: items, and keys for each.
    tile_tuning merge, merge_of_two;
    tile_tuning segment_sort, segment_reduce;
    int transpose_side, transpose_group;
    int fft_bytes;       ///< Of points that a group holds.
    int fft_most_bytes;  ///< The same where that saves a pass. They then go through local memory a part at a time.
    int fft_registers;   ///< For floats, as in `tile_tuning`.
};

struct cpu_tuning {
    int block;            ///< Elements that one item takes.
    int reduce_bytes;     ///< Of independent accumulators.
    int blocks_per_core;  ///< Where each block has a table of its own.
    int sort_bytes;       ///< That a radix sort puts in order before it writes them.
    int transpose_side;
    int fft_points;  ///< In the longest pass.
};

struct strategy {
    /// The items of a group work together on a tile, as suits a GPU. Otherwise each item takes a block by itself.
    bool cooperates;
    /// A group waits for the totals of earlier ones, which saves a pass over the data.
    bool looks_back;
    /// Floats are multiplied as `subgroup_matrices`.
    bool multiplies_by_subgroups;
    /// So are the 16-bit reals, and doubles.
    bool multiplies_small_reals_by_subgroups, multiplies_doubles_by_subgroups;
    const gpu_tuning& gpu;
    const cpu_tuning& cpu;

    /// Whether a tile has room for such elements. Larger ones take the CPU's shape, in small blocks.
    [[nodiscard]] bool uses_tiles(ir::type_ref element) const { return cooperates && element->size <= 64; }
    /// The elements that one item takes where there are no tiles.
    [[nodiscard]] int block_size() const { return cooperates ? 256 : cpu.block; }
};

strategy strategy_for(const capabilities& can);

/// How a group of whole subgroups cuts its tile: each subgroup takes a contiguous share.
struct tiling {
    int lanes;
    int subgroups;
    int per_item;

    [[nodiscard]] int group() const { return lanes * subgroups; }
    [[nodiscard]] int share() const { return lanes * per_item; }
    [[nodiscard]] int tile() const { return group() * per_item; }
};

/// The tuned shape for elements of `bytes`, cut down until its tile fits local memory. With an `odd` number for each
/// item, the items' runs start in different banks. Each item is left `spare_bytes`.
tiling tiling_for(const device& on, const tile_tuning& tuned, std::size_t bytes, int most_per_item, bool odd,
                  std::size_t spare_bytes = 0);

/// The tuned limit on registers, which only elements of up to 8 bytes fit within.
inline int registers_for(const tile_tuning& tuned, std::size_t bytes) { return bytes <= 8 ? tuned.registers : 0; }

/// How many elements fit `bytes`, from 1 to `most`.
int fitting(ir::type_ref element, int bytes, int most);

/// The local memory that a kernel may count on for its tile, with a little left for its bookkeeping.
std::size_t local_room(const device& on);

/// `wanted`, halved until the device allows the group and it can keep `bytes_per_item` in local memory.
int group_within(const device& on, int wanted, std::size_t bytes_per_item);

constexpr std::size_t divide_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }
constexpr std::size_t divide_up(std::size_t count, int by) { return divide_up(count, static_cast<std::size_t>(by)); }

}  // namespace algorithms
}  // namespace quoth::detail
