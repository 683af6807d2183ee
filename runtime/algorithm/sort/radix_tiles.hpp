// A radix pass on a GPU whose groups cannot wait for each other. It needs no subgroups either.
#pragma once

#include "runtime/algorithm/sort/digit.hpp"
#include "runtime/algorithm/sort/keyed_arrays.hpp"

namespace quoth::detail::algorithms {

inline constexpr int byte_bits = 8, byte_values = 1 << byte_bits;

/// The elements that a group takes.
struct key_block {
    position first, end;

    key_block(const _1D& r, const position& size, const position& n)
        : first(r.group_id<std::int64_t>() * size), end(min(first + size, n)) {}
};

/// Shares the bins out over a group's items. `slot` is this group's in the table of counts, which has all groups' for
/// one bin side by side. It ends with a barrier.
void for_each_bin(const _1D& r, int group, callback<void(const val<int>& bin, const val<int>& slot)> visit);

tiling radix_tiling(const job& work, const keyed_views& data);

/// A kernel: each group moves its block, of a whole number of tiles, to where the byte at `shift` puts it. `starts` has
/// the first place for each slot. An index into `out` fits `place`.
void scatter_by_tiles(const _1D& r, tiling cut, ir::type_ref place, sort_direction direction, const val<int>& shift,
                      const position& block_size, const sort_input& in, const sort_output& out,
                      const array<const std::int64_t>& starts);

}  // namespace quoth::detail::algorithms
