// What `tangent`, `gradient` and their kin record in a kernel.
#include "dsl/derivative/function.hpp"

#include <quoth/dsl/derivative.hpp>

#include <algorithm>

namespace quoth::detail::derivative {
namespace {

ids read_all(recorder& into, std::span<const operand> operands) {
    ids values;
    for (const operand& each : operands) values.push_back(into.read(each));
    return values;
}

void require_derivative(const recorder& into, const traced_call::outcome& found, location where) {
    if (!found.refusal) return;
    const location own = found.refusal->where;
    refuse({found.refusal->what, own.line() != 0 ? own : where.line() != 0 ? where : into.latest()}, failure::trace);
}

bool is_zero_constant(const ir::node& n) { return n.kind == op::constant && n.bits() == 0; }

}  // namespace

std::array<ref, 2> record_tangent(std::span<const operand> points, std::span<const operand> directions,
                                  callback<ref(const ref*)> body, location where) {
    recorder& into = recorder::active(where);
    ids arguments = read_all(into, points);
    std::vector<changes> tangents;
    for (const id each : read_all(into, directions)) {
        changes& leaves = tangents.emplace_back();
        for (const id leaf : split(into, each))
            leaves.push_back({is_zero_constant(into[leaf]) ? ir::none : leaf, into[leaf].kind != op::constant});
    }
    const traced_call::outcome found =
        traced_call(into, std::move(arguments), [&](const ref* at) { return into.read(body(at)); }).forwards(tangents);
    require_derivative(into, found, where);
    return {into.value(found.value), into.value(assemble(into, found.value, found.leaves[0], other_parts::zero))};
}

std::vector<ref> record_gradient(std::span<const operand> points, callback<ref(const ref*)> body, location where) {
    recorder& into = recorder::active(where);
    const ids arguments = read_all(into, points);
    traced_call call(into, arguments, [&](const ref* at) { return into.read(body(at)); });
    const traced_call::outcome found =
        call.backwards({{into.real(ir::computed_type(call.result_type()), 1)}}, std::vector(arguments.size(), true));
    require_derivative(into, found, where);
    std::vector<ref> all{into.value(found.value)};
    for (std::size_t k = 0; k < arguments.size(); ++k)
        all.push_back(into.value(assemble(into, arguments[k], found.leaves[k], other_parts::zero)));
    return all;
}

ref record_constant(const operand& x) {
    recorder& into = recorder::active();
    return into.value(into.mark(ir::marking::slopes, {into.read(x)}));
}

// The rule gives a row of the Jacobian for each leaf of the result. Those that no derivative uses are pruned.
ref record_custom(const operand& result, std::span<const operand> points, callback<std::vector<ref>(ref)> rule) {
    recorder& into = recorder::active();
    const id value = into.mark(ir::marking::slopes, {into.read(result)});
    const ids arguments = read_all(into, points);
    ids leaves = split(into, value);
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        ids unit(leaves.size(), ir::none), operands{leaves[i]};
        const ir::type_ref type = into.type_of(leaves[i]);
        unit[i] = into.real(type, 1);
        const std::vector<ref> row = rule(into.value(assemble(into, value, unit, other_parts::zero)));
        for (std::size_t k = 0; k < arguments.size(); ++k) {
            const ids given = split(into, arguments[k]), slopes = split(into, into.read(row[k]));
            for (std::size_t j = 0; j < given.size(); ++j)
                operands.insert(operands.end(), {given[j], into.convert(slopes[j], type)});
        }
        leaves[i] = into.mark(ir::marking::guarded_slopes, std::move(operands));
    }
    return into.value(assemble(into, value, leaves, other_parts::kept));
}

}  // namespace quoth::detail::derivative
