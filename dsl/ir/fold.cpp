// Folds integer arithmetic and conversions only: floating-point arithmetic is left to the device.
#include <quoth/ir/detail/builder.hpp>
#include <quoth/ir/detail/small_real.hpp>

#include <bit>
#include <cmath>

namespace quoth::detail::ir {
namespace {

template <class Wide>
std::optional<Wide> evaluate(op kind, Wide a, Wide b, std::size_t bits) {
    // Wrapping unsigned arithmetic has the same low bits as signed arithmetic.
    const auto x = static_cast<std::uint64_t>(a), y = static_cast<std::uint64_t>(b);
    switch (kind) {
        case op::add: return static_cast<Wide>(x + y);
        case op::subtract: return static_cast<Wide>(x - y);
        case op::multiply: return static_cast<Wide>(x * y);
        case op::divide: return b > 0 ? std::optional(a / b) : std::nullopt;
        case op::remainder: return b > 0 ? std::optional(a % b) : std::nullopt;
        case op::bit_and: return a & b;
        case op::bit_or: return a | b;
        case op::bit_xor: return a ^ b;
        case op::shift_left: return y < bits ? std::optional(static_cast<Wide>(x << y)) : std::nullopt;
        case op::shift_right: return y < bits ? std::optional(a >> y) : std::nullopt;
        case op::equal: return a == b;
        case op::not_equal: return a != b;
        case op::less: return a < b;
        case op::less_equal: return a <= b;
        case op::greater: return a > b;
        default: return a >= b;
    }
}

id fold_binary(builder& into, const node& made) {
    const id left = made.operands[0], right = made.operands[1];
    const auto a = into.known(left), b = into.known(right);
    const type_ref type = into.type_of(left);
    if (a && b) {
        if (type->is_signed) {
            const auto result = evaluate(made.kind, *a, *b, 8 * type->size);
            return result ? into.integer(made.type, *result) : none;
        }
        const auto result =
            evaluate(made.kind, static_cast<std::uint64_t>(*a), static_cast<std::uint64_t>(*b), 8 * type->size);
        return result ? into.integer(made.type, static_cast<std::int64_t>(*result)) : none;
    }
    if (b == 0 && (made.kind == op::add || made.kind == op::subtract || is_shift(made.kind))) return left;
    if (b == 1 && (made.kind == op::multiply || made.kind == op::divide)) return left;
    if ((a == 0 && made.kind == op::add) || (a == 1 && made.kind == op::multiply)) return right;
    if ((a == 0 || b == 0) && (made.kind == op::multiply || made.kind == op::bit_and)) return a == 0 ? left : right;
    if (made.kind == op::multiply && type->is_signed && (a == -1 || b == -1))
        return into.unary(op::negate, a == -1 ? right : left);
    if (made.kind != op::subtract || !type->is_integer() || !type->is_signed) return none;
    if (into[right].kind == op::negate) return into.binary(op::add, left, into[right].operands[0]);
    return b && *b < 0 && *b > INT32_MIN ? into.binary(op::add, left, into.integer(type, -*b)) : none;
}

template <class Number>
id converted(builder& into, Number value, type_ref to) {
    if (to->is_boolean()) return into.boolean(value != 0);
    if (to->is_floating()) return into.real(to, to->size == 4 ? static_cast<float>(value) : static_cast<double>(value));
    if (to->is_small_real())
        return into.integer(to, round_to_small_real(as_double_to_round(value), exponent_bits_of(to)));
    if constexpr (std::is_floating_point_v<Number>) {
        if (std::abs(value) >= 0x1p63) return none;
    }
    return into.integer(to, static_cast<std::int64_t>(value));
}

id fold_conversion(builder& into, const node& from, type_ref to) {
    if (from.kind != op::constant || !to->is_scalar()) return none;
    if (from.type->is_small_real())
        return converted(into,
                         value_of_small_real(static_cast<std::uint16_t>(from.bits()), exponent_bits_of(from.type)), to);
    if (!from.type->is_floating())
        return from.type->is_signed ? converted(into, from.signed_value(), to) : converted(into, from.bits(), to);
    const double value = from.type->size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(from.bits()))
                                              : std::bit_cast<double>(from.bits());
    return std::isnan(value) && to->is_integer() ? none : converted(into, value, to);
}

id fold_member(builder& into, const node& made) {
    const node& whole = into[made.operands[0]];
    if (whole.kind == op::compose && whole.type->is_overlay())
        return whole.part() == made.part() ? whole.operands[0] : none;
    if (whole.kind == op::compose) return whole.operands[made.part()];
    return whole.kind == op::zero ? into.zero(made.type) : none;
}

bool is_same_value(const builder& into, id a, id b) {
    return a == b || (into[a].kind == op::member && into[b].kind == op::member && into[a].part() == into[b].part() &&
                      is_same_value(into, into[a].operands[0], into[b].operands[0]));
}

/// A struct that is put together again from all its own members.
id fold_composition(const builder& into, const node& made) {
    if (made.type->kind != type_kind::record || into[made.operands[0]].kind != op::member) return none;
    const id whole = into[made.operands[0]].operands[0];
    for (std::size_t i = 0; i < made.operands.size(); ++i)
        if (const node& part = into[made.operands[i]];
            part.kind != op::member || part.part() != i || !is_same_value(into, part.operands[0], whole))
            return none;
    return into.type_of(whole) == made.type ? whole : none;
}

id fold_subscript(builder& into, const node& made) {
    const auto index = into.known(made.operands[1]);
    if (!index || static_cast<std::size_t>(*index) >= into.type_of(made.operands[0])->count) return none;
    return into.member(made.operands[0], static_cast<std::size_t>(*index));
}

id fold_unary(builder& into, const node& made) {
    const auto value = into.known(made.operands[0]);
    if (!value) return none;
    if (made.kind == op::logical_not) return into.boolean(*value == 0);
    const auto flipped = ~static_cast<std::uint64_t>(*value);
    return into.integer(made.type, static_cast<std::int64_t>(made.kind == op::negate ? flipped + 1 : flipped));
}

/// `path` leads from the whole values to the part that `result` should be the sum of.
bool is_sum_at(const tree& within, id result, id a, id b, std::vector<std::size_t> path) {
    const node& n = within[result];
    const auto is_part_of = [&](id part, id whole) {
        for (std::size_t level = path.size(); level-- > 0; part = within[part].operands[0])
            if (within[part].kind != op::member || within[part].part() != path[level]) return false;
        return part == whole;
    };
    if (n.kind == op::add)
        return (is_part_of(n.operands[0], a) && is_part_of(n.operands[1], b)) ||
               (is_part_of(n.operands[0], b) && is_part_of(n.operands[1], a));
    if (n.kind != op::compose || n.type->is_overlay()) return false;
    for (path.push_back(0); path.back() < n.operands.size(); ++path.back())
        if (!is_sum_at(within, n.operands[path.back()], a, b, path)) return false;
    return true;
}

}  // namespace

bool is_sum_of(const tree& within, id result, id a, id b) { return is_sum_at(within, result, a, b, {}); }

id fold(builder& into, const node& made) {
    if (is_binary(made.kind)) return fold_binary(into, made);
    switch (made.kind) {
        case op::negate:
        case op::bit_not:
        case op::logical_not: return fold_unary(into, made);
        case op::convert:
            if (into.type_of(made.operands[0]) == made.type) return made.operands[0];
            return fold_conversion(into, into[made.operands[0]], made.type);
        case op::member: return fold_member(into, made);
        case op::compose: return fold_composition(into, made);
        case op::subscript: return fold_subscript(into, made);
        case op::named: return into[made.operands[0]].kind == op::constant ? made.operands[0] : none;
        default: return none;
    }
}

}  // namespace quoth::detail::ir
