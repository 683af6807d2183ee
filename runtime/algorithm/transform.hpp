#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Sets each element of `out` to that of `in`, converted. They have one size.
void copy_elements(job& work, const any_view& in, const typed_buffer& out);

}  // namespace quoth::detail::algorithms
