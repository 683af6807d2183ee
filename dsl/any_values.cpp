#include "dsl/recorder.hpp"

#include <quoth/dsl/detail/any_values.hpp>

namespace quoth {
namespace detail {
namespace {

any_val recorded(ref result) { return {recorded_type(result), result}; }

/// An index of any integer type, promoted as C++ promotes it.
operand index_operand(const any_index& index) {
    const ir::type_ref promoted = ir::common_type(index.value.type(), index.value.type());
    return {promoted, record_conversion(index.value.as_operand(), promoted)};
}

/// `op` as the recorder calls it, on values of one `type`.
auto on_refs(ir::type_ref type, const any_operator& op) {
    return [type, &op](ref a, ref b) { return record_conversion(op({type, a}, {type, b}).as_operand(), type); };
}

}  // namespace

ir::type_ref recorded_type(ref result) { return recorder::active().type_of(result.value); }

any_val any_val::part(std::size_t index) const {
    const ir::type_ref of_part = type()->part(index);
    return {of_part, snapshot(handle().at(type()->offset_of(index)), of_part)};
}

any_val any_val::apply(ir::op kind, const any_val& a, const any_val& b) {
    return recorded(record_binary(kind, a.held_, b.held_));
}

any_val any_val::operator~() const { return recorded(record_unary(ir::op::bit_not, held_)); }

any_val any_val::operator-() const { return recorded(record_unary(ir::op::negate, held_)); }

any_element::any_element(ir::type_ref tuple, std::vector<operand> members)
    : any_val(tuple, record_composition(tuple, members)), members_(std::move(members)) {}

void any_element::operator=(any_val x) && {  // NOLINT(*-unconventional-assign-operator)
    if (members_.empty()) {
        record_store(as_operand(), x.as_operand());
        return;
    }
    const any_val tuple = cast(x, type());
    for (std::size_t i = 0; i < members_.size(); ++i) record_store(members_[i], tuple.part(i).as_operand());
}

void any_element::operator+=(any_val x) && { record_update(ir::op::add, as_operand(), x.as_operand(), {}); }

any_var& any_var::operator=(const any_val& x) {
    record_store(as_operand(), x.as_operand());
    return *this;
}

void any_var::operator+=(const any_val& x) { record_update(ir::op::add, as_operand(), x.as_operand(), {}); }

any_element any_var::operator[](const any_index& lane) {
    return {type()->element, record_subscript(as_operand(), index_operand(lane), lane.where)};
}

val<std::int64_t> any_const_array::size() const {
    return val<std::int64_t>(record_array_query(at_, ir::array_query::size, 0, ir::long_type()));
}

any_element any_const_array::element(callback<ref(ref array)> within) const {
    if (members_.empty()) return {element_, within(at_)};
    std::vector<operand> members;
    members.reserve(members_.size());
    for (const ref& each : members_) members.push_back({element_->part(members.size()), within(each)});
    return {element_, std::move(members)};
}

any_element any_const_array::element(const any_index& i) const {
    return element([&](ref all) { return record_element(all, ir::indexing::flat, {index_operand(i)}, i.where); });
}

any_element any_array::operator[](const _1D& r) const {
    require_symbolic(r.spec(), {});
    return element([](ref all) { return record_element(all, ir::indexing::range, {}, {}); });
}

any_element any_array::operator()(const any_index& row, const any_index& col) const {
    return {type(),
            record_element(handle(), ir::indexing::dimensions, {index_operand(row), index_operand(col)}, row.where)};
}

ir::type_ref pair_type(ir::type_ref first, ir::type_ref second) {
    const auto rounded_up = [](std::size_t bytes, std::size_t align) { return (bytes + align - 1) / align * align; };
    const std::size_t align = std::max(first->align, second->align);
    const std::size_t offset = rounded_up(first->size, second->align);
    return tuple_type(true, {{{}, first, 0}, {{}, second, offset}}, rounded_up(offset + second->size, align), align);
}

any_val pair_of(const any_val& first, const any_val& second) {
    return recorded(
        record_composition(pair_type(first.type(), second.type()), {first.as_operand(), second.as_operand()}));
}

any_val composed(ir::type_ref type, callback<any_val(int)> part) {
    std::vector<operand> parts(type->count);
    for (std::size_t i = 0; i < parts.size(); ++i)
        parts[i] = cast(part(static_cast<int>(i)), type->part(i)).as_operand();
    return {type, record_composition(type, parts)};
}

any_val zero_of(ir::type_ref type) { return {type, record_zero(type)}; }

}  // namespace detail

using detail::any_val;

any_val cast(const any_val& x, detail::ir::type_ref to) { return {to, detail::record_conversion(x.as_operand(), to)}; }

any_val bit_cast(const any_val& x, detail::ir::type_ref to) {
    return {to, detail::record_reinterpretation(x.as_operand(), to)};
}

val<bool> isnan(const any_val& x) {
    using namespace detail;
    return val<bool>(
        record_builtin(builtins::isnan_entry, {ir::boolean_type(), ir::computed_type(x.type())}, {x.as_operand()}));
}

any_val select(const any_val& if_clear, const any_val& if_set, const any_val& mask) {
    using namespace detail;
    const ir::type_ref type = if_clear.type();
    return {type, record_builtin(builtins::select_entry, {type, type, type, ir::truth_type(type)},
                                 {if_clear.as_operand(), if_set.as_operand(), mask.as_operand()})};
}

any_val swizzle(const any_val& vector, std::initializer_list<int> lanes) {
    return detail::recorded(detail::record_swizzle(vector.as_operand(), lanes));
}

void atomic_add(detail::any_element&& target, const any_val& x) {
    detail::record_atomic(detail::ir::atomic_op::add, target.as_operand(), {cast(x, target.type()).as_operand()},
                          std::memory_order_relaxed, {});
}

any_val subgroup_shuffle(const any_val& x, detail::located_index lane) {
    using namespace detail;
    return recorded(record_subgroup(ir::subgroup_op::shuffle, {x.as_operand(), lane.value}, x.type(), lane.where));
}

any_val subgroup_shuffle_up(const any_val& x, detail::located_index distance) {
    using namespace detail;
    return recorded(
        record_subgroup(ir::subgroup_op::shuffle_up, {x.as_operand(), distance.value}, x.type(), distance.where));
}

any_val subgroup_inclusive_scan(const any_val& x, detail::any_operator op) {
    using namespace detail;
    return recorded(record_subgroup(collective::inclusive_scan, x.as_operand(), on_refs(x.type(), op), {}));
}

any_val group_inclusive_scan(const any_val& x, detail::any_operator op) {
    using namespace detail;
    return recorded(record_group(collective::inclusive_scan, x.as_operand(), {}, on_refs(x.type(), op), {}));
}

any_val group_reduce(const any_val& x, detail::any_operator op) {
    using namespace detail;
    return recorded(record_group(collective::reduce, x.as_operand(), {}, on_refs(x.type(), op), {}));
}

}  // namespace quoth
