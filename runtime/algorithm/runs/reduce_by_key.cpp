#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/runs/stretches.hpp"
#include "runtime/algorithm/steps/block.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/reduce_by_key.hpp>

namespace quoth::detail::algorithms {
namespace {

struct reduced_runs {
    using parts = bundle<any_array, any_array, any_array>;
    any_array keys, values, count;
};

/// The tiles cover one more element than there is, which begins a run and so ends the last.
void reduce_tiles_by_key(const _1D& r, tiling cut, const chain& tiles, const operation& op, const keyed_values& in,
                         const reduced_runs& out) {
    r.require_local_size(cut.group());
    if (tiles.only_publishes()) return tiles.publish(r, stretch_of_tile(r, cut, in, std::nullopt, op));
    const int run = cut.per_item;
    const val<int> item = r.local_id();
    keyed_tile tile(r, cut, in);
    const position& start = tile.start;
    const any_array &keys = tile.keys, &values = tile.values;
    item_runs& own = tile.own;
    const val<int> left = cast<int>(min(in.n - start, cut.tile())) - item * run;
    if_(left < run, [&] {
        const auto ending_here = [&] { return (own.begins & ((1U << left) - 1)) | (1U << left); };
        own.begins = cond(left < 0, 0U, ending_here);
    });
    const preceding within = own.scan(r, cut, op);
    tiles.publish(r, within.total);

    // The first total that an item gives, or a tile, is of a run that began before it.
    const auto completed = [&](const any_val& before, const val<int>& slot) {
        const auto ended_before = [&] { return before; };
        const auto ended_here = [&] { return op(before, values[slot]); };
        return cond(own.begins_at(0), ended_before, ended_here);
    };
    if_(own.begins != 0U, [&] {
        const val<int> first = cond(item > 0, cast<int>(within.before.first()), 0);
        var<int> slot = first;
        for (auto k : unrolled(run))
            if_(own.begins_at(k), [&] {
                keys[slot] = tile.key[k + 1];
                values[slot++] = own.x[max(k - 1, 0)];
            });
        if_(item > 0, [&] { values[first] = completed(within.before.second(), first); });
    });

    const any_val earlier = tiles.before(r, within.total, operation(join_stretches, op));
    const position runs_before = cond(start > 0, cast<std::int64_t>(earlier.first()), 0);
    const val<int> runs_here = cast<int>(within.total.first());
    for (auto slot : loop(item, runs_here, cut.group())) {
        const position runs = runs_before + slot;
        if_(slot > 0, [&] { out.values[runs - 1] = values[slot]; }).else_if(start > 0, [&] {
            out.values[runs - 1] = completed(earlier.second(), 0);
        });
        if_(slot == runs_here - 1 && start + cut.tile() > in.n, [&] { out.count[0] = runs; }).else_([&] {
            out.keys[runs] = keys[slot];
        });
    }
}

void reduce_blocks_by_key(const _1D& r, blocking block, const chain& blocks, const operation& op,
                          const keyed_values& in, const reduced_runs& out) {
    r.require_local_size(1);
    const position first = group_of(r) * block.size, end = min(first + block.size, in.n);
    if (blocks.only_publishes()) {
        var<int> begun_later;
        for (auto i : in_vectors(first + 1, end)) begun_later += in.begins_later_run(i);
        const position from = cond(begun_later == 0, first, [&] { return in.start_of_last_run(first, end); });
        return blocks.publish(r, pair_of(cast<std::int64_t>(begun_later + in.begins_run(first)),
                                         reduce_block(block, in.values, from, end, op)));
    }
    var<std::int64_t> runs;
    any_var total = in.values[first];
    if_(first > 0, [&] {
        runs = cast<std::int64_t>(blocks.recall(r).first());
        total = blocks.recall(r).second();
    }).else_([&] { out.keys[runs++] = in.keys[0]; });
    for (auto i : loop(max(first, 1), end).unroll(4))
        if_(in.begins_later_run(i), [&] {
            out.keys[runs] = in.keys[i];
            out.values[runs - 1] = total;
            runs += 1;
            total = in.values[i];
        }).else_([&] { total = op(total, in.values[i]); });
    if_(end == in.n, [&] {
        out.values[runs - 1] = total;
        out.count[0] = runs;
    });
}

}  // namespace

std::size_t reduce_runs(job& work, const any_view& keys, const operation& same, const any_view& given,
                        const typed_buffer& keys_out, const typed_buffer& values_out, const operation& op) {
    const any_view values = converted(given, values_out.type);
    chain_plan plan = plan_keyed_runs(work, keys, values);
    const bool tiled = plan.cut.group() > 1;
    plan.elements += tiled ? 1 : 0;
    const typed_buffer count = work.result(type_of<std::int64_t>());
    const given_t<keyed_values> in{same, keys, values, wide(keys.size())};
    const given_t<reduced_runs> out{keys_out.flat(), values_out.flat(), count};
    const int registers = registers_for(work.strategy().gpu.runs, plan.element_bytes);
    run_chained(work, plan, operation(join_stretches, op), [&](const _1D& range, const given_t<chain>& link) {
        if (tiled)
            work.launch({"reduce_by_key", range, registers}, reduce_tiles_by_key, plan.cut, link, op, in, out);
        else
            work.launch({"reduce_by_key", range}, reduce_blocks_by_key, blocking_for(work, values.type()), link, op, in,
                        out);
    });
    return work.read_count(count);
}

std::size_t reduce_by_key(const any_view& keys, const any_view& values, const typed_buffer& keys_out,
                          const typed_buffer& values_out, const any_function& same, const any_function& op,
                          const call_site& site) {
    job work("reduce_by_key", keys, site);
    work.accept(values);
    const operation same_keys = work.accept(same), combine = work.accept(op);
    for (const any_view& in : {keys, values}) {
        work.separate(in, keys_out);
        work.separate(in, values_out);
    }
    work.separate(keys_out, values_out);
    work.require_value_for_each_key(keys.size(), values.size());
    const std::size_t room = std::min(keys_out.size(), values_out.size());
    if (room < keys.size()) work.require_room(count_true(work, run_starts(keys, same_keys)), room);

    std::size_t runs = 0;
    if (keys.size() != 0)
        with_wide_sums(work, {values_out, std::nullopt, combine}, [&](const accumulation& sums) {
            return runs = reduce_runs(work, keys, same_keys, values, keys_out, sums.out, sums.op);
        });
    work.wait();
    return runs;
}

}  // namespace quoth::detail::algorithms
