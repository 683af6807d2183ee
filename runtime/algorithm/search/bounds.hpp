#pragma once

#include "runtime/algorithm/launch/job.hpp"

#include <quoth/algorithm/binary_search.hpp>

namespace quoth::detail::algorithms {

/// Sets each of `out` to the position of a value in `sorted`.
void find_bounds(job& work, bound wanted, const any_view& sorted, const any_view& values, const typed_buffer& out,
                 const operation& less);

}  // namespace quoth::detail::algorithms
