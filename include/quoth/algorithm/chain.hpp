// How a tile learns the total of all tiles before it, for `scan`, `copy_if` and `reduce_by_key`.
//
// Where groups may wait for each other, it looks back (Merrill and Garland, 2016), on two levels so that the grouping
// never depends on timing and floats come out the same on every run. A block is as many tiles as a subgroup has lanes.
// A tile reads the totals of the earlier tiles of its block, and those of the blocks back to the nearest whose running
// total is known. Elsewhere the kernel runs twice: to publish its totals and, once those are scanned, to recall them.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth::detail {

enum class link_mode { look_back, publish, recall };

/// What lies before a tile or a subgroup. It means nothing for the first.
template <class T>
struct preceding {
    val<T> before;
    val<T> total;  ///< Of the whole group.
};

/// Combines, in order, the `total`s of a group's subgroups.
template <class T, class Op>
preceding<T> across_subgroups(const _1D& r, const tiling& cut, const val<T>& total, const Op& op) {
    local_array<T> totals(cut.subgroups);
    if (cut.lanes == 1) {
        totals[r.local_id()] = group_inclusive_scan(total, op);
        barrier();
        return {totals[max(r.local_id() - 1, 0)], totals[cut.subgroups - 1]};
    }
    if_(r.lane_id() == 0, [&] { totals[r.subgroup_id()] = total; });
    barrier();
    const val<T> upto = subgroup_inclusive_scan(val<T>(totals[min(r.lane_id(), cut.subgroups - 1)]), op);
    const val<T> before = subgroup_shuffle(upto, r.subgroup_id() - 1);
    return {before, subgroup_shuffle(upto, cut.subgroups - 1)};
}

/// `op(before, x)` if there is anything `before`; otherwise `x`.
template <class T, class Op>
val<T> after_any(const val<bool>& exists, const val<T>& before, const val<T>& x, const Op& op) {
    return cond(
        exists, [&] { return val<T>(op(before, x)); }, [&] { return x; });
}

/// A value is posted as 64-bit words, each with a flag beside 32 of its bits, so that no fence is needed.
template <class T>
class status_board {
public:
    static constexpr int words = (sizeof(T) + 3) / 4;
    enum flag : std::uint32_t { empty, own_total, running_total };

    status_board(const array<std::uint64_t>& memory, int stride) : memory_(memory), stride_(stride) {}

    void post(const position& slot, flag state, const val<T>& value) const {
        const private_array<std::uint32_t> bits(words);
        bits.as<T>()[0] = value;
        for (int w = 0; w < words; ++w)
            atomic_store(memory_[slot * stride_ + w], upsample(std::uint32_t{state}, bits[w]),
                         std::memory_order_relaxed);
    }

    /// Leaves `state` empty if the words are of two postings.
    void peek(const position& slot, var<std::uint32_t>& state, var<T>& value) const {
        const private_array<std::uint32_t> bits(words);
        std::vector<val<std::uint64_t>> seen;
        for (int w = 0; w < words; ++w)
            seen.push_back(atomic_load(memory_[slot * stride_ + w], std::memory_order_relaxed));
        state = running_total | own_total;
        for (int w = 0; w < words; ++w) {
            bits[w] = seen[static_cast<std::size_t>(w)];
            state &= seen[static_cast<std::size_t>(w)] >> 32;
        }
        value = bits.as<T>()[0];
    }

private:
    array<std::uint64_t> memory_;
    int stride_;
};

/// The kernel's side of a chain.
template <class T>
struct chain {
    link_mode mode;
    int lanes, window, stride;
    array<std::uint64_t> status;
    array<T> totals;

    void publish(const _1D& r, const val<T>& total) const {
        if_(r.local_id() == 0, [&] { totals[group_of(r)] = total; });
    }
    [[nodiscard]] val<T> recall(const _1D& r) const { return totals[max(group_of(r) - 1, 0)]; }

    /// Takes the tile's `total` from the group's first item, and gives all items that of the earlier tiles.
    template <class Op>
    val<T> before(const _1D& r, const val<T>& total, const Op& op) const {
        if (mode == link_mode::recall) return recall(r);
        if (mode == link_mode::publish) return publish(r, total), total;
        const local_array<T> shared(1);
        if_(r.subgroup_id() == 0, [&] {
            const val<T> found = look_back(r, total, op);
            if_(r.lane_id() == 0, [&] { shared[0] = found; });
        });
        barrier();
        return shared[0];
    }

private:
    template <class Op>
    val<T> look_back(const _1D& r, const val<T>& total, const Op& op) const {
        using board = status_board<T>;
        const board posts(status, stride);
        const val<int> lane = r.lane_id(), tile = r.group_id(), block = tile / lanes, place = tile % lanes;
        const position block_slots = r.num_groups<std::int64_t>();
        const auto post = [&](const position& slot, typename board::flag state, const val<T>& value) {
            if_(lane == 0, [&] { posts.post(slot, state, value); });
        };
        post(tile, board::own_total, total);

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

        var<int> nearest;
        const auto incomplete = [&] {
            const val<std::uint32_t> running = subgroup_ballot<std::uint32_t>(block_state == board::running_total);
            nearest = popcount(~running & (running - 1));
            return subgroup_any(lane <= nearest && block_state == board::empty) || running == 0;
        };
        while_(incomplete, poll);
        const val<int> furthest = min(nearest, block - 1);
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
/// is `publish`, the body should stop after `before`. `variety` is any other constant that it depends on.
template <class T, class Op, class Body, class... Args>
void launch_chained(job& work, const char* name, const tiling& cut, int variety, std::size_t n,
                    std::size_t element_bytes, const Op& op, const Body& body, const Args&... args) {
    if (n == 0) return;
    const std::size_t tiles = divide_up(n, cut.tile()),
                      tile_bytes = element_bytes * static_cast<std::size_t>(cut.tile());
    const bool looks_back = work.kind() == device_kind::nvidia && cut.group() > 1;
    const int window = std::min(gpu_tuning_of(work).window, cut.lanes);
    // Polls and posts queue behind each other in a shared cache line, so each tile has its own if that is under 1%.
    const int stride = std::max(status_board<T>::words, tile_bytes >= 16 << 10 ? 16 : 4);
    const buffer<std::uint64_t> status = work.scratch<std::uint64_t>(
        looks_back ? (tiles + divide_up(tiles, cut.lanes)) * static_cast<std::size_t>(stride) : 1);
    const buffer<T> totals = work.scratch<T>(looks_back ? 1 : tiles);
    const auto pass = [&](link_mode mode) {
        const auto kernel = [&](const _1D& r, const array<std::uint64_t>& posts, const array<T>& sums,
                                const auto&... rest) {
            r.require_local_size(cut.group());
            body(r, chain<T>{mode, cut.lanes, window, stride, posts, sums}, rest...);
        };
        work.launch(name, groups_of(cut.group(), tiles),
                    {static_cast<int>(mode), cut.subgroups, cut.per_item, variety, window}, kernel, status, totals,
                    args...);
    };
    if (looks_back) {
        if (tiles > 1) work.sequence::fill(status.erased(), nullptr);
        return pass(link_mode::look_back);
    }
    if (tiles > 1) {
        pass(link_mode::publish);
        scan_elements(work, as_view(totals), totals, no_init{}, op);
    }
    pass(link_mode::recall);
}

}  // namespace quoth::detail
