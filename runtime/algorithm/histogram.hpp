#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Sets each of `counts` to how often its index is in `in`.
void count_elements(job& work, const any_view& in, const typed_buffer& counts);

}  // namespace quoth::detail::algorithms
