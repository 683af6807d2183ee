// Contract: `init` and the elements, converted to the type of `init`, are combined in order, so `op` need only be
// associative. The grouping depends on the size and the device alone, so a float result has the same bits on every run.
//
// Method: each pass leaves one value for each group, until one group is left, which also takes `init`. On a GPU, groups
// stride over the input if the operator commutes, and otherwise take a tile each. On a CPU, each item takes a block.
//
// Scratch: one value for each group, under 0.5% of the input.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth {
namespace detail {

/// Stores the result of one group: with `init` if it is the only one.
template <class T, class Op>
void store_partial(const _1D& r, const array<T>& out, const val<T>& init, const val<T>& total, const Op& op) {
    if_(r.num_groups() == 1, [&] { out[0] = op(init, total); }).else_([&] { out[r.group_id()] = total; });
}

/// The `own` values of the group's first `holders` items, combined and stored.
template <class T, class Op>
void finish_group(const _1D& r, const array<T>& out, const val<T>& init, const val<T>& own, const position& holders,
                  const Op& op) {
    const val<T> upto = group_inclusive_scan(own, op);
    if_(r.local_id() == min(holders, r.local_size()) - 1, [&] { store_partial(r, out, init, upto, op); });
}

template <class T, class Op>
auto reduce_strided(int group, int loads, const Op& op) {
    return [=, &op](const _1D& r, const auto& in, const position& n, const val<T>& init, const array<T>& out) {
        r.require_local_size(group);
        const position tile = r.group_id<std::int64_t>() * (group * loads),
                       stride = r.num_groups<std::int64_t>() * (group * loads);
        var<std::int64_t> next = tile + r.local_id();
        const auto whole_tile = [&] {
            const position first = next;
            return fold_tree<T>(
                0, loads, [&](int k) { return val<T>(in[first + k * group]); }, op);
        };
        // With no identity to start from, an item starts from its first tile, or from its first element.
        var<T> total;
        if_(next + (loads - 1) * group < n, [&] {
            total = whole_tile();
            next += stride;
        }).else_([&] {
            total = in[min(next, n - 1)];
            next = cond(next < n, next + group, n);
        });
        while_([&] { return next + (loads - 1) * group < n; },
               [&] {
                   total = op(total, whole_tile());
                   next += stride;
               });
        for (auto i : loop(next, n, group)) total = op(total, val<T>(in[i]));
        finish_group<T>(r, out, init, total, n - tile, op);
    };
}

template <class T, class Op>
auto reduce_tiles(int group, int run, const Op& op) {
    return [=, &op](const _1D& r, const auto& in, const position& n, const val<T>& init, const array<T>& out) {
        r.require_local_size(group);
        const position tile = r.group_id<std::int64_t>() * (group * run), first = tile + r.local_id() * run;
        var<T> total;
        if_(first + run <= n, [&] {
            total = fold_tree<T>(
                0, run, [&](int k) { return val<T>(in[first + k]); }, op);
        }).else_([&] {
            total = in[min(first, n - 1)];
            for (auto i : loop(first + 1, n)) total = op(total, val<T>(in[i]));
        });
        finish_group<T>(r, out, init, total, (n - tile + (run - 1)) / run, op);
    };
}

/// Elements `first` to `end - 1` of `in`, of which there is at least one, combined by one item of a CPU.
template <class T, class Op, class In>
val<T> reduce_run(const In& in, const position& first, const position& end, const Op& op) {
    const int lanes = commutes<Op, T> ? fitting<T>(any_cpu_tuning.reduce_bytes, 64) : fitting<T>(128, 16);
    const position rows = (end - first) / lanes;
    var<T> total = in[first];
    if_(rows > 0, [&] {
        if constexpr (commutes<Op, T>) {
            // Independent accumulators, which the driver turns into vector registers.
            private_array<T> sums(lanes);
            for (auto k : loop(lanes)) sums[k] = in[first + k];
            for (auto row : loop(1, rows))
                for (auto k : loop(lanes)) sums[k] = op(val<T>(sums[k]), val<T>(in[first + row * lanes + k]));
            for (int half = static_cast<int>(std::bit_ceil(static_cast<unsigned>(lanes))) / 2, live = lanes; half > 0;
                 live = half, half /= 2)
                for (auto k : loop(live - half)) sums[k] = op(val<T>(sums[k]), val<T>(sums[k + half]));
            total = sums[0];
        } else {
            for (auto row : loop(rows)) {
                const val<T> part = fold_tree<T>(
                    0, lanes, [&](int k) { return val<T>(in[first + row * lanes + k]); }, op);
                if_(row == 0, [&] { total = part; }).else_([&] { total = op(total, part); });
            }
        }
    });
    for (auto i : loop(first + max(rows * lanes, 1), end)) total = op(total, val<T>(in[i]));
    return total;
}

template <class T, class Op>
auto reduce_blocks(int block, const Op& op) {
    return [=, &op](const _1D& r, const auto& in, const position& n, const val<T>& init, const array<T>& out) {
        r.require_local_size(1);
        const position first = r.group_id<std::int64_t>() * block;
        store_partial(r, out, init, reduce_run<T>(in, first, min(first + block, n), op), op);
    };
}

/// Leaves the result in `out`. `op` has been identified.
template <class T, view In, class Op>
void reduce_to(job& work, const In& in, const buffer<T>& out, const T& init, const Op& op) {
    const std::size_t n = in.shape().size();
    const auto pass = [&](int group, int per_item, std::size_t groups, const auto& kernel) {
        const buffer<T> partials = groups == 1 ? out : work.scratch<T>(groups);
        work.launch("reduce", groups_of(group, groups), {group, per_item}, kernel, in, wide(n), init, partials);
        if (groups > 1) reduce_to(work, as_view(partials), out, init, op);
    };
    if (n == 0)
        return work.launch(
            "store", _1D(1), {}, [](const _1D&, const val<T>& x, const array<T>& to) { to[0] = x; }, init, out);
    if (work.kind() == device_kind::cpu)
        return pass(1, any_cpu_tuning.block, divide_up(n, any_cpu_tuning.block),
                    reduce_blocks<T>(any_cpu_tuning.block, op));

    const gpu_tuning& tuned = gpu_tuning_of(work);
    const int group = group_within(work.device(), tuned.group, sizeof(T));
    const int per_item =
        std::max(fitting<T>(commutes<Op, T> ? tuned.reduce_bytes : tuned.ordered_bytes, 16), 256 / group);
    const std::size_t tiles = divide_up(n, static_cast<std::size_t>(group) * static_cast<std::size_t>(per_item));
    if constexpr (commutes<Op, T>) {
        // A second launch costs more than a few more rounds of one group.
        const std::size_t most = work.device().cores * static_cast<std::size_t>(tuned.groups_per_core);
        pass(group, per_item, tiles <= 4 ? 1 : std::min(tiles, most), reduce_strided<T>(group, per_item, op));
    } else {
        pass(group, per_item, tiles, reduce_tiles<T>(group, per_item, op));
    }
}

template <class T, input In, class Op>
T reduce_value(job& work, const In& in, const T& init, const Op& op) {
    const auto viewed = work.accept(in);
    identify_function<val<T>, val<T>>(work, op);
    const buffer<T> result = work.scratch<T>(1);
    reduce_to(work, viewed, result, init, op);
    return work.fetch(result, init);
}

struct reduce_function {
    template <input In, storable T, class Op = unordered, ordering Order = unordered>
    T operator()(const In& in, const T& init, const Op& op = {}, const Order& order = {},
                 location where = location::current()) const {
        job work("reduce", owner_of(in, where), order_among(op, order), where);
        return reduce_value(work, in, init, operator_or<std::plus<>>(op));
    }
};

struct reduce_into_function {
    template <input In, class T, int Rank, class Op = unordered, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, const std::type_identity_t<T>& init, const Op& op = {},
                    const Order& order = {}, location where = location::current()) const {
        job work("reduce_into", owner_of(in, where), order_among(op, order), where);
        const auto viewed = work.accept(in);
        const auto combine = operator_or<std::plus<>>(op);
        work.separate(viewed, out);
        if (out.size() != 1)
            work.refuse("the output has " + std::to_string(out.size()) + " elements",
                        "Pass a buffer or a slice of one.");
        identify_function<val<T>, val<T>>(work, combine);
        reduce_to(work, viewed, flat(out), init, combine);
        return conclude<Op, Order>(work);
    }
};

}  // namespace detail

/// `reduce(in, init, op = std::plus<>{})` combines `init` and all elements in order, in the type of `init`.
inline constexpr detail::reduce_function reduce{};

/// `reduce_into(in, out, init, op = std::plus<>{})` leaves that in a buffer of one element, without waiting.
inline constexpr detail::reduce_into_function reduce_into{};

}  // namespace quoth
