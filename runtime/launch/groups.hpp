// Cutting a range into groups.
#pragma once

#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {

/// What limits the group of one launch.
struct group_limits {
    std::array<std::size_t, 3> required{};  ///< Row-major; zeros if there is none.
    bool must_divide = false;               ///< The range, unless it is padded.
    std::size_t max_items = 0;
    std::size_t local_bytes = 0;
    std::size_t local_bytes_per_subgroup = 0;
    std::size_t private_bytes = 0;
};

std::size_t items_in(const std::array<std::size_t, 3>& sizes, int rank);

/// The most private memory that a group may have. A CPU's driver keeps it on one stack, of 8 MiB, and may take
/// somewhat more than Quoth has counted.
std::size_t private_budget(const device_state& device);

/// Checks the group of `range`, or chooses one. Chosen sizes come from a small set, since PoCL compiles for each.
void settle_group(const kernel_state& kernel, range_spec& range, const group_limits& limits, location where);

/// The grid of `range`, rounded up to whole groups.
grid grid_of(const range_spec& range);

/// Refuses a grid with more items in one dimension than the driver can count.
void require_countable(const kernel_state& kernel, const grid& items, location where);

/// The bytes that the launch's `local_memory` arguments take; one that is absurd is capped.
std::size_t local_argument_bytes(const kernel_state& kernel, const resolved_list& arguments);

}  // namespace quoth::detail
