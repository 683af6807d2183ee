// What the kernels share in which a group takes one tile of the input.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth::detail {

/// Fills `x` with an item's elements of this group's tile, `step` apart from its element `first`.
template <class T, class In>
void fetch_tile(const _1D& r, const tiling& cut, const array<T>& x, const In& in, const position& n,
                const val<int>& first, int step) {
    const position start = group_of(r) * cut.tile();
    if_(start + cut.tile() <= n, [&] { fetch(x, cut.per_item, in, start + first, step); }).else_([&] {
        fetch_near_end(x, cut.per_item, in, start + first, step, n);
    });
}

/// What lies before a subgroup or an item. It means nothing for the first.
template <class T>
struct preceding {
    val<T> before;
    val<T> total;  ///< Of the whole group.
};

/// Combines, in order, the `total`s of a group's subgroups, which their last lanes hold. It holds a barrier.
template <class T, class Op>
preceding<T> across_subgroups(const _1D& r, const tiling& cut, const val<T>& total, const Op& op) {
    local_array<T> totals(cut.subgroups);
    if (cut.lanes == 1) {
        totals[r.local_id()] = group_inclusive_scan(total, op);
        barrier();
        return {totals[max(r.local_id() - 1, 0)], totals[cut.subgroups - 1]};
    }
    if_(r.lane_id() == cut.lanes - 1, [&] { totals[r.subgroup_id()] = total; });
    barrier();
    var<T> upto = totals[min(r.lane_id(), cut.subgroups - 1)];
    for (int distance = 1; distance < cut.subgroups; distance *= 2) {
        const val<T> below = subgroup_shuffle_up(upto, distance);
        if_(r.lane_id() >= distance, [&] { upto = op(below, val<T>(upto)); });
    }
    const val<T> before = subgroup_shuffle(upto, r.subgroup_id() - 1);
    return {before, subgroup_shuffle(upto, cut.subgroups - 1)};
}

/// The same for the `own` values of its items.
template <class T, class Op>
preceding<T> across_items(const _1D& r, const tiling& cut, const val<T>& own, const Op& op) {
    const val<T> upto = subgroup_inclusive_scan(own, op), below = subgroup_shuffle_up(upto, 1);
    const preceding<T> subgroups = across_subgroups<T>(r, cut, upto, op);
    return {cond(
                r.lane_id() > 0, [&] { return after_any<T>(r.subgroup_id() > 0, subgroups.before, below, op); },
                [&] { return subgroups.before; }),
            subgroups.total};
}

}  // namespace quoth::detail
