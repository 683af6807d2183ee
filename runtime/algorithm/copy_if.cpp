#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/scan.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/tile.hpp"

#include <quoth/algorithm/copy_if.hpp>

namespace quoth::detail::algorithms {
namespace {

void copy_tiles_if(const _1D& r, tiling cut, const chain& tiles, const operation& holds, const reader& in,
                   const position& n, const any_array& out, const any_array& count) {
    r.require_local_size(cut.group());
    const operation plus = operation::plus();
    const position tile = group_of(r) * cut.tile();
    const val<int> first = r.subgroup_id() * cut.share() + r.lane_id(), valid = min(n - tile, cut.tile());
    const any_private_array x(in.type(), cut.per_item);
    var<std::uint32_t> keeps;  // Bit k is set if x[k] is kept.
    fetch_tile(r, cut, x, in, n, first, cut.lanes);
    for (auto k : unrolled(cut.per_item)) keeps |= cast<std::uint32_t>(holds(x[k])) << k;
    if_(valid < cut.tile(), [&] {
        const val<int> existing = clamp((valid - first + (cut.lanes - 1)) / cut.lanes, 0, cut.per_item);
        keeps &= (std::uint64_t{1} << existing) - 1;
    });
    const val<int> upto = subgroup_inclusive_scan(cast<int>(popcount(keeps)), std::plus<>{});
    const preceding within = across_subgroups(r, cut, upto, plus);
    const val<int> total = uniform(cast<int>(within.total));
    tiles.publish(r, total);
    if (tiles.only_publishes()) return;

    const any_local_array staged(in.type(), cut.tile());
    const val<std::uint32_t> below = lanes_below(r);
    var<int> next = cond(r.subgroup_id() > 0, cast<int>(within.before), 0);
    for (auto k : unrolled(cut.per_item)) {
        const val<bool> kept = (keeps >> k) & 1U;
        const val<std::uint32_t> votes = subgroup_ballot<std::uint32_t>(kept);
        if_(kept, [&] { staged[next + popcount(votes & below)] = x[k]; });
        next += popcount(votes);
    }
    const position earlier = cast<std::int64_t>(tiles.before(r, total, plus));
    const position start = cond(tile > 0, earlier, 0);
    if_(r.local_id() == 0 && tile + valid == n, [&] { count[0] = start + total; });
    // Starting early aligns each subgroup's stores.
    var<int> i = r.local_id() - cast<int>(start & 31);
    const auto store_next = [&] {
        if_(i >= 0, [&] { out[start + i] = staged[i]; });
        i += cut.group();
    };
    while_([&] { return i < total; }, store_next);
}

void copy_blocks_if(const _1D& r, int block, const chain& blocks, const operation& holds, const reader& in,
                    const position& n, const any_array& out, const any_array& count) {
    r.require_local_size(1);
    const position first = group_of(r) * block, end = min(first + block, n);
    const auto keeps = [&](const any_val& x) { return cast<int>(holds(x)); };
    if (blocks.only_publishes()) {
        var<int> total;
        for (auto i : loop(first, end)) total += keeps(in[i]);
        return blocks.publish(r, total);
    }
    // Storing every element, and moving on only past those that are kept, leaves no branch to mispredict. It must stop
    // at the last that is kept, or it would write into the next block's place.
    var<std::int64_t> next = cond(first > 0, cast<std::int64_t>(blocks.recall(r)), 0), stop = end;
    while_([&] { return stop > first && [&] { return keeps(in[stop - 1]) == 0; }; }, [&] { stop -= 1; });
    for (auto i : loop(first, stop).unroll(4)) {
        const any_val x = in[i];
        out[next] = x;
        next += keeps(x);
    }
    if_(end == n, [&] { count[0] = next; });
}

/// Returns how many are kept. It waits.
std::size_t copy_matches(job& work, const any_view& in, const typed_buffer& out, const operation& holds) {
    const std::size_t n = in.size(), bytes = in.type()->size;
    const tile_tuning& tuned = work.strategy().gpu.copy_if;
    const bool tiled = work.strategy().uses_tiles(in.type());
    const tiling cut =
        tiled ? tiling_for(work.device(), tuned, bytes, 32, false) : tiling{1, 1, work.strategy().block_size()};
    const typed_buffer count = work.result(type_of<std::int64_t>());
    const auto launch = [&](const _1D& range, const given_t<chain>& link) {
        if (tiled)
            work.launch({"copy_if", range, registers_for(tuned, bytes)}, copy_tiles_if, cut, link, holds, in, wide(n),
                        out, count);
        else
            work.launch({"copy_if", range}, copy_blocks_if, cut.per_item, link, holds, in, wide(n), out, count);
    };
    run_chained(work, {cut, n, bytes, count.type, {.bytes = 8, .counts = 1}}, operation::plus(), launch);
    return work.read_count(count);
}

}  // namespace

std::size_t copy_if(const any_view& in, const typed_buffer& out, const any_function& holds, const call_site& site) {
    job work("copy_if", in, site);
    work.separate(in, out);
    const operation test = work.accept(holds);
    if (out.size() < in.size())
        work.require_room(count_true(work, mapped_view(holds, nullptr, {in}, site.where)), out.size());
    std::size_t kept = 0;
    if (in.size() != 0) work.fit([&] { kept = copy_matches(work, in, out.flat(), test); });
    work.wait();
    return kept;
}

}  // namespace quoth::detail::algorithms
