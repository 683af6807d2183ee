// PoCL's threads sleep between launches, and Linux often wakes several of them on one core while others idle. A launch
// of less than a few milliseconds then takes twice as long on two cores. PoCL's own remedy is a variable of the
// environment, which a library cannot safely set, and which ignores the cores that the process is confined to.
#pragma once

#include "runtime/device/driver.hpp"

namespace quoth::detail {

/// Keeps each of the driver's threads to a core of its own, if there are as many as the process has cores, all are
/// idle, and `POCL_AFFINITY` is not set. A failure only costs speed, so none is reported.
void spread_workers(const device_state& device, const cl::Context& context);

}  // namespace quoth::detail
