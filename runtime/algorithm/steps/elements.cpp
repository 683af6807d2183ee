#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

loop_range<std::int64_t> loop_with(std::uint64_t unrolling, const position& first, const position& end) {
    loop_bounds bounds = record_bounds(operand_of(first), operand_of(end), operand_of(1), ir::long_type(), {});
    bounds.unroll = unrolling;
    return loop_range<std::int64_t>(bounds);
}

}  // namespace

loop_range<std::int64_t> in_vectors(const position& first, const position& end) {
    return loop_with(ir::unroll_vectors, first, end);
}

loop_range<std::int64_t> in_scalars(const position& first, const position& end) {
    return loop_with(ir::unroll_scalars, first, end);
}
namespace {

any_val fold_range(int first, int count, callback<any_val(int)> value, any_operator op) {
    if (count == 1) return value(first);
    const any_val left = fold_range(first, count / 2, value, op);
    return op(left, fold_range(first + count / 2, count - count / 2, value, op));
}

}  // namespace

val<int> aligned_item(const _1D& r, int group, const val<int>& misalignment) {
    if (group < 32) return r.local_id();
    return r.local_id() - misalignment + cond(r.local_id() < misalignment, group, 0);
}

void fetch(const any_array& x, int count, const reader& in, const position& first, int step) {
    for (auto k : unrolled(count)) x[k] = in[first + k * step];
}

void fetch_near_end(const any_array& x, int count, const reader& in, const position& first, int step,
                    const position& n) {
    const any_val last = in[n - 1];
    const val<int> left = min(n - first, count * step);
    for (auto k : unrolled(count)) {
        x[k] = last;
        if_(k * step < left, [&] { x[k] = in[first + k * step]; });
    }
}

any_val after_any(const val<bool>& exists, const any_val& before, const any_val& x, any_operator op) {
    const auto combined = [&] { return op(before, x); };
    const auto alone = [&] { return x; };
    return cond(exists, combined, alone);
}

any_val fold_tree(int count, callback<any_val(int)> value, any_operator op) { return fold_range(0, count, value, op); }

any_val reduce_in_order(callback<any_val(const position&)> element, const position& count, int batch, any_operator op) {
    const position batches = count / batch;
    any_var total = element(0);
    for (auto b : loop(batches)) {
        const auto in_batch = [&](int k) { return element(b * batch + k); };
        const any_val part = fold_tree(batch, in_batch, op);
        total = after_any(b != 0, total, part, op);
    }
    for (auto i : loop(max(batches * batch, 1), count)) total = op(total, element(i));
    return total;
}

position partition_point(const position& count, callback<val<bool>(const position&)> passes) {
    var<std::int64_t> low, high = count;
    const auto halve = [&] {
        const position middle = (low + high) >> 1;
        if_(passes(middle), [&] { low = middle + 1; }).else_([&] { high = middle; });
    };
    while_([&] { return low < high; }, halve);
    return low;
}

void count_one(int group, basic_element<std::uint32_t>&& counter) {
    if (group == 1)
        std::move(counter) += 1U;
    else
        atomic_add(std::move(counter), 1U);
}

}  // namespace quoth::detail::algorithms
