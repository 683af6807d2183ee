// Contract: as `reduce`, along one axis; `out` has the other extents, in their order.
//
// Method: the input is (outer, length, inner). Long contiguous rows take the kernels of `reduce`, and short ones pass
// through local memory. Along any other axis, neighbouring items take neighbouring columns, in parts of the length.
//
// Scratch: one value for each part, under 1% of the input.
#pragma once

#include <quoth/algorithm/reduce.hpp>

namespace quoth {
namespace detail {

inline constexpr std::size_t longest_short_row = 128;

template <class T, view In, class Op>
void reduce_short_rows(job& work, const In& in, const buffer<T>& out, std::size_t length, const T& init, const Op& op) {
    const int loads = fitting<T>(128, 32),
              group = group_within(work.device(), 128, sizeof(T) * static_cast<std::size_t>(loads + 1)),
              tile = group * loads;
    const auto kernel = [&](const _1D& r, const auto& from, const val<int>& n, const val<int>& rows,
                            const val<T>& first, const array<T>& to) {
        r.require_local_size(group);
        local_array<T> staged(tile + tile / 32);
        // Keeps rows of 32 in different banks.
        const auto at = [&](const val<int>& i) { return staged[i + (i >> 5)]; };
        const position row = group_of(r) * rows, start = row * n;
        const val<int> own_rows = min(to.template size<std::int64_t>() - row, rows), last = own_rows * n - 1;
        private_array<T> held(loads);
        for (auto k : unrolled(loads)) held[k] = from[start + min(k * group + r.local_id(), last)];
        for (auto k : unrolled(loads)) at(k * group + r.local_id()) = held[k];
        barrier();
        for (auto own : loop(r.local_id(), own_rows, group)) {
            var<T> total = at(own * n);
            for (auto i : loop(1, n).unroll(8)) total = op(total, val<T>(at(own * n + i)));
            to[row + own] = op(first, total);
        }
    };
    const int rows = tile / static_cast<int>(length);
    work.launch("reduce_short_rows", groups_of(group, divide_up(out.size(), rows)), {group}, kernel, in,
                static_cast<int>(length), rows, init, out);
}

template <class T, view In, class Op>
void reduce_columns(job& work, const In& in, const buffer<T>& out, std::size_t length, std::size_t inner, const T& init,
                    const Op& op) {
    // A CPU's item takes a strip of columns, which its vector units then go along.
    const bool cpu = work.kind() == device_kind::cpu;
    const int strip = cpu && inner >= 16 ? fitting<T>(2048, 512) : 1,
              batch = fitting<T>(gpu_tuning_of(work).reduce_bytes, 16);
    const std::size_t span = cpu || out.size() * length > small_axis_input ? long_axis_part : short_axis_part;
    const std::size_t parts = divide_up(length, span), strips = divide_up(inner, strip);
    const auto kernel = [&](const _1D& r, const auto& from, const position& n, const position& columns,
                            const position& part_length, const val<T>& first, const array<T>& to) {
        const position item = r.global_id<std::int64_t>(), across = (columns + (strip - 1)) / strip,
                       part_count = (n + part_length - 1) / part_length;
        const position line = item / across, column = (item - line * across) * strip, outer = line / part_count;
        const position begin = (line - outer * part_count) * part_length, count = min(part_length, n - begin);
        const position start = (outer * n + begin) * columns + column;
        const auto store = [&](const position& k, const val<T>& total) {
            to[line * columns + column + k] = cond(
                part_count == 1, [&] { return val<T>(op(first, total)); }, [&] { return total; });
        };
        if (strip == 1)
            return store(
                0, reduce_in_order<T>([&](const position& i) { return from[start + i * columns]; }, count, batch, op));
        r.require_local_size(1);
        const position width = min(columns - column, strip);
        private_array<T> sums(strip);
        for (auto k : loop(width)) sums[k] = from[start + k];
        for (auto i : loop(1, count))
            for (auto k : loop(width)) sums[k] = op(val<T>(sums[k]), val<T>(from[start + i * columns + k]));
        for (auto k : loop(width)) store(k, sums[k]);
    };
    const buffer<T> partials = parts == 1 ? out : work.scratch<T>(out.size() * parts);
    work.launch("reduce_columns", _1D(out.size() / inner * parts * strips), {strip, batch}, kernel, in, wide(length),
                wide(inner), wide(span), init, partials);
    if (parts > 1) reduce_columns(work, as_view(partials), out, parts, inner, init, op);
}

struct reduce_axis_function {
    template <input In, class T, int Rank, class Op = unordered, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, int axis, const std::type_identity_t<T>& init,
                    const Op& op = {}, const Order& order = {}, location where = location::current()) const {
        constexpr int rank = view_t<In>::rank;
        static_assert(Rank == std::max(rank - 1, 1),
                      "the output of reduce_axis has one dimension fewer than the input");
        job work("reduce_axis", owner_of(in, where), order_among(op, order), where);
        const auto viewed = work.accept(in);
        const auto combine = work.accept_operator<std::plus<>, T>(op);
        work.separate(viewed, out);
        if (axis < 0 || axis >= rank)
            work.refuse("an input of rank " + std::to_string(rank) + " has no axis " + std::to_string(axis),
                        "Axes count from 0, which is the row.");
        const auto& extents = viewed.shape().extents;
        const auto along = static_cast<std::size_t>(axis);
        shape left{Rank, {1}};
        std::size_t inner = 1;
        for (std::size_t d = 0; d < rank; ++d) {
            if (d != along) left.extents.at(d < along ? d : d - 1) = extents.at(d);
            if (d > along) inner *= extents.at(d);
        }
        if (!agree(left, out.erased().shape))
            work.refuse("the result is " + describe(left) + " but the output is " + describe(out.erased().shape),
                        "Give the output the other extents.");

        const std::size_t length = extents.at(along);
        if (out.size() == 0 || length == 0 || (inner == 1 && length > longest_short_row))
            reduce_rows(work, viewed, flat(out), init, combine);
        else if (inner == 1 && sizeof(T) <= 32 && work.kind() != device_kind::cpu)
            reduce_short_rows(work, viewed, flat(out), length, init, combine);
        else
            reduce_columns(work, viewed, flat(out), length, inner, init, combine);
        return conclude<Op, Order>(work);
    }
};

}  // namespace detail

/// `reduce_axis(in, out, axis, init, op = std::plus<>{})` reduces along one axis: 1 gives a matrix's row sums.
inline constexpr detail::reduce_axis_function reduce_axis{};

}  // namespace quoth
