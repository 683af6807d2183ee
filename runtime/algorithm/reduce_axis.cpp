#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/reduce_axis.hpp>

#include <fmt/format.h>

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// A group loads `rows` rows of `n` into local memory, in order, and then each item reduces some of them.
void reduce_staged_rows(const _1D& r, int group, int loads, const operation& op, const reader& in, const val<int>& n,
                        const val<int>& rows, const any_val& init, const any_array& out) {
    r.require_local_size(group);
    const int tile = group * loads;
    const any_local_array staged(out.type(), tile + tile / 32);
    // Keeps rows of 32 in different banks.
    const auto at = [&](const val<int>& i) { return staged[i + (i >> 5)]; };
    const position row = group_of(r) * rows, start = row * n;
    const val<int> own_rows = min(out.size() - row, rows), last = own_rows * n - 1;
    const any_private_array held(out.type(), loads);
    for (auto k : unrolled(loads)) held[k] = in[start + min(k * group + r.local_id(), last)];
    for (auto k : unrolled(loads)) at(k * group + r.local_id()) = held[k];
    barrier();
    for (auto own : loop(r.local_id(), own_rows, group)) {
        any_var total = at(own * n);
        for (auto i : loop(1, n).unroll(8)) total = op(total, at(own * n + i));
        out[row + own] = op(init, total);
    }
}

void reduce_short_rows(job& work, const any_view& in, const typed_buffer& out, std::size_t length,
                       const typed_value& init, const operation& op) {
    const int loads = fitting(out.type, 128, 32);
    const int group = group_within(work.device(), 128, out.type->size * static_cast<std::size_t>(loads + 1));
    const int rows = group * loads / static_cast<int>(length);
    work.launch({"reduce_short_rows", groups_of(group, divide_up(out.size(), rows))}, reduce_staged_rows, group, loads,
                op, in, static_cast<int>(length), rows, init, out);
}

/// For an operator that commutes. Each row of `n` has a `team` of items, each with `loads` elements in flight.
void reduce_rows_in_teams(const _1D& r, int group, int team, int loads, const operation& op, const reader& in,
                          const val<int>& n, const any_val& init, const any_array& out) {
    r.require_local_size(group);
    const int teams = group / team;
    const val<int> item = r.local_id() & (group - 1), member = item % team;
    const position first_row = group_of(r) * teams, row = min(first_row + item / team, out.size() - 1);
    const reader own = in.row(row, row * n);
    const any_private_array x(out.type(), loads);
    any_var total(out.type());
    for (auto first : loop(member, n, team * loads).unroll(1)) {
        for (auto k : unrolled(loads)) x[k] = own[min(first + k * team, n - 1)];
        total = after_any(first >= team, total, x[0], op);
        for (auto k : loop(1, loads).unroll()) if_(first + k * team < n, [&] { total = op(total, x[k]); });
    }
    // The gaps keep the teams in different banks.
    const any_local_array totals(out.type(), teams, team + 1);
    totals(item / team, member) = total;
    barrier();
    if_((item < teams) & (first_row + item < out.size()), [&] {
        out[first_row + item] = op(init, fold_tree(
                                             team, [&](int k) { return any_val(totals(item, k)); }, op));
    });
}

/// Whether the rows are so many, and so short, that a group for each would cost more to start than to run.
bool suits_teams(const job& work, const typed_buffer& out, std::size_t length, const operation& op) {
    constexpr std::size_t longest = 4096;
    return work.strategy().uses_tiles(out.type) && op.commutes() && length <= longest &&
           out.size() * 16 >= length * work.device().cores &&
           group_within(work.device(), 256, 2 * out.type->size) == 256;
}

void reduce_in_teams(job& work, const any_view& in, const typed_buffer& out, std::size_t length,
                     const typed_value& init, const operation& op) {
    constexpr int group = 256;
    const int team = length * out.type->size < 2048 ? 16 : 32;
    work.launch({"reduce_rows", groups_of(group, divide_up(out.size(), group / team))}, reduce_rows_in_teams, group,
                team, fitting(out.type, 32, 8), op, {in, {out.size(), length}}, static_cast<int>(length), init, out);
}

/// An item takes one part of the length of `strip` neighbouring columns.
void reduce_strips(const _1D& r, int strip, int batch, const operation& op, const reader& in, const position& n,
                   const position& columns, const position& part_length, const any_val& init, const any_array& out) {
    const position item = r.global_id<std::int64_t>();
    const position strips = (columns + (strip - 1)) / strip, parts = (n + part_length - 1) / part_length;
    const position line = item / strips, column = (item - line * strips) * strip, outer = line / parts;
    const position begin = (line - outer * parts) * part_length, count = min(part_length, n - begin);
    const position start = (outer * n + begin) * columns + column;
    const auto element = [&](const position& i, const position& k) {
        return in.at({start + i * columns + k, {outer, begin + i, column + k}});
    };
    const auto store = [&](const position& k, const any_val& total) {
        out[line * columns + column + k] = after_any(parts == 1, init, total, op);
    };
    if (strip == 1) {
        const auto down_column = [&](const position& i) { return element(i, 0); };
        return store(0, reduce_in_order(down_column, count, batch, op));
    }
    r.require_local_size(1);
    const position width = min(columns - column, strip);
    const any_private_array sums(out.type(), strip);
    for (auto k : loop(width)) sums[k] = element(0, k);
    // Several rows at a time spare loads and stores of the sums, and keep as many streams of memory in flight.
    const int rows = fitting(out.type(), 32, 4);
    const position whole = count - (count - 1) % rows;
    for (auto i : loop(1, whole, rows))
        for (auto k : loop(width)) {
            any_var total = sums[k];
            for (int row = 0; row < rows; ++row) total = op(total, element(i + row, k));
            sums[k] = total;
        }
    for (auto i : loop(whole, count))
        for (auto k : loop(width)) sums[k] = op(sums[k], element(i, k));
    for (auto k : loop(width)) store(k, sums[k]);
}

/// How much of an axis one item reduces. Long parts keep the partial results under 1% of the input, and short ones
/// give a GPU enough items on a small input.
std::size_t part_length_for(const strategy& chosen, std::size_t elements) {
    constexpr std::size_t long_part = 256, short_part = 32, small_input = std::size_t{1} << 22;
    return chosen.cooperates && elements <= small_input ? short_part : long_part;
}

void reduce_columns(job& work, const any_view& in, const typed_buffer& out, std::size_t length, std::size_t inner,
                    const typed_value& init, const operation& op) {
    const strategy& chosen = work.strategy();
    // A CPU's item takes a strip of columns, which its vector units then go along.
    constexpr std::size_t narrowest_strip = 16;
    const int strip = !chosen.cooperates && inner >= narrowest_strip ? fitting(out.type, 8192, 2048) : 1;
    const int batch = fitting(out.type, chosen.gpu.reduce_bytes, 16);
    const std::size_t outer = out.size() / inner;
    const std::size_t part_length = part_length_for(chosen, in.size()), parts = divide_up(length, part_length);
    const typed_buffer partials = parts == 1 ? out : work.scratch(out.type, out.size() * parts);
    work.launch({"reduce_columns", _1D(outer * parts * divide_up(inner, strip))}, reduce_strips, strip, batch, op,
                {in, {outer, length, inner}}, wide(length), wide(inner), wide(part_length), init, partials);
    if (parts > 1) reduce_columns(work, view_of(partials), out, parts, inner, init, op);
}

/// For an operator that commutes. A group takes `across` columns of one part of the length, and its items take the rows
/// in turn. The range is (outer, parts, strips of columns).
void reduce_columns_together(const _3D& r, int across, int members, int batch, const operation& op, const reader& in,
                             const position& n, const position& columns, const position& part_length,
                             const any_val& init, const any_array& out) {
    r.require_local_size(1, 1, across * members);
    const val<int> item = r.local_id(2), member = item >> std::countr_zero(static_cast<unsigned>(across));
    const position outer = r.group_id<std::int64_t>(0), part = r.group_id<std::int64_t>(1), begin = part * part_length;
    const position column = r.group_id<std::int64_t>(2) * across + (item & (across - 1)),
                   count = min(part_length, n - begin);
    const any_local_array totals(out.type(), across * members);
    if_((column < columns) & (member < count), [&] {
        const auto element = [&](const position& i) {
            const position row = begin + member + i * members;
            return in.at({(outer * n + row) * columns + column, {outer, row, column}});
        };
        totals[item] = reduce_in_order(element, (count - member + (members - 1)) / members, batch, op);
    });
    for (auto round : loop(std::countr_zero(static_cast<unsigned>(members)))) {
        const val<int> half = members >> (round + 1);
        barrier();
        if_((column < columns) & (member < half) & (member + half < count),
            [&] { totals[item] = op(totals[item], totals[item + half * across]); });
    }
    if_((column < columns) & (member == 0), [&] {
        out[(outer * r.num_groups(1) + part) * columns + column] =
            after_any(r.num_groups(1) == 1, init, totals[item], op);
    });
}

void reduce_few_columns(job& work, const any_view& in, const typed_buffer& out, std::size_t length, std::size_t inner,
                        const typed_value& init, const operation& op) {
    // An item of the last pass takes up to the first of these, and one of any other at least the second.
    constexpr std::size_t longest_last = 32, shortest_part = 16;
    const int group = group_within(work.device(), 256, out.type->size);
    const int across = std::min({static_cast<int>(std::bit_ceil(std::min<std::size_t>(inner, 32))), group}),
              members = group / across;
    const std::size_t outer = out.size() / inner, strips = divide_up(inner, across), rows = divide_up(length, members);
    const std::size_t wanted =
        rows <= longest_last ? 1 : std::min(divide_up(16 * work.device().cores, outer * strips), rows / shortest_part);
    const std::size_t part_length = divide_up(rows, wanted) * static_cast<std::size_t>(members),
                      parts = divide_up(length, part_length);
    const typed_buffer partials = parts == 1 ? out : work.scratch(out.type, out.size() * parts);
    work.launch({"reduce_columns", _3D(outer, parts, strips * static_cast<std::size_t>(group))},
                reduce_columns_together, across, members, fitting(out.type, 64, 8), op, {in, {outer, length, inner}},
                wide(length), wide(inner), wide(part_length), init, partials);
    if (parts > 1) reduce_few_columns(work, view_of(partials), out, parts, inner, init, op);
}

}  // namespace

void reduce_middle(job& work, const any_view& in, const typed_buffer& out, std::size_t length, std::size_t inner,
                   const typed_value& init, const operation& op) {
    // Rows up to this long, of elements up to this large, are staged in local memory several at a time.
    constexpr std::size_t longest_short_row = 128, largest_staged_element = 32;
    const bool along_rows = inner == 1;
    const bool has_long_rows = along_rows && (length > longest_short_row || !work.strategy().cooperates);
    if (has_long_rows && suits_teams(work, out, length, op))
        reduce_in_teams(work, converted(in, out.type), out.flat(), length, init, op);
    else if (in.size() == 0 || has_long_rows)
        reduce_rows(work, in, out, init, op);
    else if (along_rows && out.type->size <= largest_staged_element)
        reduce_short_rows(work, converted(in, out.type), out.flat(), length, init, op);
    else if (work.strategy().uses_tiles(out.type) && op.commutes() && length >= 64 &&
             out.size() < 2048 * work.device().cores)
        reduce_few_columns(work, converted(in, out.type), out.flat(), length, inner, init, op);
    else
        reduce_columns(work, converted(in, out.type), out.flat(), length, inner, init, op);
}

event reduce_axis(const any_view& in, const typed_buffer& out, int axis, const typed_value& init,
                  const any_function& op, const call_site& site) {
    job work("reduce_axis", in, site);
    const operation combine = work.accept(op);
    work.separate(in, out);
    const shape& given = in.shape();
    if (axis < 0 || axis >= given.rank)
        work.refuse(fmt::format("an input of rank {} has no axis {}", given.rank, axis),
                    "Axes count from 0, which is the row.");
    const auto along = static_cast<std::size_t>(axis);
    shape left{out.shape().rank, {1}};
    std::size_t inner = 1;
    for (std::size_t d = 0; d < static_cast<std::size_t>(given.rank); ++d) {
        if (d != along) left.extents.at(d < along ? d : d - 1) = given.extents.at(d);
        if (d > along) inner *= given.extents.at(d);
    }
    if (!agree(left, out.shape()))
        work.refuse(fmt::format("the result is {} but the output is {}", describe(left), describe(out.shape())),
                    "Give the output the other extents.");
    work.explain({meaning::work::reduce, &op, {axis}});
    with_wide_sums(work, {out, init, combine}, [&](const accumulation& sums) {
        reduce_middle(work, in, sums.out, given.extents.at(along), inner, *sums.init, sums.op);
        return out.size();
    });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
