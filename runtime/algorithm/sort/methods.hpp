// The ways to sort. Each is stable, takes two or more elements, and leaves them where `sort_buffers::settle` finds
// them.
#pragma once

#include "runtime/algorithm/sort/digit.hpp"
#include "runtime/algorithm/sort/keyed_arrays.hpp"

namespace quoth::detail::algorithms {

/// For numbers, where groups may wait for each other.
void onesweep(job& work, sort_buffers& data, sort_direction direction);
int onesweep_group(const device& on, const tile_tuning& tuned);

/// For numbers and `bool`s, on any device.
void radix_sort_blocks(job& work, sort_buffers& data, sort_direction direction);

/// For bytes with no values. It needs no spare.
bool can_sort_by_counting(const keyed_views& source);
void sort_by_counting(job& work, const any_view& keys, const typed_buffer& out, sort_direction direction);

/// For any keys, by `less`.
void merge_sort(job& work, sort_buffers& data, const operation& less);

}  // namespace quoth::detail::algorithms
