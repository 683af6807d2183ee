// What the kernels share in which a group takes one tile of the input.
#pragma once

#include "runtime/algorithm/input/reader.hpp"
#include "runtime/algorithm/launch/strategy.hpp"

namespace quoth::detail::algorithms {

/// Fills `x` with an item's elements of this group's tile, `step` apart from its element `first`.
void fetch_tile(const _1D& r, const tiling& cut, const any_array& x, const reader& in, const position& n,
                const val<int>& first, int step);

/// What lies before a subgroup or an item.
struct preceding {
    any_val before;  ///< It means nothing for the first.
    any_val total;   ///< Of the whole group.
};

/// Combines, in order, the `total`s of a group's subgroups, which their last lanes hold. It holds a barrier.
preceding across_subgroups(const _1D& r, const tiling& cut, const any_val& total, any_operator op);

/// The same for the `own` values of its items.
preceding across_items(const _1D& r, const tiling& cut, const any_val& own, any_operator op);

/// Calls `visit(place, index in the tile)` for an item's elements of this group's tile, which are a group apart.
void for_each_in_tile(const _1D& r, const tiling& cut, const position& n,
                      callback<void(const position&, const val<int>&)> visit);

/// Calls `use` with a value of the narrowest type that has a bit for each of `lanes`.
template <class Use>
auto with_lane_mask(int lanes, const Use& use) {
    return lanes > 32 ? use(std::uint64_t{}) : use(std::uint32_t{});
}

/// How many of the lanes in `mask` are below this one.
template <class Mask>
val<int> count_below(const _1D& r, const val<Mask>& mask) {
    return cast<int>(popcount(mask & ((Mask{1} << r.lane_id()) - 1)));
}

}  // namespace quoth::detail::algorithms
