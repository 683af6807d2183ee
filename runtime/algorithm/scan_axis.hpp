#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Takes `in` as (outer, `length`, `inner`), and writes its running sums along the middle one to `out`, which has its
/// type and is not empty.
void sum_along_middle(job& work, const any_view& in, const typed_buffer& out, std::size_t length, std::size_t inner);

}  // namespace quoth::detail::algorithms
