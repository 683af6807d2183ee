// LLVM 12 to 15 follow a wide vector loop with a narrower one for the rest, in which a truncated counter starts again
// (llvm-project issue 59459). It can strike any loop over bytes or shorts, and the driver's own over a group's items.
// No build option or pragma that keeps a kernel's meaning turns those epilogues off, so LLVM itself is told to.
#pragma once

#include "runtime/device/driver.hpp"

namespace quoth::detail {

/// For all later builds in the process. It does nothing if the platform's driver hides its LLVM.
void turn_off_vector_epilogues(cl_platform_id platform);

}  // namespace quoth::detail
