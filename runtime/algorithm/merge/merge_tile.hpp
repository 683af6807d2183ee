#pragma once

#include "runtime/algorithm/merge/merge_path.hpp"
#include "runtime/algorithm/sort/keyed_arrays.hpp"

namespace quoth::detail::algorithms {

/// A group of `group` items takes `run` elements each. Where there are no tiles, it is one item with a block.
struct merge_shape {
    int group, run;
    int is_tiled;

    [[nodiscard]] int tile() const { return group * run; }
};

/// It leaves each item `spare_bytes` of local memory.
merge_shape merge_shape_for(const job& work, const tile_tuning& tuned, ir::type_ref element,
                            std::size_t spare_bytes = 0);

/// A group's tile in local memory, of which each item holds a run in registers.
class merge_tile {
public:
    /// It has `valid` elements.
    merge_tile(const _1D& r, merge_shape cut, const val<int>& valid, const sort_input& in, const operation& key_less);

    /// `source` gives the position in the input of each element of the tile. It ends with a barrier.
    void load(callback<position(const val<int>&)> source) const;
    void sort() const;
    /// Sorts each segment by itself. Bit k of `begins` is set if the k-th element of this item's run begins one.
    /// `words` has one for each item, which it overwrites.
    void sort_segments(const val<std::uint32_t>& begins, const array<std::uint32_t>& words) const;
    /// Gives this item its run of the merge.
    void merge(const run_pair<int>& runs) const;
    /// Passes each element to `write`, with its place in the tile.
    void store(callback<void(const val<int>&, const any_val&)> write) const;

private:
    using place_test = callback<val<bool>(const val<int>& j, const val<int>& i)>;

    [[nodiscard]] val<bool> less(const any_val& a, const any_val& b) const;
    [[nodiscard]] run_pair<int> runs_at(const val<int>& level) const;
    void sort_own_run(const val<std::uint32_t>& begins) const;
    /// Element j of the second run goes before element i of the first only if they `may_cross`.
    void merge_where(const run_pair<int>& runs, place_test may_cross) const;
    void share() const;

    val<int> item_;
    int group_, run_;
    val<int> valid_;
    const sort_input& in_;
    const operation& key_less_;
    any_local_array shared_;
    any_private_array own_;
};

}  // namespace quoth::detail::algorithms
