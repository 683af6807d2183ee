#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Sets each element of `out` to that of `in`, converted. They have one size.
void copy_elements(job& work, const any_view& in, const typed_buffer& out);

/// One element of a view of integers, for a message. It waits.
std::int64_t integer_at(job& work, const any_view& integers, std::size_t i);

}  // namespace quoth::detail::algorithms
