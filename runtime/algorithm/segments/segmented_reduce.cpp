// The elements and the ends of the segments are taken as one sequence, in which each tile has as many steps (Merrill
// and Garland, 2016). So the work is even, whatever the lengths. A segment that began in an earlier tile is finished by
// a second kernel, from the tiles' tails and the head of the one in which it ends.
#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/runs/stretches.hpp"
#include "runtime/algorithm/segments/segments.hpp"
#include "runtime/algorithm/steps/block.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/segmented.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

void count_ended(const _1D& r, int tile, const segment_bounds& of, const array<std::int64_t>& ended) {
    const position steps = r.global_id<std::int64_t>() * tile;
    ended[r] = partition_point(min(of.count, steps), [&](const position& s) { return of.end(s) + s < steps; });
}

struct segment_reduction {
    using parts =
        bundle<operation, segment_bounds, array<const std::int64_t>, any_val, any_array, any_array, any_array>;
    operation op;
    segment_bounds of;
    array<const std::int64_t> ended;
    any_val init;
    any_array out, heads, tails;
};

/// A tile has the ends of segments `first_segment` to `open_segment - 1`, and elements `first` to `end - 1`.
struct segment_tile {
    segment_tile(const segment_reduction& all, const position& number, int tile)
        : work(all),
          index(number),
          first_segment(all.ended[index]),
          open_segment(all.ended[index + 1]),
          first(index * tile - first_segment),
          end(min((index + 1) * tile - open_segment, all.of.begin(all.of.count))) {}

    /// `total(from, to)` combines some of the tile's elements, which are all that it has of one segment.
    void finish(const position& segment, callback<any_val(const position& from, const position& to)> total) const {
        const position begin = work.of.begin(segment), from = max(begin, first);
        const position to = min(work.of.end(segment), end);
        if_(from < to, [&] {
            const any_val own = total(from, to);
            if_(segment == open_segment, [&] {
                work.tails[index] = own;
            }).else_if(begin < first, [&] {
                  work.heads[index] = own;
              }).else_([&] { work.out[segment] = work.op(work.init, own); });
        }).else_if(segment < open_segment && begin >= first, [&] { work.out[segment] = work.init; });
    }
    /// The end of the segments to finish, with the one that goes on.
    [[nodiscard]] position end_of_segments() const { return min(open_segment + 1, work.of.count); }

    const segment_reduction& work;
    position index, first_segment, open_segment, first, end;
};

void reduce_segment_tiles(const _1D& r, tiling cut, const reader& in, const segment_reduction& work) {
    r.require_local_size(cut.group());
    const int run = cut.per_item, group = cut.group();
    const val<int> item = r.local_id();
    const segment_tile tile(work, group_of(r), cut.tile());
    const val<int> count = tile.end - tile.first;
    const local_array<std::uint32_t> begins(group);
    const any_local_array staged(in.type(), cut.tile());
    item_runs own{{in.type(), run}};
    begins[item] = 0U;
    barrier();
    // Places past the last element repeat one, since the operator may meet only real ones.
    const position start = min(tile.first, work.of.begin(work.of.count) - 1);
    const val<int> last = max(count - 1, 0);
    for (auto k : unrolled(run)) own.x[k] = in[start + min(k * group + item, last)];
    for (auto segment : loop(tile.first_segment + item, tile.open_segment, group)) {
        const val<std::uint32_t> next = work.of.end(segment) - tile.first;
        atomic_or(begins[next / static_cast<unsigned>(run)], 1U << next % static_cast<unsigned>(run));
    }
    for (auto k : unrolled(run)) staged[k * group + item] = own.x[k];
    barrier();
    own.begins = begins[item];
    for (auto k : unrolled(run)) own.x[k] = staged[item * run + k];
    own.complete(r, cut, own.scan(r, cut, work.op), work.op);
    for (auto k : unrolled(run)) staged[item * run + k] = own.x[k];
    barrier();
    for (auto segment : loop(tile.first_segment + item, tile.end_of_segments(), group))
        tile.finish(segment, [&](const position&, const position& to) {
            return any_val(staged[cast<int>(to - tile.first) - 1]);
        });
}

void reduce_segment_blocks(const _1D& r, blocking block, const reader& in, const segment_reduction& work) {
    r.require_local_size(1);
    const segment_tile tile(work, group_of(r), block.size);
    const auto total = [&](const position& from, const position& to) {
        any_var sum = in[from];
        if_(to - from >= block.accumulators, [&] { sum = reduce_block(block, in, from, to, work.op); }).else_([&] {
            for (auto i : loop(from + 1, to).unroll(1)) sum = work.op(sum, in[i]);
        });
        return any_val(sum);
    };
    for (auto segment : loop(tile.first_segment, tile.end_of_segments())) tile.finish(segment, total);
}

/// An item for each tile. If the tails are `scanned`, the last has the total of a segment's.
void finish_straddlers(const _1D& r, int tile, bool scanned, const segment_reduction& work) {
    const position index = r.global_id<std::int64_t>(), segment = work.ended[index], first = index * tile - segment;
    if_(segment < work.ended[index + 1], [&] {
        const position begin = work.of.begin(segment);
        if_(begin < first, [&] {
            const position earliest = scanned ? index - 1 : (begin + segment) / tile;
            any_var total = work.tails[earliest];
            if (!scanned)
                for (auto later : loop(earliest + 1, index)) total = work.op(total, work.tails[later]);
            if_(work.of.end(segment) > first, [&] { total = work.op(total, work.heads[index]); });
            work.out[segment] = work.op(work.init, total);
        });
    });
}

/// The segment that goes on after a tile, or -1 if the tile has none of it.
any_val segment_of_tail(const element_index& i, int tile, const segment_bounds& of,
                        const array<const std::int64_t>& ended) {
    const position open = ended[i.flat + 1];
    return cond(of.begin(open) + open < (i.flat + 1) * tile, open, -1);
}

}  // namespace

tiling segment_tiling(const job& work, ir::type_ref element) {
    const strategy& chosen = work.strategy();
    if (!chosen.uses_tiles(element)) return {1, 1, chosen.block_size()};
    return tiling_for(work.device(), chosen.gpu.segment_reduce, element->size, 31, true, sizeof(std::uint32_t));
}

void cut_segments(job& work, const segments& of, const tiling& cut, const buffer<std::int64_t>& ended) {
    work.launch({"cut_segments", _1D(ended.size(), group_within(work.device(), 64, 0))}, count_ended, cut.tile(),
                of.given(), ended);
}

void reduce_segments(job& work, const any_view& given, const segments& of, const typed_buffer& out,
                     const typed_value& init, const operation& op, const std::optional<buffer<std::int64_t>>& kept) {
    if (of.elements == 0) return work.fill(out, init.bytes);
    // One item adds up the tails of a segment of up to this many tiles sooner than a scan can be launched.
    constexpr std::size_t most_tails = 32;
    const tiling cut = segment_tiling(work, out.type);
    const std::size_t tiles = tiles_of(of, cut);
    const buffer<std::int64_t> ended = kept ? *kept : work.scratch<std::int64_t>(tiles + 1);
    if (!kept) cut_segments(work, of, cut, ended);
    const bool scans_tails = of.longest > most_tails * static_cast<std::size_t>(cut.tile());
    const any_view in = converted(given, out.type);
    const typed_buffer tails = work.scratch(out.type, tiles);
    const given_t<segment_reduction> all{op, of.given(), ended, init, out.flat(), work.scratch(out.type, tiles), tails};
    const launch_site<1> site{"reduce_segments", groups_of(cut.group(), tiles),
                              registers_for(work.strategy().gpu.segment_reduce, out.type->size)};
    // A tile that has no tail leaves its place alone, and the user's operator may meet only real elements.
    if (scans_tails && op.known() != known_function::plus) work.fill(tails, init.bytes);
    if (cut.group() > 1)
        work.launch(site, reduce_segment_tiles, cut, in, all);
    else
        work.launch(site, reduce_segment_blocks, blocking_for(work, out.type), in, all);
    if (scans_tails)
        scan_runs(work, computed(ir::long_type(), flat_shape(tiles), segment_of_tail, cut.tile(), of.given(), ended),
                  operation::equal(), view_of(tails), tails, std::nullopt, op);
    if (tiles > 1) work.launch({"finish_segments", _1D(tiles)}, finish_straddlers, cut.tile(), scans_tails, all);
}

event segmented_reduce(const any_view& in, const any_view& offsets, const typed_buffer& out, const typed_value& init,
                       const any_function& op, const call_site& site) {
    job work("segmented_reduce", in, site);
    work.accept(offsets);
    const operation combine = work.accept(op);
    work.separate(in, out);
    work.separate(offsets, out);
    if (offsets.size() != out.size() + 1)
        work.refuse(fmt::format("there are {} offsets but {} results", offsets.size(), out.size()),
                    "Pass one more offset than there are segments.");
    const segments of = checked_segments(work, offsets, in.size());
    with_wide_sums(work, {out, init, combine}, [&](const accumulation& sums) {
        reduce_segments(work, part_of(in, of.first, of.elements), of, sums.out, *sums.init, sums.op);
        return out.size();
    });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
