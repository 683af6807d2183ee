// OpenCL 1.2 promises only that `mem_fence` orders memory within a group, and on these targets that is all it does.
// Each function is the `fence` of a dialect's `spellings`, and reaches the whole device.
#pragma once

#include "codegen/lower/primitives.hpp"

namespace quoth::detail::codegen {

ir::id early_ptx_fence(const primitive_context& context, const ir::node& operation);
ir::id amdgcn_fence(const primitive_context& context, const ir::node& operation);

}  // namespace quoth::detail::codegen
