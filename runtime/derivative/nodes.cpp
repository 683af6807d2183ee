// The nodes that move elements.
#include "runtime/derivative/rules.hpp"

#include <quoth/algorithm/gather.hpp>

namespace quoth::detail::derivative {
namespace {

/// A blocked real blocks the reals that come of it. A blocked integer has the bits of one, and blocks integers too.
slot_ptr blocked_input_of(const tape& onto, const arrays::node& added) {
    for (const any_expression& each : added.inputs) {
        slot_ptr input = onto.slot_of(each);
        const bool is_index = std::holds_alternative<arrays::taking>(added.is) && &each != added.inputs.data();
        if (!input || !input->blocked || is_index || added.type->is_boolean()) continue;
        if (leaf_count(added.type) != 0 || leaf_count(each->type) == 0) return input;
    }
    return nullptr;
}

/// `indices` are along an axis of the input.
slot_ptr record_taking(tape& onto, const arrays::node& added, std::size_t axis, const any_expression& indices) {
    return onto.record(added.owner, added.type, added.shape, added.where,
                       [input = onto.slot_of(added.inputs[0]), axis, kept = onto.keep(indices)](slot& taken) {
                           const any_expression all = positions(taken.owner, input->shape, taken.where);
                           const any_expression sources =
                               arrays::take(all, kept, static_cast<std::int64_t>(axis), taken.where);
                           for (std::size_t i = 0; i < taken.leaves(); ++i)
                               if (!taken.is_zero(i)) add_at(*input, i, taken.take(i).value, sources);
                       });
}

slot_ptr record_shift(tape& onto, const arrays::node& added, const arrays::shifting& shift) {
    const auto axis = static_cast<std::int64_t>(shift.axis);
    const location where = added.where;
    if (shift.beyond != edge::wrap && shift.beyond != edge::zero)
        return record_taking(
            onto, added, shift.axis,
            arrays::shift(positions(added.owner, {added.shape[shift.axis]}, where), 0, shift.by, shift.beyond, where));
    const std::int64_t extent = added.shape[shift.axis];
    const std::int64_t by = shift.beyond == edge::wrap ? shift.by % extent : std::clamp(shift.by, -extent, extent);
    return record_linear(onto, added, shift.beyond == edge::wrap ? voids::none : voids::unselected,
                         [=](any_expression g) { return arrays::shift(std::move(g), axis, -by, shift.beyond, where); });
}

slot_ptr record_joining(tape& onto, const arrays::node& added, std::size_t axis) {
    const std::array sides{onto.slot_of(added.inputs[0]), onto.slot_of(added.inputs[1])};
    const std::int64_t middle = added.inputs[0]->shape[axis];
    return onto.record(added.owner, added.type, added.shape, added.where, [=](slot& joined) {
        for (std::size_t i = 0; i < joined.leaves(); ++i) {
            const flow g = joined.take(i);
            for (std::size_t side = 0; side < 2 && g.value; ++side)
                if (sides.at(side))
                    sides.at(side)->add(
                        i, {arrays::cut_along(g.value, axis, side == 0 ? cut(0, middle) : cut(middle), joined.where),
                            g.has});
        }
    });
}

slot_ptr record_view(tape& onto, const arrays::node& added) {
    const dims shape = added.inputs[0]->shape;
    const location where = added.where;
    if (const auto* view = std::get_if<arrays::selection>(&added.is))
        return record_linear(onto, added, added.size() == shape.product() ? voids::none : voids::unselected,
                             [=, chosen = *view](any_expression g) { return unselected(std::move(g), chosen, shape); });
    if (const auto* shift = std::get_if<arrays::shifting>(&added.is)) return record_shift(onto, added, *shift);
    if (const auto* take = std::get_if<arrays::taking>(&added.is))
        return record_taking(onto, added, take->axis, added.inputs[1]);
    if (const auto* join = std::get_if<arrays::joining>(&added.is)) return record_joining(onto, added, join->axis);
    return record_linear(onto, added, voids::none,
                         [=](any_expression g) { return arrays::reshape(std::move(g), shape, where); });
}

slot_ptr record_source(tape& onto, const arrays::node& added) {
    if (const auto* number = std::get_if<arrays::host_number>(&added.is)) {
        const std::optional<obstacle> found = onto.round_trip_of(added.type, number->bytes.data());
        return found ? std::make_shared<slot>(*found, added.type) : nullptr;
    }
    const auto& held = std::get<arrays::stored>(added.is);
    if (!held.as_whole) return record_read(onto, held.at, added.where);
    if (!version_for(onto, held.at, added.where)) return nullptr;
    return std::make_shared<slot>(obstacle{"an array that a function indexes through whole", added.where}, added.type);
}

}  // namespace

slot_ptr record_linear(tape& onto, const arrays::node& added, voids leaves,
                       std::function<any_expression(any_expression)> back) {
    return onto.record(added.owner, added.type, added.shape, added.where,
                       [input = onto.slot_of(added.inputs[0]), leaves, apply = std::move(back)](slot& result) {
                           for (std::size_t i = 0; i < result.leaves(); ++i)
                               if (flow g = result.take(i); g.value)
                                   input->add(i, {apply(std::move(g.value)), std::max(g.has, leaves)});
                       });
}

void add_at(slot& target, std::size_t leaf, any_expression values, any_expression indices) {
    static constexpr std::plus<> plus;
    const any_strided& all = target.memory(leaf);
    const any_function adding = all.type->size == 4 ? erase_operator<float>(plus) : erase_operator<double>(plus);
    algorithms::scatter(arrays::view_of(flattened(std::move(values)), target.where),
                        arrays::view_of(flattened(std::move(indices)), target.where), {arrays::reach_of(all), all.type},
                        &adding, {target.where});
}

slot_ptr record_node(tape& onto, const any_expression& added) {
    if (added->inputs.empty()) return record_source(onto, *added);
    if (slot_ptr blocked = blocked_input_of(onto, *added)) return blocked;
    if (std::ranges::none_of(added->inputs, [&](const any_expression& each) { return onto.slot_of(each) != nullptr; }))
        return nullptr;
    if (std::holds_alternative<arrays::mapping>(added->is)) return record_mapping(onto, *added);
    if (leaf_count(added->type) == 0 ||
        (std::holds_alternative<arrays::taking>(added->is) && !onto.slot_of(added->inputs[0])))
        return nullptr;
    if (std::holds_alternative<arrays::reducing>(added->is)) return record_reduction(onto, added);
    return std::holds_alternative<arrays::delegated>(added->is) ? record_delegated(onto, *added)
                                                                : record_view(onto, *added);
}

}  // namespace quoth::detail::derivative
