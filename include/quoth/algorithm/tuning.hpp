// The values that the algorithms are tuned by: one table for each kind of device. Sizes in bytes scale with the
// element.
#pragma once

#include <quoth/runtime/sequence.hpp>

#include <algorithm>
#include <bit>

namespace quoth::detail {

struct gpu_tuning {
    int group;            ///< Items in a group, unless a row below says otherwise.
    int groups_per_core;  ///< For a kernel whose groups stride over the input.
    int reduce_bytes;     ///< That an item has in flight.
    int ordered_bytes;    ///< That an item reads in a row, where the operator does not commute.
};

struct cpu_tuning {
    int block;         ///< Elements that one item takes.
    int reduce_bytes;  ///< Of independent accumulators.
};

/// Measured on an H100.
inline constexpr gpu_tuning nvidia_tuning{
    .group = 256,
    .groups_per_core = 8,  // 2,048 items fill a multiprocessor.
    .reduce_bytes = 64,    // Memory needs about 32 KiB in flight on each multiprocessor.
    .ordered_bytes = 64,   // Lanes further apart than this touch too many cache lines at once.
};

/// For any other GPU: within the 32 KiB of local memory that OpenCL promises.
inline constexpr gpu_tuning portable_gpu_tuning = nvidia_tuning;

inline constexpr cpu_tuning any_cpu_tuning{
    .block = 8192,        // Keeps a float sum's chains short, and the cost of a group out of sight.
    .reduce_bytes = 256,  // Four of the widest vector registers hide an addition's latency.
};

inline const gpu_tuning& gpu_tuning_of(const sequence& work) {
    return work.kind() == device_kind::nvidia ? nvidia_tuning : portable_gpu_tuning;
}

/// How many `T`s fit `bytes`, from 1 to `most`.
template <class T>
constexpr int fitting(int bytes, int most) {
    return std::clamp(bytes / static_cast<int>(sizeof(T)), 1, most);
}

/// The largest power of two, up to `wanted`, for which a group can keep `bytes_per_item` in local memory.
inline int group_within(const device& on, int wanted, std::size_t bytes_per_item) {
    const std::size_t room =
        std::min<std::size_t>(on.local_memory, 48 << 10) * 15 / 16 / std::max<std::size_t>(bytes_per_item, 1);
    return static_cast<int>(std::bit_floor(
        std::clamp<std::size_t>(std::min(room, on.max_group_size), 1, static_cast<std::size_t>(wanted))));
}

constexpr std::size_t divide_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

}  // namespace quoth::detail
