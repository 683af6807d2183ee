// Contract: the elements for which the predicate holds go to the start of `out`, in order; the rest of `out` is left
// alone. `out` may be shorter than the input, at the cost of counting first. It may not overlap the input.
//
// Method: tiles are linked by their counts, as chain.hpp says. Ballots rank what a subgroup keeps, and the group packs
// it in local memory, to write it along its lanes. On a CPU, an item takes a block.
//
// Scratch: a status line or a count for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/scan.hpp>
#include <quoth/algorithm/search.hpp>

namespace quoth {
namespace detail {

template <class T, class In, class U, class Predicate>
void copy_tile_if(const _1D& r, const tiling& cut, const chain<std::int64_t>& tiles, const In& in, const position& n,
                  const array<U>& out, const array<std::int64_t>& count, const Predicate& holds) {
    const position tile = group_of(r) * cut.tile();
    const val<int> first = r.subgroup_id() * cut.share() + r.lane_id(), valid = min(n - tile, cut.tile());
    const private_array<T> x(cut.per_item);
    var<std::uint32_t> keeps;
    fetch_tile(r, cut, x, in, n, first, cut.lanes);
    for (auto k : unrolled(cut.per_item)) keeps |= cast<std::uint32_t>(cast<bool>(holds(val<T>(x[k])))) << k;
    if_(valid < cut.tile(), [&] {
        keeps &= (std::uint64_t{1} << clamp((valid - first + (cut.lanes - 1)) / cut.lanes, 0, cut.per_item)) - 1;
    });
    const auto within = across_subgroups<int>(
        r, cut, subgroup_inclusive_scan(cast<int>(popcount(keeps)), std::plus<>{}), std::plus<>{});
    const val<int> total = uniform(within.total);
    tiles.publish(r, total);
    if (tiles.mode == link_mode::publish) return;

    const local_array<T> staged(cut.tile());
    const val<std::uint32_t> lanes_below = (1U << r.lane_id()) - 1;
    var<int> next = cond(r.subgroup_id() > 0, within.before, 0);
    for (auto k : unrolled(cut.per_item)) {
        const val<bool> kept = keeps >> k & 1U;
        const val<std::uint32_t> votes = subgroup_ballot<std::uint32_t>(kept);
        if_(kept, [&] { staged[next + popcount(votes & lanes_below)] = x[k]; });
        next += popcount(votes);
    }
    const position earlier = tiles.before(r, total, std::plus<>{});
    const position start = cond(tile > 0, earlier, 0);
    if_(r.local_id() == 0 && tile + valid == n, [&] { count[0] = start + total; });
    // Starting early aligns each subgroup's stores.
    var<int> i = r.local_id() - cast<int>(start & 31);
    while_([&] { return i < total; },
           [&] {
               if_(i >= 0, [&] { out[start + i] = staged[i]; });
               i += cut.group();
           });
}

template <class T, class In, class U, class Predicate>
void copy_block_if(const _1D& r, int block, const chain<std::int64_t>& blocks, const In& in, const position& n,
                   const array<U>& out, const array<std::int64_t>& count, const Predicate& holds) {
    const position first = group_of(r) * block, end = min(first + block, n);
    const auto keeps = [&](const val<T>& x) { return cast<int>(cast<bool>(holds(x))); };
    if (blocks.mode == link_mode::publish) {
        var<int> total;
        for (auto i : loop(first, end)) total += keeps(in[i]);
        return blocks.publish(r, total);
    }
    // Storing every element, and moving on only past those that are kept, leaves no branch to mispredict. It must stop
    // at the last that is kept, or it would write into the next block's place.
    var<std::int64_t> next = cond(first > 0, blocks.recall(r), 0), stop = end;
    while_([&] { return stop > first && [&] { return keeps(in[stop - 1]) == 0; }; }, [&] { stop -= 1; });
    for (auto i : loop(first, stop).unroll(4)) {
        const val<T> x = in[i];
        out[next] = x;
        next += keeps(x);
    }
    if_(end == n, [&] { count[0] = next; });
}

struct copy_if_function {
    template <input In, class U, int Rank, class Predicate, ordering Order = unordered>
    std::size_t operator()(const In& in, const buffer<U, Rank>& out, const Predicate& holds, const Order& order = {},
                           location where = location::current()) const {
        using T = element_t<In>;
        job work("copy_if", owner_of(in, where), order_among(order), where);
        const auto viewed = work.accept(in);
        work.separate(viewed, out);
        identify_function<val<T>>(work, holds);
        const std::size_t n = viewed.shape().size();
        if (n == 0) return work.wait(), 0;
        if (out.size() < n) work.require_room(count_matches(work, viewed, holds, where), out.size());

        const bool tiled = uses_tiles<T>(work);
        const tiling cut = tiled ? tiling_for(work.device(), gpu_tuning_of(work).copy_if, sizeof(T), 32, false)
                                 : tiling{1, 1, block_size(work)};
        const auto kernel = [&](const _1D& r, const chain<std::int64_t>& tiles, const auto& from, const position& size,
                                const array<U>& to, const array<std::int64_t>& kept) {
            if (tiled)
                copy_tile_if<T>(r, cut, tiles, from, size, to, kept, holds);
            else
                copy_block_if<T>(r, cut.per_item, tiles, from, size, to, kept, holds);
        };
        const buffer<std::int64_t> count = work.result<std::int64_t>();
        launch_chained<std::int64_t>(work, "copy_if", cut, {8, true}, n, sizeof(T), std::plus<>{}, kernel, viewed,
                                     wide(n), flat(out), count);
        return static_cast<std::size_t>(work.fetch(count));
    }
};

}  // namespace detail

/// `copy_if(in, out, predicate)` packs the elements for which it holds into `out`, and returns their number.
inline constexpr detail::copy_if_function copy_if{};

}  // namespace quoth
