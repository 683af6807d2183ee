// How a tile of a radix pass ranks its keys: each subgroup has a counter for each bin, in local memory.
#pragma once

#include "runtime/algorithm/launch/strategy.hpp"

#include <quoth/dsl/language.hpp>

namespace quoth::detail::algorithms {

/// A counter first counts its subgroup's keys of its bin. After `lay_out` it holds their next free place in the tile.
class bin_counters {
public:
    bin_counters(const _1D& r, const tiling& cut, int bins, const array<int>& counters)
        : r_(r), cut_(cut), bins_(bins), counters_(counters) {}

    void clear() const;
    void count(const val<int>& bin) const;
    /// Whether this lane sees a bin with so many of its subgroup's keys that taking turns at it would be slow.
    [[nodiscard]] val<bool> sees_crowded_bin() const;
    /// The tile's keys in the bin that has this item's number.
    [[nodiscard]] val<int> total() const;

    /// Takes that `total`, and returns the first place of the same bin. It holds barriers.
    [[nodiscard]] val<int> lay_out(const val<int>& total) const;

    /// The place of each lane's key. Lanes with one bin get theirs in order.
    [[nodiscard]] val<int> rank_by_votes(const val<int>& bin) const;
    /// The same, faster. Lanes that add to one counter are seen to get their turns in order, but nothing promises it.
    [[nodiscard]] val<int> rank_by_guess(const val<int>& bin) const;

private:
    [[nodiscard]] basic_element<int> counter(const val<int>& subgroup, const val<int>& bin) const;
    [[nodiscard]] basic_element<int> own(const val<int>& bin) const;

    _1D r_;
    tiling cut_;
    int bins_;
    array<int> counters_;
};

}  // namespace quoth::detail::algorithms
