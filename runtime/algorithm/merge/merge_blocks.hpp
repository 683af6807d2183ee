#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Merges two views of the output's type, with a block of the output for each item.
void merge_by_blocks(job& work, const any_view& a, const any_view& b, const typed_buffer& out, const operation& less);

}  // namespace quoth::detail::algorithms
