// Contract: `out[i]` combines, in order and in the output's type, the elements up to i; for an exclusive scan, `init`
// and those before i. `op` need only be associative. `out` may be exactly an input. Floats repeat from run to run.
//
// Method: tiles are linked as chain.hpp says, which on NVIDIA takes one pass. A subgroup reads and writes along its
// lanes, and turns each piece in local memory, so that an item scans a run by itself. On a CPU, an item takes a block.
//
// Scratch: a status line or a total for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/chain.hpp>
#include <quoth/algorithm/reduce.hpp>

namespace quoth {
namespace detail {

/// Scans a subgroup's share, which `x` holds with lanes next to each other, and returns its total. The first element of
/// an exclusive scan is left without meaning.
template <class T, class Op>
val<T> scan_share(const _1D& r, const tiling& cut, int run, bool exclusive, const array<T>& x, const Op& op) {
    const int lanes = cut.lanes, piece = lanes * run;
    const val<int> lane = r.lane_id();
    // A spare place after each 128 bytes keeps the lanes' runs in different banks.
    const int row = std::max(run, fitting<T>(128, 32)), room = piece + piece / row;
    const local_array<T> turned(lanes == 1 ? 1 : cut.subgroups * room);
    const auto at = [&](const val<std::uint32_t>& i) {
        return turned[r.subgroup_id() * room + i + i / static_cast<std::uint32_t>(row)];
    };
    const auto turn = [&](const val<int>& first, bool to_runs) {
        if (lanes == 1) return;
        for (auto e : unrolled(run)) at(to_runs ? e * lanes + lane : lane * run + e) = x[first + e];
        subgroup_barrier();
        for (auto e : unrolled(run)) x[first + e] = at(to_runs ? lane * run + e : e * lanes + lane);
        subgroup_barrier();
    };
    var<T> carry;
    for (auto p : unrolled(cut.per_item / run)) {
        const val<int> first = p * run;
        turn(first, true);
        const val<T> own = fold_tree<T>(
            0, run, [&](int e) { return val<T>(x[first + e]); }, op);
        const val<T> upto = after_any<T>(p > 0, carry, subgroup_inclusive_scan(own, op), op);
        const val<T> below = subgroup_shuffle_up(upto, 1);
        var<T> running = cond(lane > 0, below, carry);
        carry = subgroup_shuffle(upto, lanes - 1);
        for (auto e : unrolled(run)) {
            const val<T> next = after_any<T>(e > 0 || p > 0 || lane > 0, running, x[first + e], op);
            x[first + e] = exclusive ? val<T>(running) : next;
            running = next;
        }
        turn(first, false);
    }
    return carry;
}

template <class T, class In, class Init, class Op>
void scan_tile(const _1D& r, const tiling& cut, int run, const chain<T>& tiles, const In& in, const val<Init>& init,
               const array<T>& out, const Op& op) {
    constexpr bool exclusive = !std::is_same_v<Init, no_init>;
    const position n = out.template size<std::int64_t>(), tile = group_of(r) * cut.tile();
    const position first = tile + r.subgroup_id() * cut.share() + r.lane_id();
    const val<bool> whole = tile + cut.tile() <= n;
    const private_array<T> x(cut.per_item);
    if_(whole, [&] {
        for (auto k : unrolled(cut.per_item)) x[k] = in[first + k * cut.lanes];
    }).else_([&] {
        for (auto k : unrolled(cut.per_item)) x[k] = in[min(first + k * cut.lanes, n - 1)];
    });
    const preceding<T> within = across_subgroups<T>(r, cut, scan_share<T>(r, cut, run, exclusive, x, op), op);
    const val<T> earlier_tiles = tiles.before(r, within.total, op);
    if (tiles.mode == link_mode::publish) return;

    const val<bool> later_tile = r.group_id() > 0, later_share = r.subgroup_id() > 0;
    var<T> before = cond(later_share, after_any<T>(later_tile, earlier_tiles, within.before, op), earlier_tiles);
    if constexpr (exclusive)
        before = cond(
            later_tile || later_share, [&] { return val<T>(op(init, before)); }, [&] { return init; });
    const auto result = [&](const val<int>& k) {
        if constexpr (exclusive)
            return cond(
                k == 0 && r.lane_id() == 0, [&] { return val<T>(before); },
                [&] { return val<T>(op(before, val<T>(x[k]))); });
        else
            return after_any<T>(later_tile || later_share, before, x[k], op);
    };
    if_(whole, [&] {
        for (auto k : unrolled(cut.per_item)) out[first + k * cut.lanes] = result(k);
    }).else_([&] {
        for (auto k : unrolled(cut.per_item))
            if_(first + k * cut.lanes < n, [&] { out[first + k * cut.lanes] = result(k); });
    });
}

template <class T, class In, class Init, class Op>
void scan_block(const _1D& r, int block, const chain<T>& blocks, const In& in, const val<Init>& init,
                const array<T>& out, const Op& op) {
    const position first = group_of(r) * block, end = min(first + block, out.template size<std::int64_t>());
    if (blocks.mode == link_mode::publish) return blocks.publish(r, reduce_block<T>(in, first, end, op));
    const val<T> before = blocks.recall(r);
    var<T> running = after_any<T>(first > 0, before, in[first], op);
    if constexpr (std::is_same_v<Init, no_init>) {
        out[first] = running;
        for (auto i : loop(first + 1, end).unroll(4)) out[i] = running = op(running, val<T>(in[i]));
    } else {
        running = op(init, running);
        out[first] = cond(
            first > 0, [&] { return val<T>(op(init, before)); }, [&] { return init; });
        for (auto i : loop(first + 1, end).unroll(4)) {
            const val<T> x = in[i];
            out[i] = running;
            running = op(running, x);
        }
    }
}

/// Inclusive if `init` is `no_init`. `op` has been identified.
template <class T, view In, class Init, class Op>
void scan_elements(job& work, const In& in, const buffer<T>& out, const Init& init, const Op& op) {
    const gpu_tuning& tuned = gpu_tuning_of(work);
    const bool tiled = uses_tiles<T>(work);
    tiling cut = tiled ? tiling_for<T>(work.device(), tuned.scan, 64, 0) : tiling{1, 1, block_size(work)};
    const int run = std::min(
        static_cast<int>(std::bit_floor(static_cast<unsigned>(fitting<T>(tuned.scan_run_bytes, 16)))), cut.per_item);
    cut.per_item -= cut.per_item % run;
    const auto kernel = [&](const _1D& r, const chain<T>& tiles, const auto& from, const val<Init>& first,
                            const array<T>& to) {
        if (tiled)
            scan_tile<T>(r, cut, run, tiles, from, first, to, op);
        else
            scan_block<T>(r, cut.per_item, tiles, from, first, to, op);
    };
    launch_chained<T>(work, "scan", cut, run, out.size(), sizeof(T), op, kernel, in, init, out);
}

template <class In, class T, int Rank, class Init, class Op, class Order>
auto scan(const char* name, const In& in, const buffer<T, Rank>& out, const Init& init, const Op& op,
          const Order& order, location where) {
    job work(name, owner_of(in, where), order_among(op, order), where);
    const auto viewed = work.accept(in);
    work.separate(viewed, out, aliasing::same_elements);
    work.match(viewed.shape(), out.erased().shape);
    scan_elements(work, viewed, flat(out), init, work.accept_operator<std::plus<>, T>(op));
    return conclude<Op, Order>(work);
}

struct inclusive_scan_function {
    template <input In, class T, int Rank, class Op = unordered, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, const Op& op = {}, const Order& order = {},
                    location where = location::current()) const {
        return scan("inclusive_scan", in, out, no_init{}, op, order, where);
    }
};

struct exclusive_scan_function {
    template <input In, class T, int Rank, class Op = unordered, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, const std::type_identity_t<T>& init, const Op& op = {},
                    const Order& order = {}, location where = location::current()) const {
        return scan("exclusive_scan", in, out, init, op, order, where);
    }
};

}  // namespace detail

/// `inclusive_scan(in, out, op = std::plus<>{})` sets `out[i]` to the combination of `in[0]` to `in[i]`.
inline constexpr detail::inclusive_scan_function inclusive_scan{};

/// `exclusive_scan(in, out, init, op = std::plus<>{})` sets `out[i]` to that of `init` and `in[0]` to `in[i - 1]`.
inline constexpr detail::exclusive_scan_function exclusive_scan{};

}  // namespace quoth
