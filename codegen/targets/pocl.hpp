// The passes for the quirks of PoCL's compiler, which turns a group into loops over its items, one between each barrier
// and the next. Each leaves a kernel alone if the target does not have its quirk.
#pragma once

#include "codegen/lower/lower.hpp"

namespace quoth::detail::codegen {

/// Leaves no barrier under a condition. Flags stand for the branches and jumps that were around it, and guard the code
/// between barriers; a loop with a barrier goes round at least once, and has its only exit at the end.
void lift_barriers(lowered_kernel& kernel, const compiler_quirks& quirks);

/// Puts each loop that has no barrier, and beside barriers each branch, under a test that always holds but seems to
/// differ between items. Beside barriers, it also keeps the optimiser from reshaping loops. It follows the lifting.
void hide_control(lowered_kernel& kernel, const compiler_quirks& quirks);

/// Makes the loads of a kernel with barriers volatile, so that none can be repeated after its memory has changed.
void pin_loads(lowered_kernel& kernel, const compiler_quirks& quirks);

/// Marks the functions that have no loop, and are not too large, for inlining: a call that stays keeps the loop over
/// items from being vectorised.
void inline_functions(lowered_kernel& kernel, const compiler_quirks& quirks);

}  // namespace quoth::detail::codegen
