#include "runtime/algorithm/steps/chain.hpp"

#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/tile.hpp"

namespace quoth::detail::algorithms {
namespace {

using board = status_board;

/// Polls until the lanes have a value each, up to the first with a running total, and returns that lane. If there is
/// none, it returns the number of lanes or more, or with `must_find` goes on polling.
val<int> await_totals(const _1D& r, int lanes, const var<std::uint32_t>& state, bool must_find, callback<void()> poll) {
    var<int> nearest;
    const auto incomplete = [&] {
        return with_lane_mask(lanes, [&]<class Mask>(Mask) -> val<bool> {
            const val<Mask> running = subgroup_ballot<Mask>(state == board::running_total);
            nearest = cast<int>(popcount(~running & (running - 1)));
            const val<bool> gap = subgroup_any(r.lane_id() <= nearest && state == board::empty);
            return must_find ? gap || running == 0 : gap;
        });
    };
    while_(incomplete, poll);
    return nearest;
}

}  // namespace

void chain::publish(const _1D& r, const any_val& total) const {
    const any_val own = cast(total, totals_.type());
    if (mode_ == link_mode::look_back)
        if_(r.local_id() == 0, [&] { posts_.post(group_of(r), board::own_total, own); });
    else if (mode_ == link_mode::publish)
        if_(r.local_id() == 0, [&] { totals_[group_of(r)] = own; });
}

any_val chain::recall(const _1D& r) const { return totals_[max(group_of(r) - 1, 0)]; }

any_val chain::recall_with_own(const _1D& r) const { return totals_[group_of(r)]; }

any_val chain::before(const _1D& r, const any_val& total, any_operator op) const {
    if (mode_ == link_mode::recall) {
        barrier();
        return recall(r);
    }
    const any_val own = cast(total, totals_.type());
    const any_local_array shared(own.type(), 1);
    if_(r.subgroup_id() == 0, [&] {
        const any_val found = holds_floats(own.type()) ? look_back_by_blocks(r, own, op) : look_back(r, own, op);
        if_(r.lane_id() == 0, [&] { shared[0] = found; });
    });
    barrier();
    return shared[0];
}

// Lane k reads the k-th tile before `end`.
any_val chain::look_back(const _1D& r, const any_val& total, any_operator op) const {
    const val<int> tile = r.group_id();
    const auto reversed = [&](const any_val& later, const any_val& sooner) { return op(sooner, later); };
    any_var earlier = total, seen = total;
    var<int> end = tile;
    const auto take_some = [&] {
        const val<int> own = end - 1 - r.lane_id();
        var<std::uint32_t> state = cond(own < 0, board::running_total, board::empty);
        const auto poll = [&] { if_(state != board::running_total, [&] { posts_.peek(own, state, seen); }); };
        poll();
        const val<int> nearest = await_totals(r, lanes_, state, false, poll);
        const any_val upto = subgroup_inclusive_scan(seen, reversed);
        const any_val part = subgroup_shuffle(upto, min(nearest, min(end, lanes_) - 1));
        earlier = after_any(end < tile, earlier, part, reversed);
        end = cond(nearest < lanes_, 0, end - lanes_);
    };
    while_([&] { return end > 0; }, take_some);
    if_(r.lane_id() == 0, [&] { posts_.post(tile, board::running_total, after_any(tile > 0, earlier, total, op)); });
    return earlier;
}

// A block is as many tiles as there are lanes. A tile reads the totals of the earlier tiles of its block, and those of
// the blocks back to the nearest whose running total is known, which it combines from the left.
any_val chain::look_back_by_blocks(const _1D& r, const any_val& total, any_operator op) const {
    const val<int> lane = r.lane_id(), tile = r.group_id(), block = tile / lanes_, place = tile % lanes_;
    const position block_slots = r.num_groups<std::int64_t>();
    const auto post_block = [&](board::flag state, const any_val& value) {
        const position slot = block_slots + block;
        if_(lane == 0, [&] { posts_.post(slot, state, value); });
    };

    // Lane k holds tile k of this block, and block k before this one. Before block 0 lies an empty running total.
    any_var tile_total = total, block_total = total;
    var<std::uint32_t> tile_state = cond(lane < place, board::empty, board::own_total);
    var<std::uint32_t> block_state = cond(lane == block && lane < window_, board::running_total, board::empty);
    const auto poll = [&] {
        if_(tile_state == board::empty, [&] { posts_.peek(tile - place + lane, tile_state, tile_total); });
        if_(lane < min(block, window_) && block_state != board::running_total,
            [&] { posts_.peek(block_slots + (block - 1 - lane), block_state, block_total); });
    };
    poll();
    while_([&] { return subgroup_any(tile_state == board::empty); }, poll);
    const any_val upto = subgroup_inclusive_scan(tile_total, op);
    const any_val within_block = subgroup_shuffle(upto, place - 1);
    const any_val whole_block = subgroup_shuffle(upto, lanes_ - 1);
    if_(place == lanes_ - 1, [&] { post_block(board::own_total, whole_block); });

    const val<int> furthest = min(await_totals(r, lanes_, block_state, true, poll), block - 1);
    any_var earlier = subgroup_shuffle(block_total, furthest);
    for (auto k : loop(furthest - 1, -1, -1)) {
        const any_val next = subgroup_shuffle(block_total, k);
        earlier = op(earlier, next);
    }
    if_(place == lanes_ - 1, [&] { post_block(board::running_total, after_any(block > 0, earlier, whole_block, op)); });
    const auto for_first_tile = [&] { return any_val(earlier); };
    const auto for_later_tile = [&] { return after_any(block > 0, earlier, within_block, op); };
    return cond(place == 0, for_first_tile, for_later_tile);
}

}  // namespace quoth::detail::algorithms
