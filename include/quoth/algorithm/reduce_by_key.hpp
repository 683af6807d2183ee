// Contract: for each run of equal keys, its first key and its values, combined in order in the output's type, go to the
// outputs. Those may be shorter than the input, at the cost of counting first. They may not overlap the inputs.
//
// Method: a scan of (runs begun, total of the latest run), linked as chain.hpp says. The element that begins a run
// gives its own key, and the total of the run before. A GPU's group packs those in local memory.
//
// Scratch: a status line or a total for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/scan.hpp>
#include <quoth/algorithm/search.hpp>

namespace quoth {
namespace detail {

/// Combines two stretches of (runs begun, total of the latest run).
template <class Op>
struct join_runs {
    const Op& op;

    template <class Count, class T>
    val<std::pair<Count, T>> operator()(const val<std::pair<Count, T>>& a, const val<std::pair<Count, T>>& b) const {
        const val<T> latest = after_any<T>(b.first == 0, a.second, b.second, op);
        return make<std::pair<Count, T>>(a.first + b.first, latest);
    }
};

template <class K>
val<bool> differ(const val<K>& a, const val<K>& b) {
    if constexpr (vector_type<K>)
        return any(a != b);
    else
        return !(a == b);
}

/// The arguments of the kernel, and its writes.
template <class Keys, class Values, class K, class T>
struct keyed_runs {
    using stretch = std::pair<std::int64_t, T>;
    const Keys& keys;
    const Values& values;
    position n;
    array<K> keys_out;
    array<T> values_out;
    array<std::int64_t> count;

    [[nodiscard]] val<bool> begins_run(const position& i) const {
        return i == 0 || [&] { return differ(keys[i - 1], keys[i]); };
    }
    /// `runs` have begun before element `i`, and the last came to `total`.
    void begin(const position& i, const position& runs, const val<T>& total) const {
        keys_out[runs] = keys[i];
        if_(runs > 0, [&] { values_out[runs - 1] = total; });
    }
    void end(const position& runs, const val<T>& total) const {
        values_out[runs - 1] = total;
        count[0] = runs;
    }
};

/// The tiles cover one more element than there is, which begins a run and so ends the last.
template <class T, class Runs, class Op>
void reduce_tile_by_key(const _1D& r, const tiling& cut, const chain<typename Runs::stretch>& tiles, const Runs& io,
                        const Op& op) {
    using K = value_t<decltype(io.keys[0])>;
    using stretch = std::pair<int, T>;
    const join_runs<Op> join{op};
    const int run = cut.per_item;
    const val<int> item = r.local_id();
    const position start = group_of(r) * cut.tile();
    const local_array<K> keys(cut.tile() + 1);
    const local_array<T> values(cut.tile());
    const private_array<K> key(run + 1);
    const private_array<T> x(run);
    key[run] = io.keys[max(start - 1, 0)];
    fetch_tile(r, cut, key, io.keys, io.n, item, cut.group());
    fetch_tile(r, cut, x, io.values, io.n, item, cut.group());
    if_(item == 0, [&] { keys[0] = key[run]; });
    for (auto k : unrolled(run)) keys[1 + item + k * cut.group()] = key[k], values[item + k * cut.group()] = x[k];
    barrier();

    for (auto k : unrolled(run + 1)) key[k] = keys[item * run + k];
    for (auto k : unrolled(run)) x[k] = values[item * run + k];
    var<std::uint32_t> begins = start + item == 0;
    for (auto k : unrolled(run)) begins |= cast<std::uint32_t>(differ<K>(key[k], key[k + 1])) << k;
    const val<int> left = cast<int>(min(io.n - start, cut.tile())) - item * run;
    if_(left < run, [&] { begins = cond(left < 0, 0U, (begins & ((1U << left) - 1)) | 1U << left); });
    const auto begins_at = [&](const val<int>& k) { return (begins & 1U << k) != 0U; };
    for (auto k : unrolled(run - 1)) x[k + 1] = after_any<T>(!begins_at(k + 1), x[k], x[k + 1], op);
    const preceding<stretch> within = across_items<stretch>(r, cut, make<stretch>(popcount(begins), x[run - 1]), join);
    tiles.publish(r, within.total);
    if (tiles.mode == link_mode::publish) return;

    // The first total that an item gives, or a tile, is of a run that began before it.
    const auto completed = [&](const val<T>& before, const val<int>& slot) {
        return cond(
            begins_at(0), [&] { return before; }, [&] { return val<T>(op(before, val<T>(values[slot]))); });
    };
    if_(begins != 0U, [&] {
        const val<int> first = cond(item > 0, within.before.first, 0);
        var<int> slot = first;
        for (auto k : unrolled(run))
            if_(begins_at(k), [&] {
                keys[slot] = key[k + 1];
                values[slot++] = x[max(k - 1, 0)];
            });
        if_(item > 0, [&] { values[first] = completed(within.before.second, first); });
    });
    const val<typename Runs::stretch> earlier = tiles.before(r, within.total, join);
    const position runs_before = cond(start > 0, earlier.first, 0);
    for (auto slot : loop(item, val<int>(within.total.first), cut.group())) {
        const position runs = runs_before + slot;
        if_(slot > 0, [&] { io.values_out[runs - 1] = values[slot]; }).else_if(start > 0, [&] {
            io.values_out[runs - 1] = completed(earlier.second, 0);
        });
        if_(slot == within.total.first - 1 && start + cut.tile() > io.n, [&] { io.count[0] = runs; }).else_([&] {
            io.keys_out[runs] = keys[slot];
        });
    }
}

template <class T, class Runs, class Op>
void reduce_block_by_key(const _1D& r, int block, const chain<typename Runs::stretch>& blocks, const Runs& io,
                         const Op& op) {
    const bool writes = blocks.mode != link_mode::publish;
    const position first = group_of(r) * block, end = min(first + block, io.n);
    var<std::int64_t> runs;
    var<T> total = io.values[first];
    if (writes)
        if_(first > 0, [&] {
            runs = blocks.recall(r).first;
            total = blocks.recall(r).second;
        });
    for (auto i : loop(first, end))
        if_(io.begins_run(i), [&] {
            if (writes) io.begin(i, runs, total);
            runs += 1;
            total = io.values[i];
        }).else_if(i > first || writes, [&] { total = op(total, val<T>(io.values[i])); });
    if (writes)
        if_(end == io.n, [&] { io.end(runs, total); });
    else
        blocks.publish(r, make<typename Runs::stretch>(runs, total));
}

/// The number of runs of equal keys.
template <view Keys>
std::size_t count_runs(job& work, const Keys& keys, location where) {
    const auto begins = [](const auto& all, const position& i) {
        return i == 0 || [&] { return differ(all[i - 1], all[i]); };
    };
    return count_matches(work,
                         mapped(begins, indexable<Keys>{{}, keys},
                                iota<std::int64_t>(provider(keys.owner(where)), keys.shape().size()), where),
                         std::identity{}, where);
}

struct reduce_by_key_function {
    template <input Keys, input Values, class K, int KeyRank, class T, int Rank, class Op = unordered,
              ordering Order = unordered>
    std::size_t operator()(const Keys& keys, const Values& values, const buffer<K, KeyRank>& keys_out,
                           const buffer<T, Rank>& values_out, const Op& op = {}, const Order& order = {},
                           location where = location::current()) const {
        using stretch = std::pair<std::int64_t, T>;
        job work("reduce_by_key", owner_of(keys, where), order_among(op, order), where);
        const auto key_view = work.accept(keys);
        const auto value_view = work.accept(values);
        const auto combine = work.accept_operator<std::plus<>, T>(op);
        work.separate(key_view, keys_out), work.separate(value_view, keys_out), work.separate(keys_out, values_out);
        work.separate(key_view, values_out), work.separate(value_view, values_out);
        const std::size_t n = key_view.shape().size(), room = std::min(keys_out.size(), values_out.size());
        if (value_view.shape().size() != n)
            work.refuse(
                "there are " + std::to_string(n) + " keys but " + std::to_string(value_view.shape().size()) + " values",
                "Pass one for each.");
        if (n == 0) return work.wait(), 0;
        if (room < n) work.require_room(count_runs(work, key_view, where), room);

        constexpr std::size_t element_bytes = sizeof(element_t<Keys>) + sizeof(T);
        const bool tiled = uses_tiles<stretch, element_t<Keys>>(work);
        const tiling cut = tiled ? tiling_for(work.device(), gpu_tuning_of(work).runs, element_bytes, 31, true)
                                 : tiling{1, 1, block_size(work)};
        const auto kernel = [&]<class A, class B>(const _1D& r, const chain<stretch>& tiles, const A& all_keys,
                                                  const B& all_values, const position& size, const array<K>& first_keys,
                                                  const array<T>& totals, const array<std::int64_t>& runs) {
            const keyed_runs<A, B, K, T> io{all_keys, all_values, size, first_keys, totals, runs};
            if (tiled)
                reduce_tile_by_key<T>(r, cut, tiles, io, combine);
            else
                reduce_block_by_key<T>(r, cut.per_item, tiles, io, combine);
        };
        const buffer<std::int64_t> count = work.result<std::int64_t>();
        constexpr posting form{static_cast<int>(alignof(stretch) + sizeof(T)), true};
        launch_chained<stretch>(work, "reduce_by_key", cut, form, tiled ? n + 1 : n, element_bytes,
                                join_runs<decltype(combine)>{combine}, kernel, key_view, value_view, wide(n),
                                flat(keys_out), flat(values_out), count);
        return static_cast<std::size_t>(work.fetch(count));
    }
};

}  // namespace detail

/// `reduce_by_key(keys, values, keys_out, values_out, op = std::plus<>{})` reduces each run of equal keys, and returns
/// the number of runs.
inline constexpr detail::reduce_by_key_function reduce_by_key{};

}  // namespace quoth
