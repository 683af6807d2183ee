// Subgroups where a driver has functions for them. Each function is one of `spellings`.
#pragma once

#include "codegen/lower/primitives.hpp"

namespace quoth::detail::codegen {

ir::id required_subgroup_operation(const primitive_context& context, const ir::node& operation);
std::string required_subgroup_attribute(int width);
ir::id khronos_subgroup_operation(const primitive_context& context, const ir::node& operation);
ir::id amdgcn_subgroup_operation(const primitive_context& context, const ir::node& operation);

}  // namespace quoth::detail::codegen
