#pragma once

#include "runtime/device/driver.hpp"

namespace quoth::detail {

/// Gives a device the widest of its `unchecked_widths` that is wanted and that a small kernel finds right on it, or a
/// `subgroup_note` that says why not. Each verdict is kept in the program cache.
void settle_subgroups(device_state& device);

}  // namespace quoth::detail
