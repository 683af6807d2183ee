// The elements and the ends of the segments are taken as one sequence, in which each tile has as many steps (Merrill
// and Garland, 2016). So the work is even, whatever the lengths. A segment that began in an earlier tile is finished by
// a second kernel, from the tiles' tails and the head of the one in which it ends.
#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/runs/stretches.hpp"
#include "runtime/algorithm/segments/segments.hpp"
#include "runtime/algorithm/steps/block.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/signal.hpp"
#include "runtime/algorithm/steps/sweep.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/segmented.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

position ended_before(const position& steps, const segment_bounds& of) {
    return partition_point(min(of.count, steps), [&](const position& s) { return of.end(s) + s < steps; });
}

void count_ended(const _1D& r, int tile, const segment_bounds& of, const array<std::int64_t>& ended) {
    ended[r] = ended_before(r.global_id<std::int64_t>() * tile, of);
}

/// The same for offsets that may be anything. It raises `is_unfit` if there are `faults`.
void check_and_count_ended(const _1D& r, sweep pass, int tile, const segment_bounds& of, const reader& faults,
                           const signal_word& is_unfit, const array<std::int64_t>& ended) {
    var<int> has_fault;
    pass.elements(r, faults, of.count + 1, [&](const any_val& each) { has_fault |= cast<int>(each); });
    if_(has_fault != 0, [&] { is_unfit.raise(); });
    for (auto i : loop(r.global_id(), ended.size(), r.num_groups() * pass.group))
        ended[i] = ended_before(position(i) * tile, of);
}

/// Of offsets whose check the host has not waited for. The last kernel tells it the verdict.
struct pending_check {
    using parts = bundle<signal_word, any_array>;
    signal_word is_unfit;
    any_array verdict;
};

struct segment_reduction {
    using parts = bundle<operation, segment_bounds, array<const std::int64_t>, any_val, any_array, any_array, any_array,
                         std::optional<pending_check>>;
    operation op;
    segment_bounds of;
    array<const std::int64_t> ended;
    any_val init;
    any_array out, heads, tails;
    std::optional<pending_check> check;

    void stop_if_unfit() const {
        if (check) if_(check->is_unfit.was_raised(), [] { return_(); });
    }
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
    work.stop_if_unfit();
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
    work.stop_if_unfit();
    const segment_tile tile(work, group_of(r), block.size);
    const auto total = [&](const position& from, const position& to) {
        return reduce_stretch(block, in, from, to, work.op);
    };
    for (auto segment : loop(tile.first_segment, tile.end_of_segments())) tile.finish(segment, total);
}

/// An item for each tile, which takes a `batch` of tails at a time. If that is 0 they are scanned, so that the last has
/// the total of a segment's.
void finish_straddlers(const _1D& r, int tile, int batch, const segment_reduction& work) {
    const position index = r.global_id<std::int64_t>();
    if (work.check) if_(index == 0, [&] { work.check->verdict[0] = cast<int>(work.check->is_unfit.was_raised()); });
    work.stop_if_unfit();
    const position segment = work.ended[index], first = index * tile - segment;
    if_(segment < work.ended[index + 1], [&] {
        const position begin = work.of.begin(segment);
        if_(begin < first, [&] {
            const position earliest = batch == 0 ? index - 1 : (begin + segment) / tile;
            const auto tail = [&](const position& k) { return any_val(work.tails[earliest + k]); };
            any_var total = batch == 0 ? tail(0) : reduce_in_order(tail, index - earliest, batch, work.op);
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

/// `of.longest` may be 0 if there is a `check`.
void reduce_cut_segments(job& work, const any_view& given, const segments& of, const tiling& cut,
                         const buffer<std::int64_t>& ended, const accumulation& asked,
                         const given_t<std::optional<pending_check>>& check) {
    // One item adds up the tails of a segment of up to this many tiles sooner than a scan can be launched.
    constexpr std::size_t most_tails = 32;
    const auto& [out, init, op] = asked;
    const std::size_t tiles = tiles_of(of, cut);
    const bool scans_tails = of.longest > most_tails * static_cast<std::size_t>(cut.tile());
    const any_view in = converted(given, out.type);
    const typed_buffer heads = work.scratch(out.type, tiles), tails = work.scratch(out.type, tiles);
    const given_t<segment_reduction> all{op, of.given(), ended, init.value(), out.flat(), heads, tails, check};
    const launch_site<1> site{"reduce_segments", groups_of(cut.group(), tiles),
                              registers_for(work.strategy().gpu.segment_reduce, out.type->size)};
    // A tile that has no tail leaves its place alone, and the user's operator may meet only real elements.
    if (scans_tails && op.known() != known_function::plus) work.fill(tails, init.value().bytes);
    if (cut.group() > 1)
        work.launch(site, reduce_segment_tiles, cut, in, all);
    else
        work.launch(site, reduce_segment_blocks, blocking_for(work, out.type), in, all);
    if (scans_tails)
        scan_runs(work, computed(ir::long_type(), flat_shape(tiles), segment_of_tail, cut.tile(), of.given(), ended),
                  operation::equal(), view_of(tails), tails, std::nullopt, op);
    const int batch = scans_tails ? 0 : work.strategy().cooperates ? fitting(out.type, 128, 16) : 1;
    if (tiles > 1 || check) work.launch({"finish_segments", _1D(tiles)}, finish_straddlers, cut.tile(), batch, all);
}

/// An offset that is wrong, or the last if the segments have no elements.
any_val fault_at(const element_index& i, const reader& offsets, const position& last, const position& n) {
    return is_wrong_offset(offsets, i.flat, n) | ((i.flat == last) & cast<bool>(offsets[i.flat] == offsets[0]));
}

any_val offset_from_first(const element_index& i, const reader& offsets) {
    return cast<std::uint64_t>(offsets[i.flat]) - cast<std::uint64_t>(offsets[0]);
}

any_val element_from_first(const element_index& i, const reader& all, const reader& offsets) {
    return all[cast<std::int64_t>(offsets[0]) + i.flat];
}

/// A small input takes less time than a wait between the check and the work, so the device heeds the check by itself.
/// Returns whether that has been done; if not, nothing is written.
bool reduce_in_one_submission(job& work, const any_view& in, const any_view& offsets, const accumulation& asked) {
    // Since the longest segment is not known, one item may have to add up as many tails.
    constexpr std::size_t most_tiles = 2048;
    const std::size_t n = in.size();
    const segments of{computed(ir::long_type(), flat_shape(offsets.size()), offset_from_first, offsets), 0, n, 0};
    const tiling cut = segment_tiling(work, asked.out.type);
    const std::size_t tiles = tiles_of(of, cut);
    if (n == 0 || of.count() == 0 || tiles > most_tiles) return false;

    const any_view faults =
        computed(type_of<bool>(), flat_shape(offsets.size()), fault_at, offsets, wide(of.count()), wide(n));
    sweep_plan plan = plan_sweep(work, faults, work.strategy().gpu.group);
    if (work.strategy().cooperates) plan.groups = std::max(plan.groups, divide_up(tiles + 1, plan.pass.group));
    const buffer<std::int64_t> ended = work.scratch<std::int64_t>(tiles + 1);
    const given_t<signal_word> is_unfit = new_signal(work);
    const typed_buffer verdict = work.result(type_of<int>());
    work.launch({"cut_segments", plan.range()}, check_and_count_ended, plan.pass, cut.tile(), of.given(), faults,
                is_unfit, ended);
    reduce_cut_segments(work, computed(in.type(), flat_shape(n), element_from_first, in, offsets), of, cut, ended,
                        asked, given_t<pending_check>{is_unfit, verdict});
    int was_unfit = 0;
    work.read(verdict, &was_unfit);
    return was_unfit == 0;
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

void reduce_segments(job& work, const any_view& in, const segments& of, const typed_buffer& out,
                     const typed_value& init, const operation& op, const std::optional<buffer<std::int64_t>>& kept) {
    if (of.elements == 0) return work.fill(out, init.bytes);
    const tiling cut = segment_tiling(work, out.type);
    const buffer<std::int64_t> ended = kept ? *kept : work.scratch<std::int64_t>(tiles_of(of, cut) + 1);
    if (!kept) cut_segments(work, of, cut, ended);
    reduce_cut_segments(work, in, of, cut, ended, {out, init, op}, std::nullopt);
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
    with_wide_sums(work, {out, init, combine}, [&](const accumulation& sums) {
        if (!reduce_in_one_submission(work, in, offsets, sums)) {
            const segments of = checked_segments(work, offsets, in.size());
            reduce_segments(work, part_of(in, of.first, of.elements), of, sums.out, *sums.init, sums.op);
        }
        return out.size();
    });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
