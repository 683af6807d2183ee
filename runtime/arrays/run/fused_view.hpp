#pragma once

#include "runtime/arrays/run/runner.hpp"

namespace quoth::detail::arrays {

/// A view that fuses the node into an algorithm's kernels. Its reductions are computed first.
any_view fused_view(runner& work, const any_expression& value);

/// The node of such a view; null for any other.
any_expression graph_behind(const any_view& view);

/// The input of a node that only exchanges its last two dimensions, or null. The caller has the lock.
const any_expression* transposed_input(const node& of);

}  // namespace quoth::detail::arrays
