// How a tile learns the total of all tiles before it, for `scan`, `copy_if` and `reduce_by_key`.
//
// Where groups may wait for each other, it looks back (Merrill and Garland, 2016): it combines the totals of the tiles
// before it, back to the nearest whose running total is known. That grouping depends on timing, so a type that holds
// floats looks back on two levels instead, to come out the same on every run. Elsewhere the kernel runs twice: to
// publish its totals and, once those are scanned, to recall them.
#pragma once

#include <quoth/algorithm/status.hpp>
#include <quoth/algorithm/tile.hpp>

namespace quoth::detail {

enum class link_mode { look_back, publish, recall };

/// The kernel's side of a chain.
template <class T>
struct chain {
    using board = status_board<T>;
    link_mode mode;
    int lanes, window;
    board posts;
    array<T> totals;

    /// Takes the tile's `total` from the group's first item. The sooner, the less later tiles wait.
    void publish(const _1D& r, const val<T>& total) const {
        if (mode == link_mode::look_back)
            if_(r.local_id() == 0, [&] { posts.post(group_of(r), board::own_total, total); });
        else if (mode == link_mode::publish)
            if_(r.local_id() == 0, [&] { totals[group_of(r)] = total; });
    }
    [[nodiscard]] val<T> recall(const _1D& r) const { return totals[max(group_of(r) - 1, 0)]; }

    /// Gives all items the total of the earlier tiles, once this one's is published. It holds a barrier.
    template <class Op>
    val<T> before(const _1D& r, const val<T>& total, const Op& op) const {
        if (mode == link_mode::recall) return barrier(), recall(r);
        const local_array<T> shared(1);
        if_(r.subgroup_id() == 0, [&] {
            const bool rounds =
                ir::contains(type_of<T>(), type_of<float>()) || ir::contains(type_of<T>(), type_of<double>());
            const val<T> found = rounds ? look_back_by_blocks(r, total, op) : look_back(r, total, op);
            if_(r.lane_id() == 0, [&] { shared[0] = found; });
        });
        barrier();
        return shared[0];
    }

private:
    /// Polls until the lanes have a value each, up to the first with a running total, and returns that lane. If there
    /// is none, it returns the number of lanes or more, or with `must_find` goes on polling.
    template <class Poll>
    static val<int> await(const _1D& r, const var<std::uint32_t>& state, bool must_find, const Poll& poll) {
        var<int> nearest;
        const auto incomplete = [&] {
            const val<std::uint32_t> running = subgroup_ballot<std::uint32_t>(state == board::running_total);
            nearest = popcount(~running & (running - 1));
            const val<bool> gap = subgroup_any(r.lane_id() <= nearest && state == board::empty);
            return must_find ? gap || running == 0 : gap;
        };
        while_(incomplete, poll);
        return nearest;
    }

    /// Lane k reads the k-th tile before `end`.
    template <class Op>
    val<T> look_back(const _1D& r, const val<T>& total, const Op& op) const {
        const val<int> tile = r.group_id();
        const auto reversed = [&](const val<T>& later, const val<T>& sooner) { return op(sooner, later); };
        var<T> earlier = total, seen = total;
        var<int> end = tile;
        const auto take_some = [&] {
            const val<int> own = end - 1 - r.lane_id();
            var<std::uint32_t> state = cond(own < 0, board::running_total, board::empty);
            const auto poll = [&] { if_(state != board::running_total, [&] { posts.peek(own, state, seen); }); };
            poll();
            const val<int> nearest = await(r, state, false, poll);
            const val<T> upto = subgroup_inclusive_scan(val<T>(seen), reversed);
            const val<T> part = subgroup_shuffle(upto, min(nearest, min(end, lanes) - 1));
            earlier = after_any<T>(end < tile, earlier, part, reversed);
            end = cond(nearest < lanes, 0, end - lanes);
        };
        while_([&] { return end > 0; }, take_some);
        if_(r.lane_id() == 0,
            [&] { posts.post(tile, board::running_total, after_any<T>(tile > 0, earlier, total, op)); });
        return earlier;
    }

    /// A block is as many tiles as there are lanes. A tile reads the totals of the earlier tiles of its block, and
    /// those of the blocks back to the nearest whose running total is known, which it combines from the left.
    template <class Op>
    val<T> look_back_by_blocks(const _1D& r, const val<T>& total, const Op& op) const {
        const val<int> lane = r.lane_id(), tile = r.group_id(), block = tile / lanes, place = tile % lanes;
        const position block_slots = r.num_groups<std::int64_t>();
        const auto post = [&](const position& slot, typename board::flag state, const val<T>& value) {
            if_(lane == 0, [&] { posts.post(slot, state, value); });
        };

        // Lane k holds tile k of this block, and block k before this one. Before block 0 lies an empty running total.
        var<T> tile_total = total, block_total = total;
        var<std::uint32_t> tile_state = cond(lane < place, board::empty, board::own_total);
        var<std::uint32_t> block_state = cond(lane == block && lane < window, board::running_total, board::empty);
        const auto poll = [&] {
            if_(tile_state == board::empty, [&] { posts.peek(tile - place + lane, tile_state, tile_total); });
            if_(lane < min(block, window) && block_state != board::running_total,
                [&] { posts.peek(block_slots + (block - 1 - lane), block_state, block_total); });
        };
        poll();
        while_([&] { return subgroup_any(tile_state == board::empty); }, poll);
        const val<T> upto = subgroup_inclusive_scan(val<T>(tile_total), op);
        const val<T> within_block = subgroup_shuffle(upto, place - 1), whole_block = subgroup_shuffle(upto, lanes - 1);
        if_(place == lanes - 1, [&] { post(block_slots + block, board::own_total, whole_block); });

        const val<int> furthest = min(await(r, block_state, true, poll), block - 1);
        var<T> earlier = subgroup_shuffle(block_total, furthest);
        for (auto k : loop(furthest - 1, -1, -1)) {
            const val<T> next = subgroup_shuffle(block_total, k);
            earlier = op(earlier, next);
        }
        if_(place == lanes - 1, [&] {
            post(block_slots + block, board::running_total, after_any<T>(block > 0, earlier, whole_block, op));
        });
        return cond(
            place == 0, [&] { return val<T>(earlier); },
            [&] { return after_any<T>(block > 0, earlier, within_block, op); });
    }
};

template <class T, view In, class Init, class Op>
void scan_elements(job& work, const In& in, const buffer<T>& out, const Init& init, const Op& op);

/// Launches `body(r, chain, args...)` with a group for each tile of `n` elements, once or twice. When its chain's mode
/// is `publish`, the body should stop after publishing.
template <class T, class Op, class Body, class... Args>
void launch_chained(job& work, const char* name, const tiling& cut, posting form, std::size_t n,
                    std::size_t element_bytes, const Op& op, const Body& body, const Args&... args) {
    if (n == 0) return;
    const std::size_t tiles = divide_up(n, cut.tile()),
                      tile_bytes = element_bytes * static_cast<std::size_t>(cut.tile());
    const bool looks_back = work.kind() == device_kind::nvidia && cut.group() > 1;
    const int window = std::min(gpu_tuning_of(work).window, cut.lanes);
    // Polls and posts queue behind each other in a shared cache line, so each tile has its own if that is under 1%.
    const int stride = std::max(form.words(), tile_bytes >= 14 << 10 ? 16 : 4);
    std::uint32_t stamp = 0;
    const buffer<std::uint64_t> status(work.stamped_words(
        looks_back ? (tiles + divide_up(tiles, cut.lanes)) * static_cast<std::size_t>(stride) : 1, stamp));
    const buffer<T> totals = work.scratch<T>(looks_back ? 1 : tiles);
    const auto pass = [&](link_mode mode) {
        const auto kernel = [&](const _1D& r, const array<std::uint64_t>& posts, const val<std::uint32_t>& mark,
                                const array<T>& sums, const auto&... rest) {
            r.require_local_size(cut.group());
            body(r, chain<T>{mode, cut.lanes, window, {posts, mark, form, stride}, sums}, rest...);
        };
        work.limit_registers(cut.registers);
        work.launch(name, groups_of(cut.group(), tiles), {static_cast<int>(mode), cut.subgroups, cut.per_item, window},
                    kernel, status, stamp, totals, args...);
    };
    if (looks_back) return pass(link_mode::look_back);
    if (tiles > 1) {
        pass(link_mode::publish);
        scan_elements(work, as_view(totals), totals, no_init{}, op);
    }
    pass(link_mode::recall);
}

}  // namespace quoth::detail
