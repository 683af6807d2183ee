#include "runtime/algorithm/merge/merge_blocks.hpp"

#include "runtime/algorithm/merge/merge_path.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// The elements of one input that a block has yet to take.
struct remainder {
    const reader& all;
    var<std::int64_t> first, end;

    [[nodiscard]] position size() const { return end - first; }
};

/// Where one input has few elements, the branch that follows the other's stretches is well predicted.
void merge_in_stretches(remainder& many, remainder& few, callback<val<bool>(const any_val&, const any_val&)> precedes,
                        const any_array& out) {
    const auto move_first = [&](remainder& from) {
        out[many.first + few.first] = from.all[from.first];
        from.first += 1;
    };
    const auto take_stretch = [&] {
        const any_val next = few.all[few.first];
        while_([&] { return many.size() > 0 && [&] { return precedes(many.all[many.first], next); }; },
               [&] { move_first(many); });
        move_first(few);
    };
    while_([&] { return few.size() > 0; }, take_stretch);
}

/// Each choice waits for the one before, so two ends go twice as fast as one. It stops when either input is spent.
void merge_from_both_ends(remainder& a, remainder& b, const operation& less, const any_array& out) {
    const auto take_some = [&] {
        for ([[maybe_unused]] auto step : loop(min(a.size(), b.size())).unroll(2)) {
            const any_val least_a = a.all[a.first], least_b = b.all[b.first];
            const any_val most_a = a.all[a.end - 1], most_b = b.all[b.end - 1];
            const val<bool> b_is_first = less.sorts_before(least_b, least_a),
                            a_is_last = less.sorts_before(most_b, most_a);
            out[a.first + b.first] = cond(b_is_first, least_b, least_a);
            out[a.end + b.end - 1] = cond(a_is_last, most_a, most_b);
            a.first += !b_is_first;
            b.first += b_is_first;
            a.end -= a_is_last;
            b.end -= !a_is_last;
        }
    };
    while_([&] { return min(a.size(), b.size()) > 0; }, take_some);
}

void merge_blocks(const _1D& r, int block, const operation& less, const reader& all_a, const position& size_of_a,
                  const reader& all_b, const any_array& out) {
    constexpr int lopsided = 8;
    r.require_local_size(1);
    const position n = out.size(), first = group_of(r) * block, end = min(first + block, n);
    const auto cut_at = [&](const position& taken) {
        return long_runs{0, size_of_a, n}.cut(taken, [&](const position& j, const position& i) {
            const any_val of_second = all_b[j - size_of_a];
            return less.sorts_before(of_second, all_a[i]);
        });
    };
    // Clamping keeps inputs that are not sorted within their arrays.
    const position from_a = cut_at(first), to_a = clamp(cut_at(end), from_a, from_a + (end - first));
    remainder a{all_a, from_a, to_a}, b{all_b, first - from_a, end - to_a};
    if_(a.size() > lopsided * b.size(),
        [&] {
            merge_in_stretches(
                a, b, [&](const any_val& x, const any_val& y) { return !less.sorts_before(y, x); }, out);
        })
        .else_if(b.size() > lopsided * a.size(),
                 [&] {
                     merge_in_stretches(
                         b, a, [&](const any_val& y, const any_val& x) { return less.sorts_before(y, x); }, out);
                 })
        .else_([&] { merge_from_both_ends(a, b, less, out); });
    const position rest = a.size() + b.size(), place = a.first + b.first;
    const auto copy_rest = [&](const remainder& from) {
        for (auto k : loop(rest)) out[place + k] = from.all[from.first + k];
    };
    if_(a.size() > 0, [&] { copy_rest(a); }).else_([&] { copy_rest(b); });
}

}  // namespace

void merge_by_blocks(job& work, const any_view& a, const any_view& b, const typed_buffer& out, const operation& less) {
    const int block = work.strategy().block_size();
    work.launch({"merge", groups_of(1, divide_up(out.size(), block))}, merge_blocks, block, less, a, wide(a.size()), b,
                out);
}

}  // namespace quoth::detail::algorithms
