// What is scanned is a stretch of the input: a pair of the runs that begin in it and the total of its latest run.
#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/scan.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/tile.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/reduce_by_key.hpp>

namespace quoth::detail::algorithms {
namespace {

any_val join_stretches(const operation& op, const any_val& a, const any_val& b) {
    const any_val latest = after_any(b.first() == 0, a.second(), b.second(), op);
    return pair_of(a.first() + b.first(), latest);
}

val<bool> begins_run(const reader& keys, const operation& differ, const position& i) {
    return i == 0 || [&] { return cast<bool>(differ(keys[i - 1], keys[i])); };
}

/// The arguments of both kernels.
struct keyed_runs {
    using parts = bundle<operation, operation, reader, reader, position, any_array, any_array, any_array>;
    operation differ, op;
    reader keys, values;
    position n;
    any_array keys_out, values_out, count;
};

/// The tiles cover one more element than there is, which begins a run and so ends the last.
void reduce_tiles_by_key(const _1D& r, tiling cut, const chain& tiles, const keyed_runs& io) {
    r.require_local_size(cut.group());
    const operation& op = io.op;
    const operation join(join_stretches, op);
    const int run = cut.per_item;
    const val<int> item = r.local_id();
    const position start = group_of(r) * cut.tile();

    // Each item gets `run` neighbouring values in `x`, and in `key` their keys, after the key before them.
    const any_local_array keys(io.keys.type(), cut.tile() + 1), values(io.values.type(), cut.tile());
    const any_private_array key(io.keys.type(), run + 1), x(io.values.type(), run);
    key[run] = io.keys[max(start - 1, 0)];
    fetch_tile(r, cut, key, io.keys, io.n, item, cut.group());
    fetch_tile(r, cut, x, io.values, io.n, item, cut.group());
    if_(item == 0, [&] { keys[0] = key[run]; });
    for (auto k : unrolled(run)) {
        keys[1 + item + k * cut.group()] = key[k];
        values[item + k * cut.group()] = x[k];
    }
    barrier();
    for (auto k : unrolled(run + 1)) key[k] = keys[item * run + k];
    for (auto k : unrolled(run)) x[k] = values[item * run + k];

    var<std::uint32_t> begins = start + item == 0;  // Bit k is set if x[k] begins a run.
    for (auto k : unrolled(run)) begins |= cast<std::uint32_t>(io.differ(key[k], key[k + 1])) << k;
    const val<int> left = cast<int>(min(io.n - start, cut.tile())) - item * run;
    if_(left < run, [&] {
        const auto ending_here = [&] { return (begins & ((1U << left) - 1)) | (1U << left); };
        begins = cond(left < 0, 0U, ending_here);
    });
    const auto begins_at = [&](const val<int>& k) { return (begins & (1U << k)) != 0U; };
    for (auto k : unrolled(run - 1)) x[k + 1] = after_any(!begins_at(k + 1), x[k], x[k + 1], op);
    const preceding within = across_items(r, cut, pair_of(cast<int>(popcount(begins)), x[run - 1]), join);
    tiles.publish(r, within.total);
    if (tiles.only_publishes()) return;

    // The first total that an item gives, or a tile, is of a run that began before it.
    const auto completed = [&](const any_val& before, const val<int>& slot) {
        const auto ended_before = [&] { return before; };
        const auto ended_here = [&] { return op(before, values[slot]); };
        return cond(begins_at(0), ended_before, ended_here);
    };
    if_(begins != 0U, [&] {
        const val<int> first = cond(item > 0, cast<int>(within.before.first()), 0);
        var<int> slot = first;
        for (auto k : unrolled(run))
            if_(begins_at(k), [&] {
                keys[slot] = key[k + 1];
                values[slot++] = x[max(k - 1, 0)];
            });
        if_(item > 0, [&] { values[first] = completed(within.before.second(), first); });
    });

    const any_val earlier = tiles.before(r, within.total, join);
    const position runs_before = cond(start > 0, cast<std::int64_t>(earlier.first()), 0);
    const val<int> runs_here = cast<int>(within.total.first());
    for (auto slot : loop(item, runs_here, cut.group())) {
        const position runs = runs_before + slot;
        if_(slot > 0, [&] { io.values_out[runs - 1] = values[slot]; }).else_if(start > 0, [&] {
            io.values_out[runs - 1] = completed(earlier.second(), 0);
        });
        if_(slot == runs_here - 1 && start + cut.tile() > io.n, [&] { io.count[0] = runs; }).else_([&] {
            io.keys_out[runs] = keys[slot];
        });
    }
}

void reduce_blocks_by_key(const _1D& r, int block, const chain& blocks, const keyed_runs& io) {
    r.require_local_size(1);
    const bool writes = !blocks.only_publishes();
    const position first = group_of(r) * block, end = min(first + block, io.n);
    var<std::int64_t> runs;
    any_var total = io.values[first];
    if (writes)
        if_(first > 0, [&] {
            runs = cast<std::int64_t>(blocks.recall(r).first());
            total = blocks.recall(r).second();
        });
    for (auto i : loop(first, end)) {
        const auto begin_run = [&] {
            if (writes) {
                io.keys_out[runs] = io.keys[i];
                if_(runs > 0, [&] { io.values_out[runs - 1] = total; });
            }
            runs += 1;
            total = io.values[i];
        };
        if_(begins_run(io.keys, io.differ, i), begin_run).else_if(i > first || writes, [&] {
            total = io.op(total, io.values[i]);
        });
    }
    if (!writes) return blocks.publish(r, pair_of(runs, total));
    if_(end == io.n, [&] {
        io.values_out[runs - 1] = total;
        io.count[0] = runs;
    });
}

/// For each key, whether it begins a run.
class run_starts final : public view_source {
public:
    run_starts(const any_view& keys, const operation& differ)
        : view_source(type_of<bool>(), keys.shape()), keys_(keys), differ_(differ) {}

    void bind(kernel_call& to, const detail::shape&) const override {
        to.add_constant(source_kind::runs);
        differ_.bind(to);
        parameter<reader>::bind(to, keys_);
    }
    element_source receive(symbolic_arguments& from, const detail::shape&) const override {
        const reader keys = parameter<reader>::receive(keys_, from);
        return [this, keys](const element_index& i) { return ref_of(begins_run(keys, differ_, i.flat)); };
    }

private:
    any_view keys_;
    operation differ_;
};

/// Returns the number of runs. It waits.
std::size_t reduce_runs(job& work, const any_view& keys, const any_view& values, const typed_buffer& keys_out,
                        const typed_buffer& values_out, const operation& differ, const operation& op) {
    const strategy& chosen = work.strategy();
    const ir::type_ref stretch = pair_type(type_of<std::int64_t>(), values.type());
    const std::size_t n = keys.size(), bytes = keys.type()->size + values.type()->size;
    const bool tiled = chosen.uses_tiles(stretch) && chosen.uses_tiles(keys.type());
    const tiling cut =
        tiled ? tiling_for(work.device(), chosen.gpu.runs, bytes, 31, true) : tiling{1, 1, chosen.block_size()};
    const typed_buffer count = work.result(type_of<std::int64_t>());
    const given_t<keyed_runs> io{differ, op, keys, values, wide(n), keys_out, values_out, count};
    const auto launch = [&](const _1D& range, const given_t<chain>& link) {
        if (tiled)
            work.launch({"reduce_by_key", range, registers_for(chosen.gpu.runs, bytes)}, reduce_tiles_by_key, cut, link,
                        io);
        else
            work.launch({"reduce_by_key", range}, reduce_blocks_by_key, cut.per_item, link, io);
    };
    const posting posted{.bytes = static_cast<int>(stretch->offset_of(1) + values.type()->size), .counts = 1};
    run_chained(work, {cut, tiled ? n + 1 : n, bytes, stretch, posted}, operation(join_stretches, op), launch);
    return work.read_count(count);
}

}  // namespace

std::size_t reduce_by_key(const any_view& keys, const any_view& values, const typed_buffer& keys_out,
                          const typed_buffer& values_out, const any_function& differ, const any_function& op,
                          const call_site& site) {
    job work("reduce_by_key", keys, site);
    work.accept(values);
    const operation keys_differ = work.accept(differ), combine = work.accept(op);
    for (const any_view& in : {keys, values}) {
        work.separate(in, keys_out);
        work.separate(in, values_out);
    }
    work.separate(keys_out, values_out);
    work.require_value_for_each_key(keys.size(), values.size());
    const std::size_t room = std::min(keys_out.size(), values_out.size());
    if (room < keys.size())
        work.require_room(count_true(work, any_view(std::make_shared<run_starts>(keys, keys_differ))), room);

    std::size_t runs = 0;
    if (keys.size() != 0)
        with_wide_sums(work, {values_out, std::nullopt, combine}, [&](const accumulation& sums) {
            return runs = reduce_runs(work, keys, converted(values, sums.out.type), keys_out.flat(), sums.out.flat(),
                                      keys_differ, sums.op);
        });
    work.wait();
    return runs;
}

}  // namespace quoth::detail::algorithms
