#pragma once

#include "codegen/lower/helpers.hpp"

#include <quoth/codegen/detail/target.hpp>

namespace quoth::detail::codegen {

/// The kernel with each `half` and `bfloat16` as its bits, in a `ushort`, and their conversions as calls of helpers.
/// OpenCL C has no `bfloat16`, and without an extension no `half` but behind a pointer.
ir::tree store_as_bits(const ir::tree& kernel, const compiler_quirks& quirks, helper_set& helpers);

}  // namespace quoth::detail::codegen
