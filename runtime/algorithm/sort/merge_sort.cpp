// Stable sort for any comparator. Each group sorts a tile, and then pairs of runs are merged.
//
// Scratch: a copy of the input, and one cut for each tile.
#include "runtime/algorithm/merge/merge_pass.hpp"
#include "runtime/algorithm/sort/methods.hpp"

namespace quoth::detail::algorithms {
namespace {

void sort_unless_sorted(const position& first, const position& end, const sort_input& in, const sort_output& out,
                        const sort_output& spare, const operation& less) {
    var<std::int64_t> next = first + 1;
    while_([&] { return next < end && [&] { return !less.sorts_before(in.keys[next], in.keys[next - 1]); }; },
           [&] { next += 1; });
    if_(next < end, [&] { sort_alone(first, end, in, out, spare, less); }).else_([&] {
        for (auto i : loop(first, end)) out.store(i, in[i]);
    });
}

void sort_each_tile(const _1D& r, merge_shape cut, const operation& less, const sort_input& in, const sort_output& out,
                    const std::optional<sort_output>& spare) {
    r.require_local_size(cut.group);
    const position start = group_of(r) * cut.tile(), valid = min(in.size - start, cut.tile());
    if (spare) return sort_unless_sorted(start, start + valid, in, out, *spare, less);
    const merge_tile own(r, cut, valid, in, less);
    own.load([&](const val<int>& i) { return start + i; });
    own.sort();
    own.store([&](const val<int>& i, const any_val& element) { out.store(start + i, element); });
}

/// All `n` elements, in runs of `run_tiles` tiles.
struct even_runs {
    using parts = bundle<position, position>;
    position n, run_tiles;

    [[nodiscard]] merge_piece at(const position& slot, int tile) const {
        return {long_runs::at((slot & -(2 * run_tiles)) * tile, run_tiles * tile, n), slot * tile,
                min((slot + 1) * tile, n), slot + 1};
    }
};

}  // namespace

void merge_sort(job& work, sort_buffers& data, const operation& less) {
    const merge_shape cut = merge_shape_for(work, work.strategy().gpu.merge, data.input().element_type());
    const std::size_t n = data.input().size(), tiles = divide_up(n, cut.tile());
    const auto spare = cut.is_tiled != 0 ? std::nullopt : std::optional(data.other().given());
    work.launch({"sort_tiles", groups_of(cut.group, tiles)}, sort_each_tile, cut, less, data.input().given(),
                data.output().given(), spare);
    data.end_pass();

    const buffer<std::int64_t> cuts = work.scratch<std::int64_t>(tiles);
    for (std::size_t run_tiles = 1; run_tiles < tiles; run_tiles *= 2) {
        merge_pass<even_runs>(work, cut, {wide(n), wide(run_tiles)}, cuts, data.input(), data.output(), less);
        data.end_pass();
    }
}

}  // namespace quoth::detail::algorithms
