// Operations in which the items of a group, or of a subgroup, take part together. `quote` refuses one that only some of
// them would reach.
#pragma once

#include <quoth/dsl/conditions.hpp>

namespace quoth {
namespace detail {

enum class collective { reduce, inclusive_scan, exclusive_scan };
using combiner = callback<ref(ref, ref)>;

void record_barrier(location where);
ref record_vouch(const operand& value);
ref record_group(collective what, const operand& value, const operand& init, combiner op, location where);
ref record_group_vote(const condition& test, bool all);
ref record_broadcast(const operand& value, const operand& item, location where);
ref record_subgroup(collective what, const operand& value, combiner op, location where);
ref record_subgroup(ir::subgroup_op what, std::initializer_list<operand> operands, ir::type_ref result, location where);
ref record_subgroup_vote(const condition& test, bool all);

template <class T, class Op>
auto combining(Op& op) {
    return [&op](ref a, ref b) { return converted<T>(op(val<T>(a), val<T>(b))); };
}

template <class T>
concept lane_mask = std::is_same_v<T, std::uint32_t> || std::is_same_v<T, std::uint64_t>;

}  // namespace detail

/// Waits for all items of the group, and orders their accesses to local and global memory.
inline void barrier(detail::location where = detail::location::current()) { detail::record_barrier(where); }

/// `x`, with the promise that it is the same for all items of the group, where the analysis cannot prove so.
template <class T>
val<T> uniform(const val<T>& x) {
    return val<T>(detail::record_vouch(detail::operand_of(x)));
}

/// The `x` of all items of the group, combined in the order of their ids. `op` need only be associative.
template <value_like X, class Op>
val<value_t<X>> group_reduce(const X& x, Op op, detail::location where = detail::location::current()) {
    return val<value_t<X>>(detail::record_group(detail::collective::reduce, detail::operand_of(x), {},
                                                detail::combining<value_t<X>>(op), where));
}

/// The `x` of this item and of those before it in the group, combined in order.
template <value_like X, class Op>
val<value_t<X>> group_inclusive_scan(const X& x, Op op, detail::location where = detail::location::current()) {
    return val<value_t<X>>(detail::record_group(detail::collective::inclusive_scan, detail::operand_of(x), {},
                                                detail::combining<value_t<X>>(op), where));
}

/// `init` and the `x` of the items before this one in the group, combined in order.
template <value_like X, detail::initialises<value_t<X>> Init, class Op>
val<value_t<X>> group_exclusive_scan(const X& x, const Init& init, Op op,
                                     detail::location where = detail::location::current()) {
    const val<value_t<X>> first = init;
    return val<value_t<X>>(detail::record_group(detail::collective::exclusive_scan, detail::operand_of(x),
                                                detail::operand_of(first), detail::combining<value_t<X>>(op), where));
}

/// The `x` of the given item of the group, counted row-major. `item` must be the same for all.
template <value_like X>
val<value_t<X>> group_broadcast(const X& x, detail::located_index item) {
    return val<value_t<X>>(detail::record_broadcast(detail::operand_of(x), item.value, item.where));
}

/// Whether `test` holds for any item of the group.
inline val<bool> group_any(const detail::condition& test) { return val<bool>(detail::record_group_vote(test, false)); }

/// Whether `test` holds for all items of the group.
inline val<bool> group_all(const detail::condition& test) { return val<bool>(detail::record_group_vote(test, true)); }

/// The `x` of the given lane, which is taken modulo the subgroup's size.
template <value_like X>
val<value_t<X>> subgroup_shuffle(const X& x, detail::located_index lane) {
    return val<value_t<X>>(detail::record_subgroup(detail::ir::subgroup_op::shuffle,
                                                   {detail::operand_of(x), lane.value}, detail::type_of<value_t<X>>(),
                                                   lane.where));
}

/// The `x` of the lane that is `distance` below this one, or this lane's own if there is none.
template <value_like X>
val<value_t<X>> subgroup_shuffle_up(const X& x, detail::located_index distance) {
    return val<value_t<X>>(detail::record_subgroup(detail::ir::subgroup_op::shuffle_up,
                                                   {detail::operand_of(x), distance.value},
                                                   detail::type_of<value_t<X>>(), distance.where));
}

/// A mask with a bit for each lane where `test` holds. One of 32 bits is refused where subgroups have 64 lanes.
template <detail::lane_mask Mask = std::uint64_t>
val<Mask> subgroup_ballot(const detail::condition& test) {
    return val<Mask>(detail::record_subgroup(detail::ir::subgroup_op::ballot, {{detail::type_of<bool>(), test.value}},
                                             detail::type_of<Mask>(), test.where));
}

/// A mask with a bit for each lane whose `x` has the same bits as this lane's.
template <detail::lane_mask Mask = std::uint64_t, value_like X>
val<Mask> subgroup_match(const X& x, detail::location where = detail::location::current()) {
    return val<Mask>(detail::record_subgroup(detail::ir::subgroup_op::match, {detail::operand_of(x)},
                                             detail::type_of<Mask>(), where));
}

/// Whether `test` holds for any lane.
inline val<bool> subgroup_any(const detail::condition& test) {
    return val<bool>(detail::record_subgroup_vote(test, false));
}

/// Whether `test` holds for all lanes.
inline val<bool> subgroup_all(const detail::condition& test) {
    return val<bool>(detail::record_subgroup_vote(test, true));
}

/// The `x` of all lanes, combined in order. `op` need only be associative.
template <value_like X, class Op>
val<value_t<X>> subgroup_reduce(const X& x, Op op, detail::location where = detail::location::current()) {
    return val<value_t<X>>(detail::record_subgroup(detail::collective::reduce, detail::operand_of(x),
                                                   detail::combining<value_t<X>>(op), where));
}

/// The `x` of this lane and of those below it, combined in order.
template <value_like X, class Op>
val<value_t<X>> subgroup_inclusive_scan(const X& x, Op op, detail::location where = detail::location::current()) {
    return val<value_t<X>>(detail::record_subgroup(detail::collective::inclusive_scan, detail::operand_of(x),
                                                   detail::combining<value_t<X>>(op), where));
}

/// Waits for all lanes of the subgroup, and orders their accesses to memory.
inline void subgroup_barrier(detail::location where = detail::location::current()) {
    detail::record_subgroup(detail::ir::subgroup_op::barrier, {}, nullptr, where);
}

}  // namespace quoth
