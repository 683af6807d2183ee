#include "dsl/derivative/leaves.hpp"

#include <algorithm>

namespace quoth::detail::derivative {
namespace {

std::size_t parts_in(ir::type_ref type) { return type->is_overlay() ? type->fields.size() : type->count; }

id holds_alternative(ir::builder& into, id variant, std::size_t index) {
    return into.binary(op::equal, into.member(variant, ir::tag_field), into.integer(static_cast<std::int64_t>(index)));
}

id alternative_of(ir::builder& into, id variant, std::size_t index) {
    return into.member(into.member(variant, ir::payload_field), index + 1);
}

}  // namespace

std::vector<leaf> leaves_in(ir::type_ref type) {
    if (type->is_real()) return {{ir::computed_type(type), 0}};
    std::vector<leaf> all;
    for (std::size_t part = 0; part < parts_in(type) && leaf_count(type) != 0; ++part)
        for (const leaf& each : leaves_in(type->part(part)))
            all.push_back({each.type, type->offset_of(part) + each.offset});
    return all;
}

std::size_t leaf_count(ir::type_ref type) {
    if (type == nullptr) return 0;
    return type->is_scalar() ? std::size_t{type->is_real()} : first_leaf(type, parts_in(type));
}

std::size_t first_leaf(ir::type_ref whole, std::size_t part) {
    if (whole->element != nullptr) return part * leaf_count(whole->element);
    std::size_t before = 0;
    for (std::size_t i = 0; i < part; ++i) before += leaf_count(whole->part(i));
    return before;
}

ids split(ir::builder& into, id value) {
    const ir::type_ref type = into.type_of(value);
    if (type->is_real()) return {into.convert(value, ir::computed_type(type))};
    ids all;
    const auto add = [&](id part, id is_held) {
        for (const id each : split(into, part))
            all.push_back(is_held == ir::none ? each : into.select(is_held, each, into.zero(into.type_of(each))));
    };
    if (type->is_optional())
        add(into.member(value, ir::payload_field), into.member(value, ir::tag_field));
    else if (type->is_variant())
        for (std::size_t i = 0; i < type->alternatives(); ++i)
            add(alternative_of(into, value, i), holds_alternative(into, value, i));
    else if (leaf_count(type) != 0)
        for (std::size_t i = 0; i < type->count; ++i) add(into.member(value, i), ir::none);
    return all;
}

id assemble(ir::builder& into, id like, std::span<const id> leaves, other_parts others) {
    const ir::type_ref type = into.type_of(like);
    if (type->lane()->is_real()) {
        const id packed = pack(into, ir::computed_type(type), leaves);
        return packed == ir::none ? into.zero(type) : into.convert(packed, type);
    }
    if (leaves.empty()) return others == other_parts::kept ? like : into.zero(type);
    const auto part_like = [&](id part, ir::type_ref within, std::size_t index) {
        return assemble(into, part, leaves.subspan(first_leaf(within, index), leaf_count(within->part(index))), others);
    };
    if (type->is_variant()) {
        id chosen = ir::none;
        for (std::size_t i = 0; i < type->alternatives(); ++i) {
            const id one =
                into.holding(type, i, part_like(alternative_of(into, like, i), type->part(ir::payload_field), i + 1));
            chosen = i == 0 ? one : into.select(holds_alternative(into, like, i), one, chosen);
        }
        return chosen;
    }
    ids parts(type->count);
    for (std::size_t i = 0; i < parts.size(); ++i)
        parts[i] =
            type->is_optional() && i == ir::tag_field ? into.member(like, i) : part_like(into.member(like, i), type, i);
    return into.compose(type, std::move(parts));
}

id vector_behind(const ir::builder& within, std::span<const id> lanes) {
    id whole = ir::none;
    for (std::size_t i = 0; i < lanes.size(); ++i) {
        if (lanes[i] == ir::none) return ir::none;
        const ir::node& lane = within[lanes[i]];
        if (lane.kind != op::member || lane.part() != i || (i > 0 && lane.operands[0] != whole)) return ir::none;
        whole = lane.operands[0];
    }
    return whole != ir::none && within.type_of(whole)->is_vector() && within.type_of(whole)->count == lanes.size()
               ? whole
               : ir::none;
}

id pack(ir::builder& into, ir::type_ref type, std::span<const id> lanes) {
    if (std::ranges::all_of(lanes, [&](id each) { return each == lanes[0]; }))
        return lanes[0] == ir::none ? ir::none : into.convert(lanes[0], type);
    if (const id whole = vector_behind(into, lanes); whole != ir::none) return into.convert(whole, type);
    ids parts;
    for (const id each : lanes)
        parts.push_back(each == ir::none ? into.zero(type->element) : into.convert(each, type->element));
    return into.compose(type, std::move(parts));
}

}  // namespace quoth::detail::derivative
