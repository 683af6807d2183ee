// The nodes that work element by element.
#include "runtime/arrays/building.hpp"

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

any_expression add_mapping(ir::type_ref result, mapping f, std::span<any_expression> inputs, location where) {
    dims shape;
    for (const any_expression& each : inputs) {
        const std::optional<dims> both = broadcast(shape, each->shape);
        if (!both)
            fail(
                failure::argument,
                fmt::format("an array of {} and one of {} do not broadcast", describe(shape), describe(each->shape)),
                where,
                "Counted from the last, their extents must agree or be 1. Add a dimension with new_axis, or keep one.");
        shape = *both;
    }
    return add_node(result, shape, std::move(f), inputs, where);
}

}  // namespace

any_expression apply(ir::op kind, ir::type_ref result, std::span<any_expression> inputs, location where) {
    return add_mapping(result, {mapping::form::operation, kind}, inputs, where.line() != 0 ? where : inputs[0]->where);
}

any_expression call(const any_function& f, std::span<any_expression> inputs, location where) {
    if (f.is_fixed)
        return add_mapping(f.result, {.is = mapping::form::fixed, .object = f.object, .call = f.call}, inputs, where);
    const auto body = [&](const ref* arguments) { return f.call(f.object, arguments); };
    const auto traced = std::make_shared<const recorded_function>(f.parameters, f.result, body, where);
    return add_mapping(f.result, {.is = mapping::form::recorded, .recorded = traced}, inputs, where);
}

any_expression convert(any_expression from, ir::type_ref to, location where) {
    return from->type == to ? from : add_mapping(to, {mapping::form::conversion}, {&from, 1}, where);
}

any_expression choose(std::span<any_expression, 3> inputs, location where) {
    return add_mapping(inputs[1]->type, {mapping::form::choice}, inputs, where);
}

any_expression power(const any_function& pow, std::span<any_expression> inputs, location where) {
    if (inputs[1]->owner) return call(pow, inputs, where);
    return add_mapping(pow.result, {.is = mapping::form::power, .object = pow.object, .call = pow.call}, inputs, where);
}

}  // namespace quoth::detail::arrays
