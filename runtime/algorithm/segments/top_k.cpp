#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/segments/segments.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <quoth/algorithm/argsort.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

/// Each level of `top_k` keeps the best of this many entries.
constexpr int chunk_size = 32;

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

/// An item takes a chunk. Where the entries are `in_order`, the indices need no comparing.
void keep_best(const _2D& r, bool in_order, const operation& greater, const chunked_rows& in, const any_array& best) {
    const position row = r.global_id<std::int64_t>(0), first = r.global_id<std::int64_t>(1);
    const any_val start = in.at(row, first);
    any_var value = start.first(), index = start.second();
    const auto offer = [&](const any_val& entry) {
        const any_val old_value = value, old_index = index, new_value = entry.first(), new_index = entry.second();
        const val<bool> wins = in_order ? greater.sorts_before(new_value, old_value)
                                        : cast<bool>(ranks_higher(greater, entry, pair_of(old_value, old_index)));
        value = cond(wins, new_value, old_value);
        index = cond(wins, new_index, old_index);
    };
    const position later = cond(first + (chunk_size - 1) * in.chunks < in.length, chunk_size, 0);
    for (auto i : loop(1, later).unroll(chunk_size / 2)) offer(in.at(row, first + i * in.chunks));
    for (auto k : loop(first + max(later, 1) * in.chunks, in.length, in.chunks).unroll(8)) offer(in.at(row, k));
    best[row * in.chunks + first] = pair_of(value, index);
}

/// A CPU's item keeps the `k` best entries of its part of a row in a heap, whose root is the worst. Few blocks have a
/// better one. It starts with the last blocks, so that this also holds if the row is sorted the wrong way.
void keep_best_in_heap(const _2D& r, const operation& greater, const reader& rows, const position& length,
                       const position& k, const any_array& heaps) {
    constexpr int block = 128;
    r.require_local_size(1, 1);
    const position row = r.global_id<std::int64_t>(0), part = r.global_id<std::int64_t>(1),
                   parts = r.num_groups<std::int64_t>(1);
    const position begin = length * part / parts, end = length * (part + 1) / parts, root = (row * parts + part) * k;
    const reader in = rows.row(row, row * length);
    const auto entry = [&](const position& i, const position& index) {
        return pair_of(in[i], cast(index, heaps.type()->part(1)));
    };
    const auto beats = [&](const any_val& a, const any_val& b) { return cast<bool>(ranks_higher(greater, a, b)); };
    for (auto i : loop(k)) heaps[root + i] = entry(begin, -1);
    any_var worst = heaps[root];
    const auto replace_worst = [&](const any_val& better) {
        var<std::int64_t> hole;
        while_([&] { return 2 * hole + 1 < k; },
               [&] {
                   const position left = 2 * hole + 1, right = min(left + 1, k - 1);
                   const position child = cond(beats(heaps[root + left], heaps[root + right]), right, left);
                   const any_val lower = heaps[root + child];
                   if_(!beats(better, lower), [] { break_(); });
                   heaps[root + hole] = lower;
                   hole = child;
               });
        heaps[root + hole] = better;
        worst = heaps[root];
    };
    const position blocks = (end - begin + (block - 1)) / block, at_end = min(k / block + 2, blocks);
    for (auto turn : loop(blocks)) {
        const position first = begin + cond(turn < at_end, blocks - 1 - turn, turn - at_end) * block,
                       last = min(first + block, end);
        const any_val bar = any_val(worst).first(), index = any_val(worst).second();
        var<int> may_beat = index < 0;
        if_(index < first, [&] {
            for (auto i : in_vectors(first, last)) may_beat |= cast<int>(greater.sorts_before(in[i], bar));
        }).else_([&] {
            for (auto i : in_vectors(first, last)) may_beat |= cast<int>(!greater.sorts_before(bar, in[i]));
        });
        for (auto i : loop(first, cond(may_beat != 0, last, first)).unroll(1))
            if_((index < 0) | !greater.sorts_before(bar, in[i]),
                [&] { if_(beats(entry(i, i), worst), [&] { replace_worst(entry(i, i)); }); });
    }
}

/// Rows of entries in order, of which the first few count.
struct ranked_rows {
    typed_buffer entries;
    std::size_t pitch;
};

ranked_rows ranked(job& work, const any_view& all, std::size_t rows, const operation& greater) {
    ranked_rows result{work.scratch(all.type(), all.size()), all.size() / rows};
    sort_segments(work, {all}, rows_as_segments(rows, result.pitch), {result.entries},
                  operation(ranks_higher, greater));
    return result;
}

/// Lists the entries of each row that the last of the first `k` `winners` does not beat, or all if there are none. It
/// also gives `best` real entries, of which a comparator that is no strict weak order may leave some in place.
void list_contenders(const _2D& r, const operation& greater, const reader& entries, const position& length,
                     const std::optional<any_const_array>& winners, const position& pitch, const position& k,
                     const any_array& listed, const array<int>& counts, const any_array& best) {
    const position row = r.global_id<std::int64_t>(0), i = r.global_id<std::int64_t>(1);
    const any_val own = entries.at({row * length + i, {row, i}});
    if_(i < k, [&] { best[row * k + i] = winners ? any_val((*winners)[row * pitch + i]) : own; });
    const val<bool> is_beaten =
        winners ? cast<bool>(ranks_higher(greater, (*winners)[row * pitch + k - 1], own)) : val<bool>(false);
    if_((own.second() >= 0) & !is_beaten, [&] { listed[row * length + atomic_add(counts[row], 1)] = own; });
}

/// A subgroup takes a contender at a time, whose rank is the number of those that beat it.
void place_contenders(const _2D& r, int group, int lanes, const operation& greater, const any_const_array& listed,
                      const position& length, const array<const int>& counts, const position& k,
                      const any_array& best) {
    r.require_local_size(1, group);
    const position row = r.global_id<std::int64_t>(0), start = row * length;
    const val<int> count = uniform(val<int>(counts[row])), teams = group / lanes;
    for (auto i : loop(r.group_id(1) * teams + r.subgroup_id(), count, r.num_groups(1) * teams)) {
        const any_val own = listed[start + i];
        var<int> ahead;
        for (auto other : loop(r.lane_id(), count, lanes).unroll(4))
            ahead += cast<int>(ranks_higher(greater, listed[start + other], own));
        const val<int> rank = subgroup_reduce(val<int>(ahead), std::plus<>{});
        if_((r.lane_id() == 0) & (rank < k), [&] { best[row * k + rank] = own; });
    }
}

/// Comparing all pairs of so few is quicker than the launches of a sort.
bool are_few(std::size_t rows, std::size_t length) { return length <= 4096 && rows * length * length <= 1 << 24; }

/// The first `k` of each row of `all`. Where there are `winners`, which are among them, few others can have a place.
ranked_rows first_ranked(job& work, const any_view& all, std::size_t rows, std::size_t k,
                         const std::optional<ranked_rows>& winners, const operation& greater) {
    const std::size_t length = all.size() / rows, likely = winners ? 2 * k : length;
    if (!are_few(rows, likely)) return ranked(work, all, rows, greater);
    const typed_buffer listed = work.scratch(all.type(), all.size()), best = work.scratch(all.type(), rows * k);
    const buffer<int> counts = work.scratch<int>(rows);
    work.fill(counts.erased(), nullptr);
    work.launch({"list_contenders", _2D(rows, length)}, list_contenders, greater, {all, {rows, length}}, wide(length),
                winners ? std::optional(winners->entries) : std::nullopt, wide(winners ? winners->pitch : 0), wide(k),
                listed, counts, best);
    const int group = group_within(work.device(), 128, 0), lanes = work.device().subgroup_size;
    const std::size_t groups = divide_up(likely * static_cast<std::size_t>(lanes), group);
    work.launch({"place_contenders", _2D(rows, groups * static_cast<std::size_t>(group))}, place_contenders, group,
                lanes, greater, listed, wide(length), counts, wide(k), best);
    return {best, k};
}

/// The entries of the chunks that the first of `winners` have come from. The index is (row, rank, place in the chunk).
any_val candidate_at(const element_index& i, const chunked_rows& in, const any_const_array& winners,
                     const position& pitch) {
    const position& row = i.along[0];
    const any_val winner = winners[row * pitch + i.along[1]];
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
    // This many are ranked sooner than another level could be launched.
    constexpr std::size_t short_row = 2048;
    if (chunks < k || (rows == 1 && length <= short_row))
        return first_ranked(work, entries, rows, k, std::nullopt, greater);
    const given_t<chunked_rows> in{walked_view(entries, {rows, length}), wide(length), wide(chunks)};
    const typed_buffer best = work.scratch(entries.type(), rows * chunks);
    work.launch({"best_of_chunks", _2D(rows, chunks)}, keep_best, in_order, greater, in, best);
    const std::size_t chunks_above = chunks % chunk_size == 0 ? chunks / chunk_size : 0;
    const ranked_rows above = best_entries(work, view_of(best), rows, k, chunks_above, false, greater);
    return first_ranked(
        work, computed(entries.type(), {3, {rows, k, chunk_size}}, candidate_at, in, above.entries, wide(above.pitch)),
        rows, k, above, greater);
}

/// Each part of a row is many times as long as `k`.
ranked_rows best_by_heaps(job& work, const any_view& in, ir::type_ref entry, std::size_t rows, std::size_t k,
                          const operation& greater) {
    const std::size_t length = in.size() / rows;
    const std::size_t parts = std::min(divide_up(work.device().cores, rows), length / (chunk_size * k));
    const typed_buffer heaps = work.scratch(entry, rows * parts * k);
    work.launch({"best_of_parts", _2D(rows, parts)}, keep_best_in_heap, greater, {in, {rows, length}}, wide(length),
                wide(k), heaps);
    return ranked(work, view_of(heaps), rows, greater);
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

void select_top(job& work, const any_view& in, const typed_buffer& values, const typed_buffer& indices,
                const operation& greater) {
    const std::size_t length = last_extent(in.shape()), rows = in.size() / length, k = values.size() / rows;
    const ir::type_ref index = length <= INT32_MAX ? ir::int_type() : ir::long_type();
    const auto finish = [&](const any_view& sorted, const any_view& places) {
        work.launch({"top_k", _2D(rows, k)}, take_first, sorted, places, wide(sorted.size() / rows), wide(k),
                    values.flat(), indices.flat());
    };
    // The candidates are sorted by merging, which is slower than one sort of everything unless they are far fewer.
    if (length / chunk_size < 4 * k) {
        const typed_buffer order = work.scratch(index, in.size());
        return finish(view_of(order_rows(work, in, length, order, greater)), view_of(order));
    }
    const any_view entries =
        computed(pair_type(in.type(), index), {2, {rows, length}}, entry_at, walked_view(in, {rows, length}), index);
    const typed_buffer best = work.strategy().cooperates
                                  ? best_entries(work, entries, rows, k, chunks_for(length, k), true, greater).entries
                                  : best_by_heaps(work, in, entries.type(), rows, k, greater).entries;
    finish(computed(in.type(), best.shape(), member_at, best, 0), computed(index, best.shape(), member_at, best, 1));
}

}  // namespace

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
