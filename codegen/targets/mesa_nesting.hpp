#pragma once

#include <quoth/ir/detail/tree.hpp>

namespace quoth::detail::codegen {

/// For a compiler that `ignores_deep_conditions`. It leaves room for the branches inside built-in functions.
inline constexpr int deepest_nesting = 64;

/// A bound on the nesting that such a compiler sees, where functions are inlined, each part of a condition is a level,
/// and all that follows a jump is in an `else`.
int nesting_seen(const ir::tree& kernel);

}  // namespace quoth::detail::codegen
