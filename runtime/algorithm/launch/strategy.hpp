// Which method each algorithm takes on a device, and how it shapes its groups.
#pragma once

#include "runtime/algorithm/tuning/tuning.hpp"

#include <quoth/ir/detail/type.hpp>
#include <quoth/runtime/device.hpp>

namespace quoth::detail {

struct capabilities;

namespace algorithms {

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
    /// The same for a pass over `n`. A few blocks take a CPU less time than the kernels that would join them.
    [[nodiscard]] int block_size(std::size_t n) const {
        const int few_blocks = 4 * cpu.block;
        return !cooperates && n <= static_cast<std::size_t>(few_blocks) ? few_blocks : block_size();
    }
};

/// `values` must outlive it.
strategy strategy_for(const capabilities& can, const tuning& values);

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
