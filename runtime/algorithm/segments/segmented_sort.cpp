// Each tile sorts what it has of each segment. A segment that lies in several tiles is then a sorted piece in each, and
// those are merged. It takes part in as many of the last passes as it needs, so all of a pass goes the same way between
// the target and its spare.
#include "runtime/algorithm/merge/merge_pass.hpp"
#include "runtime/algorithm/segments/segments.hpp"
#include "runtime/algorithm/sort/sort.hpp"

#include <quoth/algorithm/segmented.hpp>

#include <bit>
#include <utility>

namespace quoth::detail::algorithms {
namespace {

/// For the first element of each tile, and once more for the last of all: its segment.
void find_segments(const _1D& r, const val<int>& tile, const segment_bounds& of, const array<std::int64_t>& found) {
    const position element = min(r.global_id<std::int64_t>() * tile, of.begin(of.count) - 1);
    found[r] = partition_point(of.count, [&](const position& s) { return of.end(s) <= element; });
}

/// A segment that is not empty.
struct spanned_tiles {
    spanned_tiles(const segment_bounds& of, const position& segment, int tile)
        : begin(of.begin(segment)),
          end(of.end(segment)),
          first_tile(begin / tile),
          passes(64 - cast<int>(clz((end - 1) / tile - first_tile))) {}

    [[nodiscard]] val<bool> starts_in_spare() const { return (passes & 1) != 0; }

    position begin, end, first_tile;
    val<int> passes;
};

/// Sorts what `own` has of each segment. It starts at element `start`, which is in `first_segment`.
void sort_segments_of_tile(const _1D& r, const merge_shape& cut, const merge_tile& own, const segment_bounds& of,
                           const position& start, const val<int>& valid, const position& first_segment,
                           const position& last_segment) {
    const auto run = static_cast<unsigned>(cut.run);
    const local_array<std::uint32_t> begins(cut.group);
    begins[r.local_id()] = 0U;
    own.load([&](const val<int>& i) { return start + i; });
    for (auto segment : loop(first_segment + r.local_id(), last_segment, cut.group)) {
        const val<std::uint32_t> next = of.end(segment) - start;
        if_(next < cast<std::uint32_t>(valid), [&] { atomic_or(begins[next / run], 1U << next % run); });
    }
    barrier();
    own.sort_segments(begins[r.local_id()], begins);
}

/// Each tile starts where its first segment does, so none is left to merge.
void sort_whole_segments(const _1D& r, merge_shape cut, const operation& less, const segment_bounds& of,
                         const array<const std::int64_t>& found, const sort_input& in, const sort_output& out) {
    r.require_local_size(cut.group);
    const position first_segment = found[group_of(r)], last_segment = found[group_of(r) + 1],
                   start = of.begin(first_segment);
    const val<int> valid = cond(r.group_id() + 1 == r.num_groups(), in.size, of.begin(last_segment)) - start;
    const merge_tile own(r, cut, valid, in, less);
    sort_segments_of_tile(r, cut, own, of, start, valid, first_segment, last_segment);
    own.store([&](const val<int>& i, const any_val& element) { out.store(start + i, element); });
}

void sort_within_tiles(const _1D& r, merge_shape cut, const operation& less, const segment_bounds& of,
                       const array<const std::int64_t>& found, const sort_input& in, const sort_output& out,
                       const sort_output& spare) {
    r.require_local_size(cut.group);
    const position start = group_of(r) * cut.tile(), first_segment = found[group_of(r)],
                   last_segment = found[group_of(r) + 1];
    const val<int> valid = min(in.size - start, cut.tile());
    if (cut.is_tiled == 0) {
        for (auto segment : loop(first_segment, last_segment + 1)) {
            const position first = max(of.begin(segment), start), end = min(of.end(segment), start + valid);
            if_(first < end, [&] {
                sort_alone(first, end, in, out, spare, less, spanned_tiles(of, segment, cut.tile()).starts_in_spare());
            });
        }
        return;
    }
    const merge_tile own(r, cut, valid, in, less);
    sort_segments_of_tile(r, cut, own, of, start, valid, first_segment, last_segment);

    const spanned_tiles head(of, first_segment, cut.tile()), tail(of, last_segment, cut.tile());
    const val<int> end_of_head = cond(head.starts_in_spare(), min(head.end - start, valid), 0);
    const val<int> start_of_tail = cond(tail.starts_in_spare(), clamp(tail.begin - start, 0, valid), valid);
    own.store([&](const val<int>& i, const any_val& element) {
        if_((i < end_of_head) | (i >= start_of_tail), [&] { spare.store(start + i, element); }).else_([&] {
            out.store(start + i, element);
        });
    });
}

/// Each tile has two slots: one for a segment that began before it, and one, after all those, for a segment that begins
/// in it and goes on.
struct straddling_pieces {
    using parts = bundle<segment_bounds, array<const std::int64_t>, val<int>>;
    segment_bounds of;
    array<const std::int64_t> found;
    val<int> passes_left;

    [[nodiscard]] merge_piece at(const position& slot, int tile) const {
        const position tiles = found.size<std::int64_t>() - 1;
        const val<bool> is_first = slot >= tiles;
        const position index = cond(is_first, slot - tiles, slot);
        const spanned_tiles own(of, found[index + is_first], tile);
        const position piece = index - own.first_tile, run = std::int64_t{1} << max(own.passes - passes_left, 0);
        const val<bool> takes_part = (own.passes >= passes_left) & cond(is_first, piece == 0, piece > 0);
        const auto start_of = [&](const position& other) {
            return clamp((own.first_tile + other) * tile, own.begin, own.end);
        };
        const position pair = piece & -(2 * run), first = start_of(piece);
        return {{start_of(pair), start_of(pair + run), start_of(pair + 2 * run)},
                first,
                cond(takes_part, start_of(piece + 1), first),
                index + 1};
    }
};

}  // namespace

void sort_segments(job& work, const keyed_views& source, const segments& of, const keyed_buffers& target,
                   const operation& less) {
    if (of.longest == of.elements) return sort_into(work, source, target, less);
    if (sort_short_segments(work, source, of, target, less)) return;
    // A smaller tile has fewer levels, each of which takes a barrier even if no segment needs it.
    tile_tuning tuned = work.strategy().gpu.segment_sort;
    if (of.longest <= 256 && tuned.items > 128) tuned = {tuned.items / 2, tuned.bytes * 2 / 3};
    const merge_shape cut = merge_shape_for(work, tuned, source.element_type(), sizeof(std::uint32_t));
    const bool keeps_whole = cut.is_tiled != 0 && std::cmp_less_equal(4 * of.longest, cut.tile());
    const int spacing = cut.tile() - (keeps_whole ? static_cast<int>(of.longest) : 0);
    const std::size_t tiles = divide_up(of.elements, spacing);
    const buffer<std::int64_t> found = work.scratch<std::int64_t>(tiles + 1);
    work.launch({"find_segments", _1D(found.size(), group_within(work.device(), 64, 0))}, find_segments, spacing,
                of.given(), found);
    if (keeps_whole)
        return work.launch({"sort_segments", groups_of(cut.group, tiles)}, sort_whole_segments, cut, less, of.given(),
                           found, source.given(), target.given());
    const keyed_buffers spare = target.spare(work);
    const buffer<std::int64_t> cuts = work.scratch<std::int64_t>(2 * tiles);
    work.launch({"sort_segments", groups_of(cut.group, tiles)}, sort_within_tiles, cut, less, of.given(), found,
                source.given(), target.given(), spare.given());
    const std::size_t most_pieces = std::min(divide_up(of.longest - 1, cut.tile()) + 1, tiles);
    for (auto left = static_cast<int>(std::bit_width(most_pieces - 1)); left > 0; --left) {
        const bool into_target = left % 2 == 1;
        merge_pass<straddling_pieces>(work, cut, {of.given(), found, left}, cuts,
                                      (into_target ? spare : target).views(), into_target ? target : spare, less);
    }
}

event segmented_sort(const typed_buffer& keys, const any_view& offsets, const any_function& less,
                     const call_site& site) {
    job work("segmented_sort", offsets, site);
    const operation order = work.accept(less);
    work.separate(offsets, keys);
    const segments of = checked_segments(work, offsets, keys.size());
    const keyed_buffers data{keys.slice(of.first, of.elements)};
    if (of.longest > 1) work.fit_beforehand([&] { sort_segments(work, data.views(), of, data, order); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
