// Contract: `init` and the elements, converted to the type of `init`, are combined in order, so `op` need only be
// associative. The grouping depends on the size and the device alone, so a float result has the same bits on every run.
//
// Method: each pass leaves one value for each group, until one group is left, which also takes `init`. On a GPU, groups
// stride over the input if the operator commutes, and otherwise take a tile each. On a CPU, each item takes a block.
//
// Scratch: one value for each group, under 0.5% of the input.
#pragma once

#include <quoth/algorithm/sweep.hpp>

namespace quoth {
namespace detail {

/// A pass reduces each row of `n` elements to `parts` values; a flat input is one row. This is one group's place in it.
template <class T, class In>
struct row_part {
    row_part(const position& worker, const In& all, const position& length, const position& parts_in_row)
        : in(all),
          n(length),
          parts(parts_in_row),
          index(worker),
          row(divided(worker, parts_in_row)),
          part(worker - row * parts),
          start(row * n) {}

    /// Groups are counted in 32 bits, where division is several times faster.
    static position divided(const position& a, const position& b) {
        return cast<std::uint32_t>(a) / cast<std::uint32_t>(b);
    }

    val<T> operator[](const position& i) const { return in[start + i]; }

    /// With `init` if it is the row's only part.
    template <class Init, class Op>
    void store(const array<T>& out, const Init& init, const val<T>& total, const Op& op) const {
        if constexpr (std::is_same_v<value_t<Init>, no_init>)
            out[index] = total;
        else
            out[index] = cond(
                parts == 1, [&] { return val<T>(op(init, total)); }, [&] { return total; });
    }

    /// Combines and stores the `own` values of the group's first `holders` items.
    template <class Init, class Op>
    void store(const _1D& r, const array<T>& out, const Init& init, const val<T>& own, const position& holders,
               const Op& op) const {
        const val<T> upto = group_inclusive_scan(own, op);
        if_(r.local_id() == min(holders, r.local_size()) - 1, [&] { store(out, init, upto, op); });
    }

    const In& in;
    position n, parts, index, row, part, start;
};

template <class T, class Op, class Row, class Init>
void reduce_strided(const _1D& r, const Row& in, const Init& init, const array<T>& out, int group, int loads,
                    const val<int>& lead, const Op& op) {
    const val<int> item = aligned_item(r, group, (lead + cast<int>(in.start & 31)) & 31);
    const position tile = in.part * (group * loads), start = tile + item;
    // There is no identity to start from. An item with no elements holds a real one, which is all that `op` may meet.
    var<T> total;
    if_(start >= in.n, [&] { total = in[0]; });
    for_each_batch<T>(in, in.n, start, in.parts * (group * loads), group, loads, [&](const batch<T>& x) {
        var<T> part = x.whole ? fold_tree<T>(
                                    0, loads, [&](int k) { return x[k]; }, op)
                              : x[0];
        if (!x.whole) x.for_each(1, [&](const val<T>& each) { part = op(part, each); });
        total = after_any<T>(x.first > start, total, part, op);
    });
    // Turning the items back keeps the grouping apart from the alignment.
    const local_array<T> totals(group);
    totals[item] = total;
    barrier();
    in.store(r, out, init, totals[r.local_id()], in.n - tile, op);
}

template <class T, class Op, class Row, class Init>
void reduce_tile(const _1D& r, const Row& in, const Init& init, const array<T>& out, int group, int run, const Op& op) {
    const position tile = in.part * (group * run), first = tile + r.local_id() * run;
    var<T> total;
    if_(first + run <= in.n, [&] {
        total = fold_tree<T>(
            0, run, [&](int k) { return in[first + k]; }, op);
    }).else_([&] {
        total = in[min(first, in.n - 1)];
        for (auto i : loop(first + 1, in.n)) total = op(total, in[i]);
    });
    in.store(r, out, init, total, (in.n - tile + (run - 1)) / run, op);
}

/// `element(0)` to `element(count - 1)`, of which there is at least one, combined by one item, `batch` at a time.
template <class T, class Op, class Element>
val<T> reduce_in_order(const Element& element, const position& count, int batch, const Op& op) {
    const position batches = count / batch;
    var<T> total = element(position(0));
    for (auto b : loop(batches)) {
        const val<T> part = fold_tree<T>(
            0, batch, [&](int k) { return val<T>(element(b * batch + k)); }, op);
        total = cond(
            b == 0, [&] { return part; }, [&] { return val<T>(op(total, part)); });
    }
    for (auto i : loop(max(batches * batch, 1), count)) total = op(total, val<T>(element(i)));
    return total;
}

/// Elements `first` to `end - 1` of `in`, of which there is at least one, combined by one item of a CPU.
template <class T, class Op, class In>
val<T> reduce_block(const In& in, const position& first, const position& end, const Op& op) {
    if constexpr (commutes<Op, T>) {
        // Independent accumulators, which the driver turns into vector registers.
        const int lanes =
            static_cast<int>(std::bit_floor(static_cast<unsigned>(fitting<T>(any_cpu_tuning.reduce_bytes, 64))));
        const position rows = (end - first) / lanes;
        var<T> total = in[first];
        if_(rows > 0, [&] {
            private_array<T> sums(lanes);
            for (auto k : loop(lanes)) sums[k] = in[first + k];
            for (auto row : loop(1, rows))
                for (auto k : loop(lanes)) sums[k] = op(val<T>(sums[k]), val<T>(in[first + row * lanes + k]));
            for (int half = lanes / 2; half > 0; half /= 2)
                for (auto k : loop(half)) sums[k] = op(val<T>(sums[k]), val<T>(sums[k + half]));
            total = sums[0];
        });
        for (auto i : loop(first + max(rows * lanes, 1), end)) total = op(total, val<T>(in[i]));
        return total;
    } else {
        return reduce_in_order<T>([&](const position& i) { return in[first + i]; }, end - first, fitting<T>(128, 16),
                                  op);
    }
}

/// Reduces each of `out.size()` rows of `in`. `op` has been identified.
template <class T, view In, class Init, class Op>
void reduce_rows(job& work, const In& in, const buffer<T>& out, const Init& init, const Op& op) {
    const std::size_t rows = out.size(), n = in.shape().size() / std::max<std::size_t>(rows, 1);
    if constexpr (std::is_same_v<Init, T>)
        if (n == 0) return work.fill(out, init);

    const gpu_tuning& tuned = gpu_tuning_of(work);
    const bool tiled = uses_tiles<T>(work);
    const int group = tiled ? group_within(work.device(),
                                           rows > 1 && n < 2048           ? 32
                                           : rows > 1 || !commutes<Op, T> ? tuned.group / 2
                                                                          : tuned.group,
                                           2 * sizeof(T))
                            : 1;
    const int per_item =
        tiled ? fitting<T>(commutes<Op, T> ? tuned.reduce_bytes : tuned.ordered_bytes, 16) : block_size(work);
    std::size_t parts = divide_up(n, group * per_item);
    // A second launch costs more than a few more rounds of one group.
    if (tiled && commutes<Op, T>)
        parts = parts <= 4
                    ? 1
                    : std::min(parts,
                               divide_up(work.device().cores * static_cast<std::size_t>(tuned.reduce_groups_per_core),
                                         rows));

    const auto kernel = [&](const _1D& r, const auto& all, const position& length, const position& parts_in_row,
                            const val<int>& lead, const val<Init>& first, const array<T>& to) {
        r.require_local_size(group);
        const row_part<T, std::remove_cvref_t<decltype(all)>> own(group_of(r), all, length, parts_in_row);
        if (!tiled)
            own.store(to, first, reduce_block<T>(own, own.part * per_item, min((own.part + 1) * per_item, length), op),
                      op);
        else if constexpr (commutes<Op, T>)
            reduce_strided(r, own, first, to, group, per_item, lead, op);
        else
            reduce_tile(r, own, first, to, group, per_item, op);
    };
    const buffer<T> partials = parts == 1 ? out : work.scratch<T>(rows * parts);
    work.launch("reduce", groups_of(group, rows * parts), {group, per_item}, kernel, in, wide(n), wide(parts),
                in.lead(), init, partials);
    if (parts > 1) reduce_rows(work, as_view(partials), out, init, op);
}

struct reduce_function {
    template <input In, storable T, class Op = unordered, ordering Order = unordered>
    T operator()(const In& in, const T& init, const Op& op = {}, const Order& order = {},
                 location where = location::current()) const {
        job work("reduce", owner_of(in, where), order_among(op, order), where);
        const auto viewed = work.accept(in);
        const buffer<T> result = work.result<T>();
        reduce_rows(work, viewed, result, init, work.accept_operator<std::plus<>, T>(op));
        return work.fetch(result);
    }
};

struct reduce_into_function {
    template <input In, class T, int Rank, class Op = unordered, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, const std::type_identity_t<T>& init, const Op& op = {},
                    const Order& order = {}, location where = location::current()) const {
        job work("reduce_into", owner_of(in, where), order_among(op, order), where);
        const auto viewed = work.accept(in);
        work.separate(viewed, out);
        if (out.size() != 1)
            work.refuse("the output has " + std::to_string(out.size()) + " elements",
                        "Pass a buffer or a slice of one.");
        reduce_rows(work, viewed, flat(out), init, work.accept_operator<std::plus<>, T>(op));
        return conclude<Op, Order>(work);
    }
};

}  // namespace detail

/// `reduce(in, init, op = std::plus<>{})` combines `init` and all elements in order, in the type of `init`.
inline constexpr detail::reduce_function reduce{};

/// `reduce_into(in, out, init, op = std::plus<>{})` leaves that in a buffer of one element, without waiting.
inline constexpr detail::reduce_into_function reduce_into{};

}  // namespace quoth
