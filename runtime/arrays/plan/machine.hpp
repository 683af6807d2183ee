#pragma once

#include <cstddef>
#include <cstdint>

namespace quoth::detail::arrays {

/// What the planner knows of a device.
struct machine {
    bool cooperates;  ///< As `algorithms::strategy` says.
    int subgroup;
    std::int64_t cores;
    int largest_group;
    std::size_t local_bytes, argument_bytes;
    double large_work;  ///< See `provider_state`.

    /// The items that a GPU runs at once.
    [[nodiscard]] double resident_items() const { return static_cast<double>(cores) * 2048; }
};

}  // namespace quoth::detail::arrays
