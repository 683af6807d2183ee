// The passes for the quirks of Mesa's compilers. Each leaves a kernel alone if the target has none of its quirks.
#pragma once

#include "codegen/lower/lower.hpp"

namespace quoth::detail::codegen {

/// Respells what the front end and the optimiser get wrong.
void respell_miscompiled(lowered_kernel& kernel, const compiler_quirks& quirks);

/// Refuses a kernel that is past the limits of a back end that was made for shaders, and makes it report the one that
/// shows only as it runs.
void guard_shader_limits(lowered_kernel& kernel, const compiler_quirks& quirks);

/// `value`, a number or a vector, through a call that tells a compiler nothing about it.
ir::id opaque(ir::builder& out, helper_set& helpers, ir::id value);

}  // namespace quoth::detail::codegen
