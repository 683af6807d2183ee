#include "codegen/print/expressions.hpp"

#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

std::string lane_names(const std::vector<std::size_t>& lanes, std::size_t width) {
    std::string names = width > 4 ? "s" : "";
    for (const std::size_t lane : lanes) names += (width > 4 ? "0123456789abcdef" : "xyzw")[lane];
    return names;
}

}  // namespace

expression_printer::binary_operator expression_printer::operator_for(op kind) {
    using enum binding_power;
    switch (kind) {
        case op::add: return {"+", sum};
        case op::subtract: return {"-", sum};
        case op::multiply: return {"*", product};
        case op::divide: return {"/", product};
        case op::remainder: return {"%", product};
        case op::bit_and: return {"&", bit_and};
        case op::bit_or: return {"|", bit_or};
        case op::bit_xor: return {"^", bit_xor};
        case op::shift_left: return {"<<", shift};
        case op::shift_right: return {">>", shift};
        case op::equal: return {"==", equality};
        case op::not_equal: return {"!=", equality};
        case op::less: return {"<", order};
        case op::less_equal: return {"<=", order};
        case op::greater: return {">", order};
        case op::greater_equal: return {">=", order};
        default:
            fail(failure::trace, fmt::format("operation {} is no binary operator", static_cast<int>(kind)), {},
                 "This is a fault in Quoth. Please report it with the lambda.");
    }
}

bool expression_printer::is_bitwise(binding_power power) {
    using enum binding_power;
    return power == bit_or || power == bit_xor || power == bit_and;
}

std::string expression_printer::within(const fragment& inner, binding_power least) {
    return inner.power < least ? "(" + inner.text + ")" : inner.text;
}

// Few readers know how the bitwise operators rank, so their compound operands get brackets anyway.
std::string expression_printer::operand_text(const fragment& inner, binding_power outer, bool on_right) {
    using enum binding_power;
    const bool compares = outer == equality || outer == order;
    if (inner.power == outer && !on_right && !compares && outer != shift) return inner.text;
    if (outer == shift || is_bitwise(outer)) return within(inner, prefix);
    if (outer == either || outer == both) return within(inner, equality);
    if (compares) return within(inner, sum);
    return within(inner, outer == sum ? product : prefix);
}

expression_printer::fragment expression_printer::print(id each) {
    const std::string& name = context_.node_names[each];
    if (name.empty()) return define(each);
    return tree_[each].kind == op::reference ? fragment{"*" + name, binding_power::prefix} : fragment{name};
}

expression_printer::fragment expression_printer::define(id each) {
    const ir::node& n = tree_[each];
    if (ir::is_binary(n.kind)) return binary(n);
    switch (n.kind) {
        case op::constant: {
            std::string text = scalar_literal(n.type, n.bits());
            const binding_power power = text[0] == '-' ? binding_power::prefix : binding_power::postfix;
            return {std::move(text), power};
        }
        case op::zero:
            return {fmt::format(fmt::runtime(n.type->is_vector() ? "({})(0)" : "({}){{0}}"),
                                context_.types.value_name(n.type)),
                    binding_power::prefix};
        case op::array: return array(n.memory);
        case op::symbol: return {n.name};
        case op::element:
            return {fmt::format("{}[{}]", within(array(n.memory), binding_power::postfix), index(n.operands[0]))};
        case op::member:
        case op::subscript:
        case op::swizzle: return part(n);
        case op::load: return print(n.operands[0]);
        case op::negate: return prefix("-", n.operands[0]);
        case op::bit_not: return prefix("~", n.operands[0]);
        case op::logical_not: return prefix("!", n.operands[0]);
        case op::convert: return conversion(n);
        case op::saturate: return {fmt::format("convert_{}_sat({})", n.type->name, exact(n.operands[0]))};
        case op::reinterpret: return reinterpretation(n);
        case op::compose: return composition(n);
        case op::builtin: return {fmt::format("{}({})", ir::name_of(n.as<ir::builtin>()), arguments(n))};
        case op::intrinsic: return {fmt::format("{}({})", n.name, arguments(n))};
        case op::call: return {fmt::format("{}({})", context_.function_names[n.callee()], arguments(n))};
        default: return choice(n);
    }
}

/// `each` in its narrowest spelling: see `implicit_conversions`.
expression_printer::fragment expression_printer::relaxed(id each) {
    if (implicit_.is_small_constant(each)) return {std::to_string(tree_[each].bits())};
    return print(implicit_.before_widening(each));
}

std::string expression_printer::index(id each) {
    const id shown = implicit_.as_index(each);
    return implicit_.is_small_constant(shown) ? loose(shown) : (*this)(shown);
}

expression_printer::fragment expression_printer::exact_fragment(id each) {
    const ir::node& n = tree_[each];
    const bool spelled_as_int = n.type->is_integer() && n.type->size < 4 && context_.plan.in_place(each) &&
                                (n.kind == op::constant || n.kind == op::choose);
    if (!spelled_as_int) return print(each);
    return {fmt::format("({}){}", n.type->name, within(print(each), binding_power::prefix)), binding_power::prefix};
}

std::string expression_printer::exact(id each) { return exact_fragment(each).text; }

/// A scalar of the lane's type stands for a whole vector.
expression_printer::fragment expression_printer::vector_operand(id each) {
    const ir::node& n = tree_[each];
    const bool fills = n.kind == op::convert && context_.plan.in_place(each) && tree_[n.operands[0]].type->is_scalar();
    return fills ? exact_fragment(n.operands[0]) : print(each);
}

expression_printer::fragment expression_printer::binary(const ir::node& n) {
    const id a = n.operands[0], b = n.operands[1];
    fragment left, right;
    if (tree_[a].type->is_vector()) {
        const bool right_is_vector = tree_[b].kind != op::convert || tree_[tree_[b].operands[0]].type->is_vector();
        left = right_is_vector && !ir::is_shift(n.kind) ? vector_operand(a) : print(a);
        right = vector_operand(b);
    } else {
        const implicit_conversions::sides can_relax = implicit_.relaxable_operands(n);
        left = can_relax.left ? relaxed(a) : print(a);
        right = can_relax.right ? relaxed(b) : print(b);
    }
    const binding_power power = operator_for(n.kind).power;
    if (n.kind == op::add && tree_[b].kind == op::constant && right.text.starts_with('-'))
        return {operand_text(left, power, false) + " - " + right.text.substr(1), power};
    return {fmt::format("{} {} {}", operand_text(left, power, false), sign(n.kind), operand_text(right, power, true)),
            power};
}

std::string expression_printer::compound_operand(id operation, ir::type_ref left) {
    const ir::node& n = tree_[operation];
    const id right = n.operands[1];
    if (left->is_vector()) return vector_operand(right).text;
    return implicit_.can_relax_compound(n, left) ? loose(right) : (*this)(right);
}

std::string expression_printer::compared(const std::string& left, op kind, id right) {
    return fmt::format("{} {} {}", left, sign(kind), operand_text(relaxed(right), operator_for(kind).power, true));
}

std::string expression_printer::negated(id condition) { return prefix("!", condition).text; }

expression_printer::fragment expression_printer::prefix(const char* text, id operand) {
    const bool promotes = *text != '!' && tree_[operand].type == ir::int_type();
    const fragment inner = print(promotes ? implicit_.before_widening(operand) : operand);
    // Two minus signs must not meet.
    return {text + within(inner, inner.text[0] == *text ? binding_power::postfix : binding_power::prefix),
            binding_power::prefix};
}

expression_printer::fragment expression_printer::conversion(const ir::node& n) {
    const id from = n.operands[0];
    if (n.type->is_boolean()) return {within(print(from), binding_power::sum) + " != 0", binding_power::equality};
    if (tree_[from].type->is_vector()) return {fmt::format("convert_{}({})", n.type->name, (*this)(from))};
    if (n.type->is_vector()) return {fmt::format("({})({})", n.type->name, (*this)(from)), binding_power::prefix};
    return {fmt::format("({}){}", n.type->name, within(print(from), binding_power::prefix)), binding_power::prefix};
}

expression_printer::fragment expression_printer::reinterpretation(const ir::node& n) {
    const ir::type_ref from = tree_[n.operands[0]].type;
    const auto has_as = [](ir::type_ref type) { return !type->is_aggregate() && !type->is_boolean(); };
    if (has_as(from) && has_as(n.type)) return {fmt::format("as_{}({})", n.type->name, exact(n.operands[0]))};
    const std::string from_name = context_.types.stored_name(from);
    const std::string to_name = context_.types.stored_name(n.type);
    return {fmt::format("((union {{ {}{} from; {} to; }}){{{}}}).to", context_.types.qualifier(), from_name, to_name,
                        (*this)(n.operands[0]))};
}

expression_printer::fragment expression_printer::composition(const ir::node& n) {
    const std::string name = context_.types.value_name(n.type);
    std::string parts;
    if (n.type->is_overlay())
        return {
            fmt::format("({}){{.{} = {}}}", name, context_.types.field_name(n.type, n.part()), (*this)(n.operands[0])),
            binding_power::prefix};
    for (const std::size_t i : ir::parts_by_offset(n.type))
        parts += fmt::format("{}{}{}", parts.empty() ? "" : ", ",
                             context_.types.follows_padding(n.type, i) ? "{0}, " : "", (*this)(n.operands[i]));
    const char* pattern = n.type->is_vector()                    ? "({})({})"
                          : n.type->kind == ir::type_kind::array ? "({}){{{{{}}}}}"
                                                                 : "({}){{{}}}";
    return {fmt::format(fmt::runtime(pattern), name, parts), binding_power::prefix};
}

expression_printer::fragment expression_printer::part(const ir::node& n) {
    const ir::type_ref whole = tree_[n.operands[0]].type;
    if (n.kind == op::subscript && whole->is_vector()) {
        const std::string lanes = lanes_pointer(n.operands[0]);
        return {fmt::format("({})[{}]", lanes, loose(n.operands[1]))};
    }
    if (tree_[n.operands[0]].kind == op::reference && !whole->fields.empty())
        return {context_.node_names[n.operands[0]] + "->" + context_.types.field_name(whole, n.part())};
    const std::string base = within(print(n.operands[0]), binding_power::postfix);
    if (whole->is_vector())
        return {base + "." + lane_names(n.kind == op::swizzle ? n.lanes() : std::vector{n.part()}, whole->count)};
    if (!whole->fields.empty()) return {base + "." + context_.types.field_name(whole, n.part())};
    return {fmt::format("{}.at[{}]", base, n.kind == op::member ? std::to_string(n.part()) : loose(n.operands[1]))};
}

expression_printer::fragment expression_printer::choice(const ir::node& n) {
    const auto joined = [&](const char* text, binding_power power, id right) {
        const std::string left = operand_text(print(n.operands[0]), power, false);
        return fragment{fmt::format("{} {} {}", left, text, operand_text(print(right), power, false)), power};
    };
    const id if_true = n.blocks[0].result, if_false = n.blocks[1].result;
    const auto is = [&](id side, std::uint64_t truth) {
        return n.type->is_boolean() && tree_[side].kind == op::constant && tree_[side].bits() == truth;
    };
    if (is(if_true, 1) && is(if_false, 0)) return print(n.operands[0]);
    if (is(if_false, 0)) return joined("&&", binding_power::both, if_true);
    if (is(if_true, 1)) return joined("||", binding_power::either, if_false);
    const fragment test = print(n.operands[0]);
    const bool bitwise = is_bitwise(test.power);
    const std::string first = within(print(if_true), binding_power::either);
    return {fmt::format("{} ? {} : {}", within(test, bitwise ? binding_power::prefix : binding_power::either), first,
                        (*this)(if_false)),
            binding_power::choice};
}

expression_printer::fragment expression_printer::array(int memory) {
    const ir::memory& m = tree_.memory_at(memory);
    const std::string& name = context_.memory_names[static_cast<std::size_t>(tree_.storage_of(memory))];
    if (m.sizing != ir::sizing::view) return {name};
    return {fmt::format("({}){}",
                        context_.types.pointer_name(m.space, m.read_only, context_.types.alias_name(m.element)), name),
            binding_power::prefix};
}

// OpenCL C can neither index a vector nor take the address of a lane.
std::string expression_printer::lanes_pointer(id vector) {
    const ir::node& n = tree_[vector];
    const ir::space space = n.place ? tree_.space_of(vector) : ir::space::private_;
    return fmt::format("({})&{}", context_.types.pointer_name(space, !n.place, n.type->element->name),
                       within(print(vector), binding_power::prefix));
}

std::string expression_printer::address(id place) {
    const ir::node& n = tree_[place];
    if (n.kind == op::reference) return context_.node_names[place];
    if ((n.kind == op::member || n.kind == op::subscript) && tree_[n.operands[0]].type->is_vector()) {
        const std::string lanes = lanes_pointer(n.operands[0]);
        return fmt::format(
            "{} + {}", lanes,
            n.kind == op::member ? std::to_string(n.part()) : within(print(n.operands[1]), binding_power::product));
    }
    return (n.kind == op::variable && n.type->is_boolean() ? "(uchar*)&" : "&") + (*this)(place);
}

std::string expression_printer::arguments(const ir::node& n) {
    std::string list;
    for (const id each : n.operands) {
        if (!list.empty()) list += ", ";
        list += tree_[each].place ? address(each) : tree_[each].kind == op::array ? (*this)(each) : exact(each);
    }
    return list;
}

}  // namespace quoth::detail::codegen
