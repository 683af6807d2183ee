#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// The first index at which a view of `bool`s is true, or its size. It waits.
std::size_t first_true(job& work, const any_view& tests);

}  // namespace quoth::detail::algorithms
