#include "runtime/algorithm/merge/merge_pass.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Merges from element `from_a` of the first run on, into places `first` to `end - 1`.
void merge_from(const long_runs& runs, const position& from_a, const position& first, const position& end,
                const sort_input& in, const sort_output& out, const operation& less) {
    var<std::int64_t> i = from_a, j = runs.b + first - from_a, to = first;
    const auto take_lesser = [&] {
        const val<bool> second = less.sorts_before(in.keys[j], in.keys[i]);
        if (in.element_type()->is_scalar()) {
            const any_val x = in[i], y = in[j];
            out.store(to, cond(second, y, x));
        } else {
            // A mask, since the driver would turn a choice into a branch, which is mispredicted.
            out.store(to, in[i ^ ((i ^ j) & -cast<std::int64_t>(second))]);
        }
        j += second;
        i += !second;
        to += 1;
    };
    // Runs that follow each other are copied as one.
    const val<bool> interleave =
        runs.b < runs.end && [&] { return less.sorts_before(in.keys[runs.b], in.keys[runs.b - 1]); };
    const position end_of_choices = cond(interleave, end, first);
    while_([&] { return (to < end_of_choices) & (i < runs.b) & (j < runs.end); }, take_lesser);
    const position rest = cond(interleave, cond(i < runs.b, i, j) - to, 0);
    for (auto k : loop(position(to), end)) out.store(k, in[k + rest]);
}

}  // namespace

position cut_of(const merge_piece& piece, const reader& keys, const operation& less) {
    return piece.runs.cut(piece.first - piece.runs.a, [&](const position& j, const position& i) {
        const any_val of_second = keys[j];
        return less.sorts_before(of_second, keys[i]);
    });
}

void merge_alone(const merge_piece& piece, const sort_input& in, const sort_output& out, const operation& less) {
    merge_from(piece.runs, cut_of(piece, in.keys, less), piece.first, piece.end, in, out, less);
}

// It counts what comes before each element, which takes no branches.
void rank_few(int most, const val<int>& length, const sort_input& in, const operation& less,
              callback<any_val(const val<int>&)> element, callback<void(const val<int>&, const any_val&)> put) {
    const any_private_array held(in.element_type(), most);
    const private_array<int> rank(most);
    for (auto k : unrolled(most)) {
        held[k] = element(min(k, length - 1));
        rank[k] = k;
    }
    for (auto later : unrolled(most))
        for (auto earlier : unrolled(most))
            if_(earlier < later, [&] {
                const val<int> overtakes =
                    less.sorts_before(in.key_of(held[later]), in.key_of(held[earlier])) & (later < length);
                rank[later] -= overtakes;
                rank[earlier] += overtakes;
            });
    for (auto k : unrolled(most)) if_(k < length, [&] { put(rank[k], held[k]); });
}

void sort_alone(const position& first, const position& end, const sort_input& in, const sort_output& out,
                const sort_output& spare, const operation& less, const val<bool>& ends_in_spare) {
    constexpr int shortest_run = 8;
    const position count = end - first;
    const val<int> merges = 64 - cast<int>(clz(max(count - 1, 0) / shortest_run));
    const auto is_in_out = [&](const val<int>& level) { return ((merges - level + ends_in_spare) & 1) == 0; };
    const any_private_array ranked(in.element_type(), shortest_run);
    for (auto start : loop(first, end, shortest_run)) {
        const val<int> length = min(end - start, shortest_run);
        rank_few(
            shortest_run, length, in, less, [&](const val<int>& k) { return in[start + k]; },
            [&](const val<int>& rank, const any_val& x) { ranked[rank] = x; });
        for (auto k : loop(length))
            if_(is_in_out(0), [&] { out.store(start + k, ranked[k]); }).else_([&] {
                spare.store(start + k, ranked[k]);
            });
    }
    for (auto level : loop(merges)) {
        const position run = std::int64_t{shortest_run} << level;
        const auto merge_level = [&](const sort_output& from, const sort_output& to) {
            for (auto start : loop(first, end, 2 * run)) {
                const long_runs runs = long_runs::at(start, run, end);
                merge_from(runs, runs.a, runs.a, runs.end, from.as_input(), to, less);
            }
        };
        if_(is_in_out(level), [&] { merge_level(out, spare); }).else_([&] { merge_level(spare, out); });
    }
}

void merge_together(const _1D& r, merge_shape cut, const merge_piece& piece, const array<const std::int64_t>& cuts,
                    const sort_input& in, const sort_output& out, const operation& less) {
    const long_runs& runs = piece.runs;
    const position from_a = cuts[group_of(r)], from_b = runs.b + piece.first - from_a;
    const val<int> valid = piece.end - piece.first;
    // Clamping keeps runs that are not sorted, or a comparator that is no strict weak order, within the arrays.
    const position to_a = cond(piece.end == runs.end, runs.b, [&] { return cuts[piece.next]; });
    const val<int> count_a = clamp(to_a - from_a, max(valid - (runs.end - from_b), 0), valid);
    const merge_tile own(r, cut, valid, in, less);
    own.load([&](const val<int>& i) { return i + cond(i < count_a, from_a, from_b - count_a); });
    own.merge({0, count_a, valid});
    own.store([&](const val<int>& i, const any_val& element) { out.store(piece.first + i, element); });
}

}  // namespace quoth::detail::algorithms
