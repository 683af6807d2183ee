// An exclusive scan is the inclusive one with `init` in front of each run, moved along by one element.
#include "runtime/algorithm/runs/stretches.hpp"
#include "runtime/algorithm/steps/block.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/scan_by_key.hpp>

namespace quoth::detail::algorithms {
namespace {

void scan_tiles_by_key(const _1D& r, tiling cut, const chain& tiles, const operation& op, const keyed_values& in,
                       const std::optional<any_val>& init, const any_array& out) {
    r.require_local_size(cut.group());
    if (tiles.only_publishes()) return tiles.publish(r, stretch_of_tile(r, cut, in, init, op));
    const int run = cut.per_item;
    const val<int> item = r.local_id();
    const keyed_tile tile(r, cut, in);
    const item_runs& own = tile.own;
    const local_array<int> first_begin(1);
    if (init)
        for (auto k : unrolled(run)) own.x[k] = after_any(own.begins_at(k), *init, own.x[k], op);
    const preceding within = own.scan(r, cut, op);
    tiles.publish(r, within.total);

    own.complete(r, cut, within, op);
    for (auto k : unrolled(run)) {
        const auto previous = [&] { return cond(k == 0, within.before.second(), any_val(own.x[max(k - 1, 0)])); };
        tile.values[item * run + k] = init ? cond(own.begins_at(k), *init, previous()) : any_val(own.x[k]);
    }
    if_(own.begins != 0U && (item == 0 || within.before.first() == 0),
        [&] { first_begin[0] = item * run + popcount(~own.begins & (own.begins - 1)); });

    // The elements before the first that begins a run go on with the last run of the earlier tiles.
    const any_val earlier = tiles.before(r, within.total, operation(join_stretches, op)).second();
    const auto found = [&] { return first_begin[0]; };
    const val<int> continued = cond(within.total.first() == 0, cut.tile(), found);
    const auto store = [&](const val<int>& i) {
        const auto combined = [&] { return after_any(i < continued, earlier, tile.values[i], op); };
        out[tile.start + i] = init ? cond(i == 0 && continued > 0, earlier, combined) : combined();
    };
    if_(tile.start + cut.tile() <= in.n, [&] {
        for (auto k : unrolled(run)) store(item + k * cut.group());
    }).else_([&] {
        for (auto i : loop(item, cast<int>(in.n - tile.start), cut.group())) store(i);
    });
}

void scan_blocks_by_key(const _1D& r, blocking block, const chain& blocks, const operation& op, const keyed_values& in,
                        const std::optional<any_val>& init, const any_array& out) {
    r.require_local_size(1);
    const position first = group_of(r) * block.size, end = min(first + block.size, in.n);
    if (blocks.only_publishes()) {
        // Only the block's last run matters to those after it.
        const position from = in.start_of_last_run(first, end);
        const val<bool> begins = in.begins_run(from);
        const any_val total = reduce_block(block, in.values, from, end, op);
        return blocks.publish(r,
                              pair_of(cast<std::int64_t>(begins), init ? after_any(begins, *init, total, op) : total));
    }
    any_var running = blocks.recall(r).second();
    const auto take = [&](const position& i, const val<bool>& begins) {
        const any_val x = in.values[i];
        if (init) {
            const any_val before = cond(begins, *init, any_val(running));
            out[i] = before;
            running = op(before, x);
        } else {
            running = after_any(!begins, running, x, op);
            out[i] = running;
        }
    };
    take(first, in.begins_run(first));
    // Within a long run, no choice need lengthen the chain of operations.
    constexpr int many = 128;
    for (auto from : loop(first + 1, end, many)) {
        const position to = min(from + many, end);
        if_(in.begins_any_run(from, to), [&] {
            for (auto i : loop(from, to).unroll(4)) take(i, in.begins_later_run(i));
        }).else_([&] {
            for (auto i : loop(from, to).unroll(4)) take(i, false);
        });
    }
}

}  // namespace

void scan_runs(job& work, const any_view& keys, const operation& same, const any_view& given, const typed_buffer& out,
               const std::optional<typed_value>& init, const operation& op) {
    const any_view values = converted(given, out.type);
    const chain_plan plan = plan_keyed_runs(work, keys, values);
    const given_t<keyed_values> in{same, keys, values, wide(keys.size())};
    const int registers = registers_for(work.strategy().gpu.runs, plan.element_bytes);
    run_chained(work, plan, operation(join_stretches, op), [&](const _1D& range, const given_t<chain>& link) {
        if (plan.cut.group() > 1)
            work.launch({"scan_by_key", range, registers}, scan_tiles_by_key, plan.cut, link, op, in, init, out.flat());
        else
            work.launch({"scan_by_key", range}, scan_blocks_by_key, blocking_for(work, out.type), link, op, in, init,
                        out.flat());
    });
}

event scan_by_key(const any_view& keys, const any_view& values, const typed_buffer& out, const typed_value* init,
                  const any_function& same, const any_function& op, const call_site& site) {
    job work(init != nullptr ? "exclusive_scan_by_key" : "inclusive_scan_by_key", keys, site);
    work.accept(values);
    const operation same_keys = work.accept(same);
    work.separate(keys, out);
    work.separate(values, out, aliasing::same_elements);
    work.require_value_for_each_key(keys.size(), values.size());
    work.match(values.shape(), out.shape());
    const accumulation asked{out, init != nullptr ? std::optional(*init) : std::nullopt, work.accept(op)};
    with_wide_sums(work, asked, [&](const accumulation& sums) {
        scan_runs(work, keys, same_keys, values, sums.out, sums.init, sums.op);
        return out.size();
    });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
