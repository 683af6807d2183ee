#include "runtime/algorithm/steps/tile.hpp"

#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {

void fetch_tile(const _1D& r, const tiling& cut, const any_array& x, const reader& in, const position& n,
                const val<int>& first, int step) {
    const position start = group_of(r) * cut.tile();
    if_(start + cut.tile() <= n, [&] { fetch(x, cut.per_item, in, start + first, step); }).else_([&] {
        fetch_near_end(x, cut.per_item, in, start + first, step, n);
    });
}

preceding across_subgroups(const _1D& r, const tiling& cut, const any_val& total, any_operator op) {
    const any_local_array totals(total.type(), cut.subgroups);
    if (cut.lanes == 1) {
        totals[r.local_id()] = group_inclusive_scan(total, op);
        barrier();
        return {totals[max(r.local_id() - 1, 0)], totals[cut.subgroups - 1]};
    }
    if_(r.lane_id() == cut.lanes - 1, [&] { totals[r.subgroup_id()] = total; });
    barrier();
    any_var upto = totals[min(r.lane_id(), cut.subgroups - 1)];
    for (int distance = 1; distance < cut.subgroups; distance *= 2) {
        const any_val below = subgroup_shuffle_up(upto, distance);
        if_(r.lane_id() >= distance, [&] { upto = op(below, upto); });
    }
    const any_val before = subgroup_shuffle(upto, r.subgroup_id() - 1);
    return {before, subgroup_shuffle(upto, cut.subgroups - 1)};
}

preceding across_items(const _1D& r, const tiling& cut, const any_val& own, any_operator op) {
    const any_val upto = subgroup_inclusive_scan(own, op);
    const any_val below = subgroup_shuffle_up(upto, 1);
    const preceding subgroups = across_subgroups(r, cut, upto, op);
    const auto for_later_lane = [&] { return after_any(r.subgroup_id() > 0, subgroups.before, below, op); };
    const auto for_first_lane = [&] { return subgroups.before; };
    return {cond(r.lane_id() > 0, for_later_lane, for_first_lane), subgroups.total};
}

}  // namespace quoth::detail::algorithms
