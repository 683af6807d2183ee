// `copy_if`, `unique` and `partition`, which differ in what they keep and in what becomes of the rest.
#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/runs/stretches.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <quoth/algorithm/copy_if.hpp>
#include <quoth/algorithm/partition.hpp>

namespace quoth::detail::algorithms {
namespace {

enum class keeping { those_that_pass, first_of_each_run };

/// The arguments of both kernels.
struct selection {
    using parts = bundle<keeping, operation, reader, position, any_array, std::optional<any_const_array>, any_array>;
    keeping rule;
    operation test;  ///< Of an element, or of whether two are the same.
    reader in;
    position n;
    any_array out;
    std::optional<any_const_array> start_of_rest;  ///< If those that are not kept go to `out` too.
    any_array count;

    [[nodiscard]] val<bool> keeps(const position& i) const {
        if (rule == keeping::those_that_pass) return cast<bool>(test(in[i]));
        return (i == 0) | !cast<bool>(test(in[max(i - 1, 0)], in[i]));
    }
    /// Where the first element from `i` on that is not kept goes, if `kept` are before `i`.
    [[nodiscard]] position place_in_rest(const position& i, const position& kept) const {
        return cast<std::int64_t>((*start_of_rest)[0]) + (i - kept);
    }
};

/// Fills `x` with an item's elements of its subgroup's share. A subgroup of one item gets them by way of `staged`,
/// since its neighbours would otherwise read far apart.
void fetch_share(const _1D& r, const tiling& cut, const selection& work, const any_array& staged, const any_array& x) {
    const val<int> item = r.local_id();
    if (cut.lanes > 1)
        return fetch_tile(r, cut, x, work.in, work.n, r.subgroup_id() * cut.share() + r.lane_id(), cut.lanes);
    fetch_tile(r, cut, x, work.in, work.n, item, cut.group());
    for (auto k : unrolled(cut.per_item)) staged[item + k * cut.group()] = x[k];
    barrier();
    for (auto k : unrolled(cut.per_item)) x[k] = staged[item * cut.per_item + k];
}

/// The same. Bit k of the result is set if `x[k]` is kept.
val<std::uint32_t> fetch_and_judge(const _1D& r, const tiling& cut, const selection& work, const any_array& staged,
                                   const any_array& x) {
    const position tile = group_of(r) * cut.tile();
    const val<int> share = r.subgroup_id() * cut.share(), first = share + r.lane_id();
    var<std::uint32_t> keeps;
    if (work.rule == keeping::those_that_pass) {
        fetch_share(r, cut, work, staged, x);
        for (auto k : unrolled(cut.per_item)) keeps |= cast<std::uint32_t>(work.test(x[k])) << k;
    } else {
        // Each lane hands its element to the next, and the last lane hands that of the round before to the first.
        any_var earlier = work.in[clamp(tile + share - 1, 0, work.n - 1)];
        fetch_share(r, cut, work, staged, x);
        keeps = tile + first == 0;
        for (auto k : unrolled(cut.per_item)) {
            const any_val handed = cond(r.lane_id() == cut.lanes - 1, any_val(earlier), any_val(x[k]));
            const any_val previous = subgroup_shuffle(handed, (r.lane_id() - 1) & (cut.lanes - 1));
            keeps |= cast<std::uint32_t>(!cast<bool>(work.test(previous, x[k]))) << k;
            earlier = x[k];
        }
    }
    if_(work.n - tile < cut.tile(), [&] {
        const val<int> left = cast<int>(work.n - tile) - first;
        keeps &= (std::uint64_t{1} << clamp((left + (cut.lanes - 1)) / cut.lanes, 0, cut.per_item)) - 1;
    });
    return keeps;
}

/// How many of a tile's elements are kept, where their order does not matter. It holds barriers.
val<int> count_kept(const _1D& r, const tiling& cut, const selection& work) {
    const local_array<int> total(1);
    if_(r.local_id() == 0, [&] { total[0] = 0; });
    barrier();
    var<int> kept;
    for_each_in_tile(r, cut, work.n, [&](const position& i, const val<int>&) { kept += work.keeps(i); });
    atomic_add(total[0], kept);
    barrier();
    return total[0];
}

/// The group copies `count` elements to `out`, from `start` on.
void write_staged(const _1D& r, int group, const any_array& staged, const val<int>& first, const val<int>& count,
                  const any_array& out, const position& start) {
    // Starting early aligns each subgroup's stores.
    var<int> i = r.local_id() - cast<int>(start & 31);
    const auto store_next = [&] {
        if_(i >= 0, [&] { out[start + i] = staged[first + i]; });
        i += group;
    };
    while_([&] { return i < count; }, store_next);
}

void select_from_tiles(const _1D& r, tiling cut, const chain& tiles, const selection& work) {
    r.require_local_size(cut.group());
    if (tiles.only_publishes()) return tiles.publish(r, count_kept(r, cut, work));
    const operation plus = operation::plus();
    const position tile = group_of(r) * cut.tile();
    const val<int> valid = min(work.n - tile, cut.tile());
    const any_private_array x(work.in.type(), cut.per_item);
    const any_local_array staged(work.in.type(), cut.tile());
    const val<std::uint32_t> keeps = fetch_and_judge(r, cut, work, staged, x);
    const val<int> upto = subgroup_inclusive_scan(cast<int>(popcount(keeps)), std::plus<>{});
    const preceding within = across_subgroups(r, cut, upto, plus);
    const val<int> total = uniform(cast<int>(within.total));
    tiles.publish(r, total);

    const val<int> first = r.subgroup_id() * cut.share() + r.lane_id();
    var<int> next = cond(r.subgroup_id() > 0, cast<int>(within.before), 0);
    for (auto k : unrolled(cut.per_item)) {
        const val<bool> kept = (keeps >> k) & 1U;
        const val<int> kept_before = with_lane_mask(cut.lanes, [&]<class Mask>(Mask) {
            const val<Mask> votes = subgroup_ballot<Mask>(kept);
            const val<int> place = next + count_below(r, votes);
            next += cast<int>(popcount(votes));
            return val<int>(place);
        });
        if (work.start_of_rest)
            staged[cond(kept, kept_before, total + first + k * cut.lanes - kept_before)] = x[k];
        else
            if_(kept, [&] { staged[kept_before] = x[k]; });
    }
    const position earlier = cast<std::int64_t>(tiles.before(r, total, plus));
    const position start = cond(tile > 0, earlier, 0);
    if_(r.local_id() == 0 && tile + valid == work.n, [&] { work.count[0] = start + total; });
    write_staged(r, cut.group(), staged, 0, total, work.out, start);
    if (work.start_of_rest)
        write_staged(r, cut.group(), staged, total, valid - total, work.out, work.place_in_rest(tile, start));
}

void select_from_blocks(const _1D& r, int block, const chain& blocks, const selection& work) {
    r.require_local_size(1);
    const position first = group_of(r) * block, end = min(first + block, work.n);
    // Past a block's first element, there is always one before.
    const auto keeps_later = [&](const position& i) {
        if (work.rule == keeping::those_that_pass) return cast<int>(work.keeps(i));
        return cast<int>(!cast<bool>(work.test(work.in[i - 1], work.in[i])));
    };
    if (blocks.only_publishes()) {
        var<int> total = work.keeps(first);
        for (auto i : in_vectors(first + 1, end)) total += keeps_later(i);
        return blocks.publish(r, total);
    }
    var<std::int64_t> next = cond(first > 0, cast<std::int64_t>(blocks.recall(r)), 0);
    if (work.start_of_rest) {
        const position shift_of_rest = work.place_in_rest(0, 0);
        for (auto i : loop(first, end).unroll(4)) {
            // A mask, since the driver would turn a choice into a branch, which is mispredicted.
            const position kept = cast<std::int64_t>(work.keeps(i)), in_rest = shift_of_rest + i - next;
            work.out[in_rest ^ ((in_rest ^ next) & -kept)] = work.in[i];
            next += kept;
        }
    } else {
        // Storing every element, and moving on only past those that are kept, leaves no branch to mispredict. It must
        // stop at the last that is kept, or it would write into the next block's place.
        const val<bool> keeps_none =
            end < work.n && [&] { return cast<std::int64_t>(blocks.recall_with_own(r)) == next; };
        var<std::int64_t> stop = cond(keeps_none, first, end);
        while_([&] { return stop > first && [&] { return !work.keeps(stop - 1); }; }, [&] { stop -= 1; });
        if_(work.keeps(first), [&] { work.out[next++] = work.in[first]; });
        for (auto i : loop(first + 1, stop).unroll(4)) {
            const val<int> kept = keeps_later(i);
            work.out[next] = work.in[i];
            next += kept;
        }
    }
    if_(end == work.n, [&] { work.count[0] = next; });
}

/// Returns how many are kept. It waits.
std::size_t select_elements(job& work, const char* name, keeping rule, const operation& test, const any_view& in,
                            const typed_buffer& out, const std::optional<typed_buffer>& start_of_rest = {}) {
    const std::size_t n = in.size(), bytes = in.type()->size;
    if (n == 0) return 0;
    const tile_tuning& tuned = work.strategy().gpu.copy_if;
    const bool tiled = work.strategy().uses_tiles(in.type());
    const tiling cut = tiled ? tiling_for(work.device(), tuned, bytes, 32, work.device().subgroup_size == 1)
                             : tiling{1, 1, work.strategy().block_size(n)};
    const typed_buffer count = work.result(type_of<std::int64_t>());
    const given_t<selection> all{rule, test, in, wide(n), out.flat(), start_of_rest, count};
    const auto launch = [&](const _1D& range, const given_t<chain>& link) {
        if (tiled)
            work.launch({name, range, registers_for(tuned, bytes)}, select_from_tiles, cut, link, all);
        else
            work.launch({name, range}, select_from_blocks, cut.per_item, link, all);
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
    work.fit([&] { kept = select_elements(work, "copy_if", keeping::those_that_pass, test, in, out); });
    work.wait();
    return kept;
}

std::size_t unique(const any_view& in, const typed_buffer& out, const any_function& same, const call_site& site) {
    job work("unique", in, site);
    work.separate(in, out);
    const operation test = work.accept(same);
    if (out.size() < in.size()) work.require_room(count_true(work, run_starts(in, test)), out.size());
    std::size_t kept = 0;
    work.fit([&] { kept = select_elements(work, "unique", keeping::first_of_each_run, test, in, out); });
    work.wait();
    return kept;
}

std::size_t partition(const any_view& in, const typed_buffer& out, const any_function& holds, const call_site& site) {
    job work("partition", in, site);
    work.separate(in, out);
    work.match(in.shape(), out.shape());
    const operation test = work.accept(holds);
    std::size_t passed = 0;
    work.fit([&] {
        constexpr std::int64_t none = 0;
        const typed_buffer count = work.scratch(type_of<std::int64_t>(), 1);
        reduce_rows(work, mapped_view(holds, nullptr, {in}, site.where), count, erase_value(none), operation::plus());
        passed = select_elements(work, "partition", keeping::those_that_pass, test, in, out, count);
    });
    work.wait();
    return passed;
}

}  // namespace quoth::detail::algorithms
