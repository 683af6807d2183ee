#include "runtime/algorithm/sort/bin_counters.hpp"

#include "runtime/algorithm/launch/operation.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/tile.hpp"

namespace quoth::detail::algorithms {

basic_element<int> bin_counters::counter(const val<int>& subgroup, const val<int>& bin) const {
    return counters_[subgroup * bins_ + bin];
}

basic_element<int> bin_counters::own(const val<int>& bin) const { return counter(r_.subgroup_id(), bin); }

void bin_counters::clear() const {
    for (auto b : unrolled(bins_ / cut_.lanes)) own(b * cut_.lanes + r_.lane_id()) = 0;
    subgroup_barrier();
}

void bin_counters::count(const val<int>& bin) const { atomic_add(own(bin), 1); }

val<bool> bin_counters::sees_crowded_bin() const {
    constexpr int crowd = 16;
    subgroup_barrier();
    var<bool> crowded;
    for (auto b : unrolled(bins_ / cut_.lanes)) crowded |= own(b * cut_.lanes + r_.lane_id()) >= crowd;
    return crowded;
}

val<int> bin_counters::total() const {
    var<int> sum;
    for (auto s : unrolled(cut_.subgroups)) sum += counter(s, r_.local_id());
    return sum;
}

val<int> bin_counters::lay_out(const val<int>& total) const {
    const val<int> upto = subgroup_inclusive_scan(total, std::plus<>{});
    const val<int> earlier_subgroups = cast<int>(across_subgroups(r_, cut_, upto, operation::plus()).before);
    const val<int> bin_start = upto - total + cond(r_.subgroup_id() > 0, earlier_subgroups, 0);
    if_(r_.local_id() < bins_, [&] {
        var<int> place = bin_start;
        for (auto s : unrolled(cut_.subgroups)) {
            const val<int> keys = counter(s, r_.local_id());
            counter(s, r_.local_id()) = place;
            place += keys;
        }
    });
    barrier();
    return bin_start;
}

val<int> bin_counters::rank_by_votes(const val<int>& bin) const {
    return with_lane_mask(cut_.lanes, [&]<class Mask>(Mask) -> val<int> {
        const val<Mask> same_bin = subgroup_match<Mask>(cast<std::uint8_t>(bin));
        const val<int> last_lane = std::numeric_limits<Mask>::digits - 1 - cast<int>(clz(same_bin)),
                       below = count_below(r_, same_bin);
        var<int> first_place;
        if_(r_.lane_id() == last_lane, [&] { first_place = atomic_add(own(bin), below + 1); });
        return subgroup_shuffle(first_place, last_lane) + below;
    });
}

val<int> bin_counters::rank_by_guess(const val<int>& bin) const { return atomic_add(own(bin), 1); }

}  // namespace quoth::detail::algorithms
