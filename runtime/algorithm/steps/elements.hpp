// The small steps that most kernels share.
#pragma once

#include "runtime/algorithm/input/reader.hpp"

#include <optional>

namespace quoth::detail::algorithms {

/// 0 to `count - 1`, in a loop that the driver unrolls, so that private arrays indexed by it stay in registers.
inline loop_range<int> unrolled(int count) { return loop(count).unroll(); }

/// A loop for a CPU's driver to vectorise, several vectors at a time. PoCL otherwise takes one.
loop_range<std::int64_t> in_vectors(const position& first, const position& end);
/// One that it should only unroll.
loop_range<std::int64_t> in_scalars(const position& first, const position& end);

/// The 64-bit id of this item's group.
inline position group_of(const _1D& r) { return r.group_id<std::int64_t>(); }

/// The items of a group, turned so that a subgroup's elements share a cache line in a view with this `misalignment`.
val<int> aligned_item(const _1D& r, int group, const val<int>& misalignment);

/// Fills `x` with `count` elements of `in`, `step` apart from `first`.
void fetch(const any_array& x, int count, const reader& in, const position& first, int step);

/// The same where some may be past the end, which get the last of the `n` elements. Clamping their positions instead
/// would take two registers for each.
void fetch_near_end(const any_array& x, int count, const reader& in, const position& first, int step,
                    const position& n);

/// `op(before, x)` if there is anything `before`; otherwise `x`.
any_val after_any(const val<bool>& exists, const any_val& before, const any_val& x, any_operator op);

/// `value(0)` to `value(count - 1)`, combined in order as a balanced tree.
any_val fold_tree(int count, callback<any_val(int)> value, any_operator op);

/// `element(0)` to `element(count - 1)`, of which there is at least one, combined by one item, `batch` at a time.
any_val reduce_in_order(callback<any_val(const position&)> element, const position& count, int batch, any_operator op);

/// How many of the positions from 0 to `count - 1` pass, if all that do come first. It asks about no others.
position partition_point(const position& count, callback<val<bool>(const position&)> passes);

/// Whether an integer of any type is from 0 to `count - 1`.
inline val<bool> is_within(const any_val& index, const position& count) {
    return cast<std::uint64_t>(index) < cast<std::uint64_t>(count);
}

inline bool holds_floats(ir::type_ref type) {
    return ir::contains(type, type_of<float>()) || ir::contains(type, type_of<double>());
}

/// Adds one to a counter in local memory.
void count_one(int group, basic_element<std::uint32_t>&& counter);

}  // namespace quoth::detail::algorithms
