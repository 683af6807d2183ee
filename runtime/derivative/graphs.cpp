#include "runtime/derivative/graphs.hpp"

#include "dsl/recorder.hpp"
#include "runtime/arrays/run/memory.hpp"

namespace quoth::detail::derivative {
namespace {

using arrays::selection;

/// A function of `inputs` that depends on nothing but their types, its result's and `key`.
any_expression own_mapping(std::string key, ir::type_ref result, std::vector<any_expression> inputs,
                           callback<id(recorder&, const ids&)> body) {
    std::vector<parameter_type> parameters;
    arrays::append_bytes(key, result);
    for (const any_expression& each : inputs)
        arrays::append_bytes(key, parameters.emplace_back(parameter_type{parameter_kind::value, each->type}).type);
    provider_state& owner = *inputs[0]->owner;
    auto f = std::static_pointer_cast<const recorded_function>(owner.array_plans.find(key));
    if (!f) {
        const auto trace = [&](const ref* given) {
            recorder& into = recorder::active();
            ids arguments;
            for (const ref each : std::span(given, inputs.size())) arguments.push_back(into.read(each));
            return into.value(body(into, arguments));
        };
        owner.array_plans.insert(
            std::move(key), f = std::make_shared<const recorded_function>(parameters, result, trace, inputs[0]->where));
    }
    return derived_mapping(std::move(f), result, std::move(inputs));
}

/// With `step - 1` zeros between its elements.
any_expression spread(any_expression x, std::size_t axis, std::int64_t step) {
    const any_expression at = positions_along(*x, axis, (x->shape[axis] - 1) * step + 1), by = whole_number_of(step);
    const location where = x->where;
    x = arrays::take(std::move(x), flattened(combined(op::divide, at, by)), static_cast<std::int64_t>(axis), where);
    return only_where(combined(op::equal, combined(op::remainder, at, by), whole_number_of(0)), std::move(x));
}

}  // namespace

any_expression number_for(ir::type_ref type, double value) {
    const observing hidden;
    return leaves_in(type)[0].type->size == 4 ? arrays::graph_of(erase_value(static_cast<float>(value)))
                                              : arrays::graph_of(erase_value(value));
}

any_expression whole_number_of(std::int64_t value) { return arrays::graph_of(erase_value(value)); }

any_expression zeros(const std::shared_ptr<provider_state>& owner, ir::type_ref type, const dims& shape,
                     location where) {
    return arrays::add_source(type, shape, arrays::nothing_reduced{arrays::reduction::sum, type}, owner, where);
}

any_expression positions(const std::shared_ptr<provider_state>& owner, const dims& shape, location where) {
    return arrays::reshape(arrays::add_source(ir::long_type(), {shape.product()}, arrays::counting{}, owner, where),
                           shape, where);
}

any_expression positions_along(const arrays::node& like, std::size_t axis, std::int64_t count) {
    any_expression along = positions(like.owner, {count}, like.where);
    while (along->shape.size() + axis < like.shape.size())
        along = arrays::with_new_axis(std::move(along), 1, like.where);
    return along;
}

any_expression combined(op kind, any_expression a, any_expression b) {
    const ir::type_ref type = ir::is_comparison(kind) ? ir::boolean_type() : a->type;
    const location where = (a->owner ? a : b)->where;
    any_expression both[] = {std::move(a), std::move(b)};
    return arrays::apply(kind, type, both, where);
}

any_expression only_where(any_expression test, any_expression x, any_expression otherwise) {
    const location where = test->where;
    if (!otherwise) otherwise = zeros(test->owner, x->type, {}, where);
    any_expression all[] = {std::move(test), std::move(x), std::move(otherwise)};
    return arrays::choose(all, where);
}

any_expression flattened(any_expression x) {
    const location where = x->where;
    const std::int64_t size = x->size();
    return arrays::reshape(std::move(x), {size}, where);
}

any_expression twin_of(const any_expression& x, location where) {
    const observing hidden;
    const arrays::graph_guard guard(x->owner->graph_lock);
    if (const any_strided* at = x->memory()) return arrays::leaf({*at}, where);
    return arrays::add_view(x->shape, arrays::mapping{arrays::mapping::form::conversion}, x, where);
}

any_expression broadcast_to(any_expression x, const dims& shape) {
    if (x->shape == shape) return x;
    selection view;
    for (std::size_t d = 0; d < x->shape.size(); ++d) {
        const bool is_repeated = x->shape[d] == 1;
        view.from.push_back(is_repeated ? selection::no_axis
                                        : static_cast<std::int64_t>(d + shape.size() - x->shape.size()));
        view.start.push_back(0);
        view.step.push_back(is_repeated ? 0 : 1);
    }
    const location where = x->where;
    return arrays::add_view(shape, view, std::move(x), where);
}

any_expression summed_to(any_expression x, const dims& shape) {
    const location where = x->where;
    const auto sum = [&](arrays::reduced_axes axes) {
        x = arrays::reduce(arrays::reduction::sum, std::move(x), axes, where);
    };
    if (shape.product() == 1 && x->size() != 1) sum({});
    for (std::size_t back = 1; back <= x->shape.size(); ++back)
        if (x->shape[x->shape.size() - back] != 1 && (back > shape.size() || shape[shape.size() - back] == 1))
            sum({-static_cast<std::int64_t>(back), true});
    const arrays::subscript first{arrays::subscript::kind::index, cut(0)};
    while (x->shape.size() > shape.size()) x = arrays::select(std::move(x), {&first, 1}, where);
    return broadcast_to(std::move(x), shape);
}

any_expression padded(any_expression x, std::size_t axis, std::int64_t before, std::int64_t extent) {
    const auto blank = [&](std::int64_t count) {
        dims shape = x->shape;
        shape[axis] = count;
        return zeros(x->owner, x->type, shape, x->where);
    };
    if (x->shape[axis] == extent) return x;
    any_expression parts[] = {blank(before), x, blank(extent - before - x->shape[axis])};
    return arrays::concatenate(static_cast<std::int64_t>(axis), parts, x->where);
}

any_expression unselected(any_expression x, const selection& view, const dims& shape) {
    selection back;
    for (std::size_t d = 0; d < x->shape.size(); ++d)
        back.from.push_back(selection::no_axis), back.start.push_back(0), back.step.push_back(0);
    dims ascending;
    bool is_same = x->shape.size() == shape.size();
    for (std::size_t d = 0; d < shape.size(); ++d) {
        const auto source = static_cast<std::size_t>(view.from[d]);
        ascending.push_back(view.from[d] == selection::no_axis ? 1 : x->shape[source]);
        is_same = is_same && source == d && view.step[d] > 0;
        if (view.from[d] == selection::no_axis) continue;
        back.from[source] = static_cast<std::int64_t>(d);
        back.start[source] = view.step[d] < 0 ? ascending[d] - 1 : 0;
        back.step[source] = view.step[d] < 0 ? -1 : 1;
    }
    const location where = x->where;
    if (!is_same) x = arrays::add_view(ascending, back, std::move(x), where);
    for (std::size_t d = 0; d < shape.size(); ++d) {
        if (ascending[d] > 1 && std::abs(view.step[d]) > 1) x = spread(std::move(x), d, std::abs(view.step[d]));
        x = padded(std::move(x), d, view.start[d] + std::min<std::int64_t>(view.step[d] * (ascending[d] - 1), 0),
                   shape[d]);
    }
    return x;
}

any_expression derived_mapping(std::shared_ptr<const recorded_function> f, ir::type_ref result,
                               std::vector<any_expression> inputs) {
    dims shape;
    for (const any_expression& each : inputs) shape = arrays::broadcast(shape, each->shape).value();
    const arrays::mapping derived{.is = arrays::mapping::form::recorded, .recorded = std::move(f), .is_derived = true};
    return arrays::add_node(result, shape, derived, inputs, inputs[0]->where);
}

any_expression leaf_of(const any_expression& x, std::size_t index) {
    const ir::type_ref type = leaves_in(x->type)[index].type;
    if (x->type->is_scalar()) return arrays::convert(x, type, x->where);
    return own_mapping("leaf " + std::to_string(index), type, {x},
                       [&](recorder& into, const ids& given) { return split(into, given[0])[index]; });
}

any_expression from_leaves(ir::type_ref type, std::vector<any_expression> leaves, const any_expression& like) {
    if (type->is_scalar()) return arrays::convert(leaves[0], type, leaves[0]->where);
    const std::size_t count = leaves.size();
    if (has_alternatives(type)) leaves.push_back(like);
    return own_mapping("leaves", type, std::move(leaves), [&](recorder& into, const ids& given) {
        return assemble(into, given.size() > count ? given.back() : into.zero(type), std::span(given).first(count),
                        other_parts::zero);
    });
}

bool has_alternatives(ir::type_ref type) {
    if (type->is_optional() || type->is_variant()) return true;
    if (type->element != nullptr) return has_alternatives(type->element);
    return std::ranges::any_of(type->fields, has_alternatives, &ir::field::type);
}

}  // namespace quoth::detail::derivative
