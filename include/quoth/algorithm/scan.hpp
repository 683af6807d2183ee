// Contract: `out[i]` combines, in order and in the output's type, the elements up to i; for an exclusive scan, `init`
// and those before i. `op` need only be associative. `out` may be exactly an input. Floats repeat from run to run.
//
// Method: tiles are linked as chain.hpp says, which on NVIDIA takes one pass. A tile passes through local memory, so
// that the group reads and writes it in order while each item scans a run of it. On a CPU, an item takes a block.
//
// Scratch: a status line or a total for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/chain.hpp>
#include <quoth/algorithm/reduce.hpp>

namespace quoth {
namespace detail {

template <class T, class In, class Init, class Op>
void scan_tile(const _1D& r, const tiling& cut, const chain<T>& tiles, const In& in, const val<Init>& init,
               const array<T>& out, const val<int2>& leads, const Op& op) {
    const int run = cut.per_item;
    const val<int> item = r.local_id(), reader = aligned_item(r, cut.group(), leads.x),
                   writer = aligned_item(r, cut.group(), leads.y);
    const position n = out.template size<std::int64_t>(), start = group_of(r) * cut.tile();
    const local_array<T> staged(cut.tile());
    const private_array<T> x(run);
    fetch_tile(r, cut, x, in, n, reader, cut.group());
    for (auto k : unrolled(run)) staged[reader + k * cut.group()] = x[k];
    barrier();
    for (auto k : unrolled(run)) x[k] = staged[item * run + k];
    for (auto k : unrolled(run - 1)) x[k + 1] = op(val<T>(x[k]), val<T>(x[k + 1]));
    const preceding<T> within = across_items<T>(r, cut, x[run - 1], op);
    tiles.publish(r, within.total);
    if (tiles.mode == link_mode::publish) return;
    for (auto k : unrolled(run)) staged[item * run + k] = after_any<T>(item > 0, within.before, x[k], op);

    var<T> before = tiles.before(r, within.total, op);
    constexpr bool exclusive = !std::is_same_v<Init, no_init>;
    if constexpr (exclusive)
        before = cond(
            start > 0, [&] { return val<T>(op(init, before)); }, [&] { return init; });
    const auto store = [&](const val<int>& i) {
        if constexpr (exclusive)
            out[start + i] = cond(
                i == 0, [&] { return val<T>(before); }, [&] { return val<T>(op(before, val<T>(staged[i - 1]))); });
        else
            out[start + i] = after_any<T>(start > 0, before, staged[i], op);
    };
    if_(start + cut.tile() <= n, [&] {
        for (auto k : unrolled(run)) store(writer + k * cut.group());
    }).else_([&] {
        for (auto i : loop(item, cast<int>(n - start), cut.group())) store(i);
    });
}

/// Lane k of the result is lane `k - By` of `x`; lanes below `By` keep their own.
template <int By, class V, int... K>
val<V> lanes_up(const val<V>& x, std::integer_sequence<int, K...>) {
    return swizzle<(K < By ? K : K - By)...>(x);
}

/// Scans `in[next]` on after `running`, eight at a time in a vector, as far as that goes before `end`.
template <class T, class In, class Op>
void scan_in_vectors(const In& in, const array<T>& out, var<std::int64_t>& next, const position& end, var<T>& running,
                     bool exclusive, const Op& op) {
    constexpr int width = 8;
    constexpr auto lanes = std::make_integer_sequence<int, width>{};
    using line = vec<T, width>;
    const val<line> lane = line{0, 1, 2, 3, 4, 5, 6, 7};
    const auto scan_line = [&] {
        var<line> x;
        for (int k = 0; k < width; ++k) x[k] = in[next + k];
        x = select(val<line>(x), op(lanes_up<1, line>(x, lanes), x), lane >= T{1});
        x = select(val<line>(x), op(lanes_up<2, line>(x, lanes), x), lane >= T{2});
        x = select(val<line>(x), op(lanes_up<4, line>(x, lanes), x), lane >= T{4});
        const val<line> before = running, upto = op(before, x);
        const val<line> result = exclusive ? select(before, lanes_up<1, line>(upto, lanes), lane >= T{1}) : upto;
        for (int k = 0; k < width; ++k) out[next + k] = result[k];
        running = op(running, val<T>(x[width - 1]));
        next += width;
    };
    while_([&] { return next + width <= end; }, scan_line);
}

template <class T, class In, class Init, class Op>
void scan_block(const _1D& r, int block, const chain<T>& blocks, const In& in, const val<Init>& init,
                const array<T>& out, const Op& op) {
    constexpr bool exclusive = !std::is_same_v<Init, no_init>;
    const position first = group_of(r) * block, end = min(first + block, out.template size<std::int64_t>());
    if (blocks.mode == link_mode::publish) return blocks.publish(r, reduce_block<T>(in, first, end, op));
    var<T> running = blocks.recall(r);
    var<std::int64_t> next = first;
    if constexpr (exclusive)
        running = cond(
            first > 0, [&] { return val<T>(op(init, running)); }, [&] { return init; });
    else
        if_(first == 0, [&] { out[0] = running = in[next++]; });
    if constexpr (number<T> && sizeof(T) >= 4 && std::is_same_v<Op, std::plus<>>)
        scan_in_vectors<T>(in, out, next, end, running, exclusive, op);
    for (auto i : loop(next, end)) {
        const val<T> upto = op(running, val<T>(in[i]));
        out[i] = exclusive ? val<T>(running) : upto;
        running = upto;
    }
}

/// Inclusive if `init` is `no_init`. `op` has been identified.
template <class T, view In, class Init, class Op>
void scan_elements(job& work, const In& in, const buffer<T>& out, const Init& init, const Op& op) {
    const bool tiled = uses_tiles<T>(work);
    const tiling cut = tiled ? tiling_for(work.device(), gpu_tuning_of(work).scan, sizeof(T), 63, true)
                             : tiling{1, 1, block_size(work)};
    const auto kernel = [&](const _1D& r, const chain<T>& tiles, const auto& from, const val<Init>& first,
                            const array<T>& to, const val<int2>& leads) {
        if (tiled)
            scan_tile<T>(r, cut, tiles, from, first, to, leads, op);
        else
            scan_block<T>(r, cut.per_item, tiles, from, first, to, op);
    };
    launch_chained<T>(work, "scan", cut, {sizeof(T)}, out.size(), sizeof(T), op, kernel, in, init, out,
                      int2{in.lead(), as_view(out).lead()});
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
