#include <quoth/ir/detail/builder.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace quoth::detail::ir {
namespace {

bool has_effect(const tree& within, const node& made) {
    if (is_call(made.kind)) return made.effect;
    if (made.kind != op::choose) return is_statement(made.kind);
    return std::ranges::any_of(made.blocks, [&](const block& side) {
        return std::ranges::any_of(side.nodes, [&](id each) { return within[each].effect; });
    });
}

bool names_storage(const tree& within, const node& made) {
    if (made.kind == op::member || made.kind == op::subscript) return within[made.operands[0]].place;
    return made.kind == op::reference || made.kind == op::element || made.kind == op::variable;
}

// Integer constants are kept extended to 64 bits, by their sign if they have one.
std::uint64_t extended(type_ref type, std::uint64_t bits) {
    const auto spare = 64 - 8 * type->size;
    if (type->is_signed) return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << spare) >> spare);
    return bits << spare >> spare;
}

node constant_node(type_ref type, std::uint64_t bits) {
    return {.kind = op::constant, .type = type, .attribute = attribute::bits(bits)};
}

}  // namespace

id builder::add(node made) {
    verify(built, made);
    if (const id simpler = fold(*this, made); simpler != none) return simpler;
    made.effect = has_effect(built, made);
    made.place = names_storage(built, made);
    const auto index = static_cast<id>(built.nodes.size());
    built.nodes.push_back(std::move(made));
    current().push_back(index);
    return index;
}

block builder::close(id result) {
    block closed = std::move(open_.back());
    open_.pop_back();
    closed.result = result;
    return closed;
}

std::optional<std::int64_t> builder::known(id index) const {
    const node& n = built[index];
    if (n.kind != op::constant || n.type->is_real()) return std::nullopt;
    return n.signed_value();
}

int builder::add_memory(memory made) {
    built.memories.push_back(std::move(made));
    return static_cast<int>(built.memories.size()) - 1;
}

attribute builder::add_text(std::string text) {
    built.texts.push_back(std::move(text));
    return attribute::text(built.texts.size() - 1);
}

id builder::integer(type_ref type, std::int64_t value) {
    return add(constant_node(type, extended(type, static_cast<std::uint64_t>(value))));
}

id builder::real(type_ref type, double value) {
    const std::uint64_t bits =
        type->size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value)) : std::bit_cast<std::uint64_t>(value);
    return add(constant_node(type, bits));
}

id builder::zero(type_ref type) { return add({.kind = type->is_scalar() ? op::constant : op::zero, .type = type}); }

id builder::literal(type_ref type, const std::byte* bytes) {
    static_assert(std::endian::native == std::endian::little);
    if (type->is_scalar()) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes, type->size);
        return add(constant_node(type, type->is_floating() ? bits : extended(type, bits)));
    }
    if (type->is_variant()) {
        const std::size_t index = tag_of(type, bytes);
        return holding(type, index, literal(type->alternative(index), bytes + type->offset_of(payload_field)));
    }
    const bool holds_nothing = type->role == record_role::empty || (type->is_optional() && tag_of(type, bytes) == 0);
    if (holds_nothing || is_zero(type, bytes)) return zero(type);
    std::vector<id> parts(type->count);
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = literal(type->part(i), bytes + type->offset_of(i));
    return compose(type, std::move(parts));
}

id builder::ask(query what, int dimension, type_ref type) {
    return add({.kind = op::query,
                .detail = detail_of(what),
                .type = type,
                .attribute = attribute::dimension(static_cast<std::size_t>(dimension))});
}

id builder::array(int memory) {
    return add({.kind = op::array, .memory = memory, .type = built.memory_at(memory).element});
}

id builder::element(int memory, indexing how, std::vector<id> indices, location where) {
    return add({.kind = op::element,
                .detail = detail_of(how),
                .memory = memory,
                .type = built.memory_at(memory).element,
                .where = where,
                .operands = std::move(indices)});
}

id builder::member(id whole, std::size_t index) {
    return add({.kind = op::member,
                .type = type_of(whole)->part(index),
                .attribute = attribute::part(index),
                .operands = {whole}});
}

id builder::subscript(id whole, id index, location where) {
    return add({.kind = op::subscript, .type = type_of(whole)->element, .where = where, .operands = {whole, index}});
}

id builder::variable(id first_value) {
    return add({.kind = op::variable, .type = type_of(first_value), .operands = {first_value}});
}

id builder::load(id place) { return add({.kind = op::load, .type = type_of(place), .operands = {place}}); }

void builder::store(id place, id value) { add({.kind = op::store, .operands = {place, value}}); }

id builder::unary(op kind, id operand) {
    const type_ref given = computed_type(type_of(operand));
    operand = convert(operand, given);
    if (given->is_scalar())
        operand = convert(operand, kind == op::logical_not ? boolean_type() : common_type(given, given));
    return add(
        {.kind = kind, .type = kind == op::logical_not ? truth_type(given) : type_of(operand), .operands = {operand}});
}

id builder::binary(op kind, id left, id right, location where) {
    const type_ref a = computed_type(type_of(left)), b = computed_type(type_of(right));
    const bool scalars = a->is_scalar() && b->is_scalar();
    const type_ref shared = scalars ? common_type(a, is_shift(kind) ? a : b) : a->is_vector() ? a : b;
    left = convert(left, shared);
    right = convert(right, scalars && is_shift(kind) ? common_type(b, b) : shared);
    return add({.kind = kind,
                .type = is_comparison(kind) ? truth_type(shared) : shared,
                .where = where,
                .operands = {left, right}});
}

id builder::convert(id value, type_ref to) {
    if (type_of(value) == to) return value;
    if (to->is_vector() && type_of(value)->is_scalar())
        value = convert(value, to->element);
    else if (const type_ref computed = computed_type(type_of(value)); computed != to)
        value = convert(value, computed);
    return add({.kind = op::convert, .type = to, .operands = {value}});
}

id builder::reinterpret(id value, type_ref to) {
    return type_of(value) == to ? value : add({.kind = op::reinterpret, .type = to, .operands = {value}});
}

id builder::compose(type_ref type, std::vector<id> parts) {
    return add({.kind = op::compose, .type = type, .operands = std::move(parts)});
}

id builder::holding(type_ref variant, std::size_t index, id value) {
    const id payload = add({.kind = op::compose,
                            .type = variant->part(payload_field),
                            .attribute = attribute::part(index + 1),
                            .operands = {value}});
    return compose(variant, {payload, integer(variant->part(tag_field), static_cast<std::int64_t>(index))});
}

id builder::call(builtin function, type_ref result, std::vector<id> arguments, bool effect) {
    return add({.kind = op::builtin,
                .detail = detail_of(function),
                .effect = effect,
                .type = result,
                .operands = std::move(arguments)});
}

id builder::intrinsic(const char* name, type_ref result, std::vector<id> arguments, bool effect) {
    return add(
        {.kind = op::intrinsic, .effect = effect, .type = result, .name = name, .operands = std::move(arguments)});
}

id builder::named(const char* name, id value) {
    return add({.kind = op::named, .type = type_of(value), .name = name, .operands = {value}});
}

id builder::mark(marking how, std::vector<id> operands, location where) {
    const type_ref type = type_of(operands[0]);
    return add(
        {.kind = op::mark, .detail = detail_of(how), .type = type, .where = where, .operands = std::move(operands)});
}

id builder::choose(id condition, block if_true, block if_false) {
    node made{.kind = op::choose, .type = type_of(if_true.result), .operands = {condition}};
    made.blocks.push_back(std::move(if_true));
    made.blocks.push_back(std::move(if_false));
    return add(std::move(made));
}

}  // namespace quoth::detail::ir
