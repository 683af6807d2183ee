#include "runtime/algorithm/steps/tile.hpp"

#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {

namespace {

/// One subgroup scans `all`, of which each lane takes a `run`.
void scan_in_runs(const _1D& r, const any_array& all, int run, any_operator op) {
    const val<int> first = r.lane_id() * run, end = first + run;
    for (auto i : loop(first + 1, end)) all[i] = op(all[i - 1], all[i]);
    const any_val before = subgroup_shuffle_up(subgroup_inclusive_scan(any_val(all[end - 1]), op), 1);
    if_(r.lane_id() > 0, [&] {
        for (auto i : loop(first, end)) all[i] = op(before, all[i]);
    });
}

}  // namespace

void fetch_tile(const _1D& r, const tiling& cut, const any_array& x, const reader& in, const position& n,
                const val<int>& first, int step) {
    const position start = group_of(r) * cut.tile();
    if_(start + cut.tile() <= n, [&] { fetch(x, cut.per_item, in, start + first, step); }).else_([&] {
        fetch_near_end(x, cut.per_item, in, start + first, step, n);
    });
}

void for_each_in_tile(const _1D& r, const tiling& cut, const position& n,
                      callback<void(const position&, const val<int>&)> visit) {
    const position start = group_of(r) * cut.tile();
    if_(start + cut.tile() <= n, [&] {
        for (auto k : unrolled(cut.per_item))
            visit(start + r.local_id() + k * cut.group(), r.local_id() + k * cut.group());
    }).else_([&] {
        for (auto i : loop(r.local_id(), cast<int>(n - start), cut.group())) visit(start + i, i);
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
    if (cut.subgroups > cut.lanes) {
        if_(r.subgroup_id() == 0, [&] { scan_in_runs(r, totals, cut.subgroups / cut.lanes, op); });
        barrier();
        return {totals[max(r.subgroup_id() - 1, 0)], totals[cut.subgroups - 1]};
    }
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
