// The values that the algorithms are tuned by. Sizes in bytes scale with the element. built_in.cpp has Quoth's own,
// each with its reason.
#pragma once

#include <cstddef>

namespace quoth::detail {

struct capabilities;

namespace algorithms {

/// The shape of a group's share of the input.
struct tile_tuning {
    int items;          ///< In a group.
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
    tile_tuning radix;  ///< For the radix sort that does not look back.
    tile_tuning merge, merge_of_two;
    tile_tuning segment_sort, segment_reduce;
    int transpose_side, transpose_group;
    int product_words;   ///< Of the sums that an item of a plain `matmul` keeps.
    int fft_radix;       ///< The points that an item usually holds.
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

struct tuning {
    gpu_tuning gpu;
    cpu_tuning cpu;
};

/// For a device that `quoth tune` has not seen.
const tuning& built_in_tuning(const capabilities& can);

}  // namespace algorithms
}  // namespace quoth::detail
