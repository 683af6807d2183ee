// `argsort` and `top_k`, which order each row.
#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/segments/segments.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <quoth/algorithm/argsort.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

/// Each level of `top_k` keeps the best of this many entries.
constexpr int chunk_size = 32;

std::size_t last_extent(const shape& of) { return of.extents.at(static_cast<std::size_t>(of.rank - 1)); }

// An entry is an element with its index in the row. That is negative for padding, which comes after all others.

any_val entry_at(const element_index& i, const reader& in, ir::type_ref index) {
    return pair_of(in.at(i), cast(i.along.back(), index));
}

any_val ranks_higher(const operation& greater, const any_val& a, const any_val& b) {
    const val<bool> is_tied_and_earlier = (a.second() < b.second()) & !greater.sorts_before(b.first(), a.first());
    const val<bool> wins = greater.sorts_before(a.first(), b.first()) | is_tied_and_earlier;
    return (a.second() >= 0) & ((b.second() < 0) | wins);
}

/// Rows of entries. Chunk j of a row has every `chunks`-th entry from the j-th.
struct chunked_rows {
    using parts = bundle<reader, position, position>;
    reader entries;
    position length, chunks;

    [[nodiscard]] any_val at(const position& row, const position& k) const {
        return entries.at({row * length + k, {row, k}});
    }
};

/// An item takes `strip` neighbouring chunks. Where they are `in_order`, the indices need no comparing.
void keep_best(const _2D& r, int strip, bool in_order, const operation& greater, const chunked_rows& in,
               const any_array& best) {
    const position row = r.global_id<std::int64_t>(0), first = r.global_id<std::int64_t>(1) * strip;
    const any_private_array value(best.type()->part(0), strip), index(best.type()->part(1), strip);
    const auto offer = [&](const position& k, const any_val& entry) {
        const any_val old_value = value[k], old_index = index[k];
        const val<bool> wins = in_order ? greater.sorts_before(entry.first(), old_value)
                                        : cast<bool>(ranks_higher(greater, entry, pair_of(old_value, old_index)));
        const any_val new_value = entry.first(), new_index = entry.second();
        value[k] = cond(wins, new_value, old_value);
        index[k] = cond(wins, new_index, old_index);
    };
    const position width = strip == 1 ? position(1) : min(in.chunks - first, strip);
    for (auto k : loop(width)) {
        const any_val entry = in.at(row, first + k);
        value[k] = entry.first();
        index[k] = entry.second();
    }
    if (strip == 1) {
        const position later = cond(first + (chunk_size - 1) * in.chunks < in.length, chunk_size, 0);
        for (auto i : loop(1, later).unroll(chunk_size / 2)) offer(0, in.at(row, first + i * in.chunks));
        for (auto k : loop(first + max(later, 1) * in.chunks, in.length, in.chunks).unroll(8)) offer(0, in.at(row, k));
    } else {
        r.require_local_size(1, 1);
        for (auto start : loop(first + in.chunks, in.length, in.chunks))
            for (auto k : loop(min(width, in.length - start))) offer(k, in.at(row, start + k));
    }
    for (auto k : loop(width)) best[row * in.chunks + first + k] = pair_of(value[k], index[k]);
}

/// Rows of entries in order, of which the first few count.
struct ranked_rows {
    typed_buffer entries;
    std::size_t pitch;
};

/// The entries of the chunks that the first of `ranked` have come from. The index is (row, rank, place in the chunk).
any_val candidate_at(const element_index& i, const chunked_rows& in, const any_const_array& ranked,
                     const position& pitch) {
    const position& row = i.along[0];
    const any_val winner = ranked[row * pitch + i.along[1]];
    const position k = cast<std::int64_t>(winner.second()) % in.chunks + i.along[2] * in.chunks;
    const auto padding = [&] { return pair_of(winner.first(), cast(-1, winner.type()->part(1))); };
    return cond(
        k < in.length, [&] { return in.at(row, k); }, padding);
}

// The k best entries lie in the k chunks whose best entries are best. Each level's number of chunks divides that of the
// level below, so an index tells its chunk on every level.
ranked_rows best_entries(job& work, const any_view& entries, std::size_t rows, std::size_t k, std::size_t chunks,
                         bool in_order, const operation& greater) {
    const std::size_t length = entries.size() / rows;
    const auto sorted = [&](const any_view& all) {
        ranked_rows result{work.scratch(all.type(), all.size()), all.size() / rows};
        sort_segments(work, {all}, rows_as_segments(rows, result.pitch), {result.entries},
                      operation(ranks_higher, greater));
        return result;
    };
    if (chunks < k) return sorted(entries);
    const given_t<chunked_rows> in{walked_view(entries, {rows, length}), wide(length), wide(chunks)};
    const int strip = work.strategy().cooperates ? 1 : fitting(entries.type(), 16 << 10, 2048);
    const typed_buffer best = work.scratch(entries.type(), rows * chunks);
    work.launch({"best_of_chunks", _2D(rows, divide_up(chunks, strip))}, keep_best, strip, in_order, greater, in, best);
    const std::size_t chunks_above = chunks % chunk_size == 0 ? chunks / chunk_size : 0;
    const ranked_rows above = best_entries(work, view_of(best), rows, k, chunks_above, false, greater);
    return sorted(
        computed(entries.type(), {3, {rows, k, chunk_size}}, candidate_at, in, above.entries, wide(above.pitch)));
}

/// For the lowest level: the top one then has from `k` chunks to `chunk_size` times as many.
std::size_t chunks_for(std::size_t length, std::size_t k) {
    std::size_t below_top = 1;
    while (length / (below_top * chunk_size * chunk_size) >= k) below_top *= chunk_size;
    return divide_up(length, below_top * chunk_size) * below_top;
}

void take_first(const _2D& r, const reader& values, const reader& indices, const position& pitch, const position& k,
                const any_array& values_out, const any_array& indices_out) {
    const position row = r.global_id<std::int64_t>(0), rank = r.global_id<std::int64_t>(1);
    values_out[row * k + rank] = values[row * pitch + rank];
    indices_out[row * k + rank] = indices[row * pitch + rank];
}

any_val member_at(const element_index& i, const any_const_array& entries, int member) {
    return entries[i.flat].part(static_cast<std::size_t>(member));
}

/// Returns the sorted elements.
typed_buffer order_rows(job& work, const any_view& in, std::size_t length, const typed_buffer& order,
                        const operation& less) {
    typed_buffer keys = work.scratch(in.type(), in.size());
    sort_segments(work, {in, counting_along_rows(order.type, in.size(), length)},
                  rows_as_segments(in.size() / length, length), {keys, order.flat()}, less);
    return keys;
}

void select_top(job& work, const any_view& in, const typed_buffer& values, const typed_buffer& indices,
                const operation& greater) {
    const std::size_t length = last_extent(in.shape()), rows = in.size() / length, k = values.size() / rows;
    const ir::type_ref index = length <= INT32_MAX ? ir::int_type() : ir::long_type();
    const auto finish = [&](const any_view& ranked, const any_view& places) {
        work.launch({"top_k", _2D(rows, k)}, take_first, ranked, places, wide(ranked.size() / rows), wide(k),
                    values.flat(), indices.flat());
    };
    // The candidates are sorted by merging, which is slower than one sort of everything unless they are far fewer.
    if (length / chunk_size < 4 * k) {
        const typed_buffer order = work.scratch(index, in.size());
        return finish(view_of(order_rows(work, in, length, order, greater)), view_of(order));
    }
    const any_view entries =
        computed(pair_type(in.type(), index), {2, {rows, length}}, entry_at, walked_view(in, {rows, length}), index);
    const typed_buffer best = best_entries(work, entries, rows, k, chunks_for(length, k), true, greater).entries;
    finish(computed(in.type(), best.shape(), member_at, best, 0), computed(index, best.shape(), member_at, best, 1));
}

}  // namespace

event argsort(const any_view& in, const typed_buffer& out, const any_function& less, const call_site& site) {
    job work("argsort", in, site);
    const operation order = work.accept(less);
    work.separate(in, out);
    work.match(in.shape(), out.shape());
    const std::size_t length = last_extent(out.shape().rank > in.shape().rank ? out.shape() : in.shape());
    if (in.size() == 0) return work.finish();
    work.require_range(out, length - 1);
    work.fit([&] { order_rows(work, in, length, out, order); });
    return work.finish();
}

event top_k(const any_view& in, const typed_buffer& values, const typed_buffer& indices, const any_function& greater,
            const call_site& site) {
    job work("top_k", in, site);
    const operation order = work.accept(greater);
    work.separate(in, values);
    work.separate(in, indices);
    work.separate(values, indices);
    const std::size_t length = last_extent(in.shape()), k = last_extent(values.shape());
    shape wanted = in.shape();
    wanted.extents.at(static_cast<std::size_t>(wanted.rank - 1)) = k;
    if (k > length || !agree(wanted, values.shape()) || !agree(wanted, indices.shape()))
        work.refuse(fmt::format("the input is {}, the values are {} and the indices are {}", describe(in.shape()),
                                describe(values.shape()), describe(indices.shape())),
                    "Give both outputs the input's shape, but for a last extent that is no larger.");
    if (values.size() == 0) return work.finish();
    work.require_range(indices, length - 1);
    work.fit([&] { select_top(work, in, values, indices, order); });
    work.explain({meaning::work::top_k});
    return work.finish();
}

}  // namespace quoth::detail::algorithms
