// Records what is done with values and variables.
#include "dsl/recorder.hpp"

#include <quoth/dsl/values.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

ir::id apply(recorder& into, ir::op kind, ir::id left, ir::id right, location where) {
    if (into.type_of(left)->is_aggregate() || into.type_of(right)->is_aggregate())
        return aggregate_binary(into, kind, left, right);
    return into.binary(kind, left, right, where);
}

}  // namespace

mark here() { return {recorder::active().current().size()}; }

void refuse_own_operator() {
    recorder::active().refuse("an enum has an operator of its own here, which takes host values and cannot be traced",
                              "Write it as a function of val<T>, or convert the operands with cast<int>(x).");
}

void warn_of_narrowing(double given, ir::type_ref to, location where) {
    recorder::warn(
        fmt::format("the host value {} does not fit a symbolic {}, and is converted", given, to->name), where,
        "As an arm of ?: it is not widened as in C++: write cond, or else cast it to say that this is meant.");
}

ref snapshot(ref from, ir::type_ref type) {
    if (from.value != ir::none || from.place == ir::none) return {from.trace, from.value, ir::none, from.offset};
    return record_conversion({type, from}, type);
}

ref record_conversion(const operand& from, ir::type_ref to) {
    recorder& into = recorder::active();
    return into.value(into.read(from, to));
}

ref record_saturation(const operand& from, ir::type_ref to) {
    recorder& into = recorder::active();
    const ir::id value = into.read(from, from.type->is_boolean() ? ir::int_type() : ir::computed_type(from.type));
    return into.value(into.add({.kind = ir::op::saturate, .type = to, .operands = {value}}));
}

ref record_reinterpretation(const operand& from, ir::type_ref to) {
    recorder& into = recorder::active();
    return into.value(into.reinterpret(into.read(from), to));
}

ref record_unary(ir::op kind, const operand& from) {
    recorder& into = recorder::active();
    const ir::id value = into.read(from);
    if (kind == ir::op::convert)
        return into.value(into.convert(
            value, from.type->is_scalar() ? ir::common_type(from.type, from.type) : ir::computed_type(from.type)));
    if (!from.type->is_aggregate()) return into.value(into.unary(kind, value));
    return into.value(
        into.compose(from.type, {into.unary(kind, into.member(value, 0)), into.unary(kind, into.member(value, 1))}));
}

ref record_binary(ir::op kind, const operand& left, const operand& right, location where) {
    recorder& into = recorder::active(where);
    const ir::id first = into.read(left);
    return into.value(apply(into, kind, first, into.read(right), where));
}

ref record_composition(ir::type_ref type, std::span<const operand> parts) {
    recorder& into = recorder::active();
    std::vector<ir::id> values;
    for (const operand& part : parts) values.push_back(into.read(part));
    return into.value(into.compose(type, std::move(values)));
}

ref record_name(const char* name, const operand& value) {
    recorder& into = recorder::active();
    return into.value(into.named(name, into.read(value)));
}

ref record_zero(ir::type_ref type) {
    recorder& into = recorder::active();
    return into.value(into.zero(type));
}

ref record_swizzle(const operand& from, std::initializer_list<int> lanes) {
    recorder& into = recorder::active();
    return into.value(into.add({.kind = ir::op::swizzle,
                                .type = ir::vector_type(from.type->element, lanes.size()),
                                .attribute = ir::attribute::lanes(lanes),
                                .operands = {into.read(from)}}));
}

ref record_subscript(const operand& whole, const operand& index, location where) {
    recorder& into = recorder::active(where);
    const ir::id at = into.read(index);
    const ir::id place = whole.symbolic.place == ir::none ? ir::none : into.subscript(into.place(whole), at, where);
    return into.element_of(
        place, whole.symbolic.value == ir::none ? into.load(place) : into.subscript(into.read(whole), at, where));
}

ref record_load(const operand& variable) {
    recorder& into = recorder::active();
    const ir::id place = into.place(variable);
    return into.element_of(place, into.load(place));
}

ref record_variable(const operand& first_value) {
    recorder& into = recorder::active();
    return into.element_of(into.variable(into.read(first_value)), ir::none);
}

ref record_variable(ir::type_ref type, const void* first_value) {
    if (first_value != nullptr) return record_variable({type, {}, first_value});
    recorder& into = recorder::active();
    return into.element_of(into.variable(into.zero(type)), ir::none);
}

ref record_store(const operand& target, const operand& value) {
    recorder& into = recorder::active();
    const ir::id stored = into.read(value, target.type);
    const ir::id place = into.place(target);
    into.store(place, stored);
    return into.element_of(place, stored);
}

void* allocate_for_trace(std::size_t bytes) { return recorder::active().arena.allocate(bytes); }

update record_update(ir::op kind, const operand& target, const operand& change, location where) {
    recorder& into = recorder::active(where);
    const ir::id right = into.read(change);
    const ir::id place = into.place(target);
    const ir::id before = into.read({target.type, {into.serial(), ir::none, place, 0, target.symbolic.assigned}});
    const ir::id after = convert_any(into, apply(into, kind, before, right, where), target.type);
    into.store(place, after);
    return {into.value(before), {into.serial(), ir::none, place, 0, after}};
}

}  // namespace quoth::detail
