// Contract: for each run of equal keys, its first key and its values, combined in order in the output's type, go to the
// outputs. Those may be shorter than the input, at the cost of counting first. They may not overlap the inputs.
//
// Method: a scan of (runs begun, total of the latest run), linked as chain.hpp says. The element that begins a run
// writes its own key, and the total of the run before.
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

template <class T, class Runs, class Op>
void reduce_tile_by_key(const _1D& r, const tiling& cut, int run, const chain<typename Runs::stretch>& tiles,
                        const Runs& io, const Op& op) {
    using stretch = std::pair<int, T>;
    const join_runs<Op> join{op};
    const int pieces = cut.per_item / run;
    const position tile = group_of(r) * cut.tile();
    const val<int> lane = r.lane_id(), first = r.subgroup_id() * cut.share() + lane * run,
                   valid = min(io.n - tile, cut.tile());
    const auto place_of = [&](const val<int>& p, const val<int>& e) { return first + p * (cut.lanes * run) + e; };

    const private_array<T> x(cut.per_item);
    var<std::uint32_t> begins;
    const auto load = [&](const auto& index) {
        for (auto p : unrolled(pieces)) {
            var<value_t<decltype(io.keys[0])>> key = io.keys[tile + index(place_of(p, -1))];
            for (auto e : unrolled(run)) {
                const position i = tile + index(place_of(p, e));
                const auto next = io.keys[i];
                x[p * run + e] = io.values[i];
                begins |= cast<std::uint32_t>(differ(key, next) && index(place_of(p, e)) == place_of(p, e))
                          << (p * run + e);
                key = next;
            }
        }
    };
    if_(tile > 0 && valid == cut.tile(), [&] { load([](const val<int>& i) { return i; }); }).else_([&] {
        load([&](const val<int>& i) { return clamp(i, cond(tile > 0, -1, 0), valid - 1); });
        begins |= tile + first == 0;
    });
    const auto element = [&](const val<int>& k) { return make<stretch>(begins >> k & 1U, x[k]); };

    // What lies before each of this item's runs, within its subgroup's share.
    const private_array<stretch> below(pieces);
    var<stretch> carry;
    for (auto p : unrolled(pieces)) {
        const val<stretch> own = fold_tree<stretch>(
            0, run, [&](int e) { return element(p * run + e); }, join);
        const val<stretch> upto = after_any<stretch>(p > 0, carry, subgroup_inclusive_scan(own, join), join);
        const val<stretch> previous = subgroup_shuffle_up(upto, 1);
        below[p] = cond(lane > 0, previous, carry);
        carry = subgroup_shuffle(upto, cut.lanes - 1);
    }
    const preceding<stretch> within = across_subgroups<stretch>(r, cut, carry, join);
    const val<typename Runs::stretch> earlier = tiles.before(r, within.total, join);
    if (tiles.mode == link_mode::publish) return;

    // The first element begins a run, so whatever stands in for what lies before it is dropped.
    const position runs_before = cond(tile > 0, earlier.first, 0);
    const val<stretch> at_tile = make<stretch>(0, cond(tile > 0, earlier.second, x[0]));
    const val<stretch> at_share = cond(
        r.subgroup_id() > 0, [&] { return join(at_tile, within.before); }, [&] { return at_tile; });
    for (auto p : unrolled(pieces))
        if_((begins >> p * run & ((1U << run) - 1)) != 0 || tile + valid == io.n, [&] {
            var<stretch> running = cond(
                p > 0 || lane > 0, [&] { return join(at_share, val<stretch>(below[p])); }, [&] { return at_share; });
            for (auto e : unrolled(run)) {
                const val<stretch> next = element(p * run + e);
                if_(next.first != 0,
                    [&] { io.begin(tile + place_of(p, e), runs_before + running.first, running.second); });
                running = join(val<stretch>(running), next);
                if_(tile + place_of(p, e) == io.n - 1, [&] { io.end(runs_before + running.first, running.second); });
            }
        });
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

        const gpu_tuning& tuned = gpu_tuning_of(work);
        const bool tiled = uses_tiles<stretch, element_t<Keys>>(work);
        tiling cut = tiled ? tiling_for<T>(work.device(), tuned.runs, 32, 0) : tiling{1, 1, block_size(work)};
        const int run = std::min(fitting<T>(tuned.runs_run_bytes, 8), cut.per_item);
        cut.per_item -= cut.per_item % run;
        const auto kernel = [&]<class A, class B>(const _1D& r, const chain<stretch>& tiles, const A& all_keys,
                                                  const B& all_values, const position& size, const array<K>& first_keys,
                                                  const array<T>& totals, const array<std::int64_t>& runs) {
            const keyed_runs<A, B, K, T> io{all_keys, all_values, size, first_keys, totals, runs};
            if (tiled)
                reduce_tile_by_key<T>(r, cut, run, tiles, io, combine);
            else
                reduce_block_by_key<T>(r, cut.per_item, tiles, io, combine);
        };
        const buffer<std::int64_t> count = work.scratch<std::int64_t>(1);
        launch_chained<stretch>(work, "reduce_by_key", cut, run, n, sizeof(element_t<Keys>) + sizeof(T),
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
