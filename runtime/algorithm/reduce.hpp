#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Takes `in` as `out.size()` rows, and reduces each, after `init`, in the type of `out`. With no `init`, no row may be
/// empty.
void reduce_rows(job& work, const any_view& in, const typed_buffer& out, const std::optional<typed_value>& init,
                 const operation& op);

/// Takes `in` as (outer, `length`, `inner`), and reduces along the middle one into `out`, which is (outer, `inner`).
void reduce_middle(job& work, const any_view& in, const typed_buffer& out, std::size_t length, std::size_t inner,
                   const typed_value& init, const operation& op);

/// The number of elements that are true in a view of `bool`s. It waits.
std::size_t count_true(job& work, const any_view& tests);

}  // namespace quoth::detail::algorithms
