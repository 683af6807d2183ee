#pragma once

#include "runtime/algorithm/sort/keyed_arrays.hpp"

namespace quoth::detail::algorithms {

/// Sorts `source` into `target`, which has its types and may be the same. `job::fit` may run it again.
void sort_into(job& work, const keyed_views& source, const keyed_buffers& target, const operation& less);

}  // namespace quoth::detail::algorithms
