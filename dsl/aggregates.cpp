// Complex numbers, pairs, tuples and arrays: their types, conversions and operators, spelled out part by part.
#include "dsl/recorder.hpp"

#include <quoth/dsl/types.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;

id all_equal(recorder& into, id left, id right) {
    const ir::type_ref type = into.type_of(left);
    if (type->is_scalar()) return into.binary(op::equal, left, right);
    id same = all_equal(into, into.member(left, 0), into.member(right, 0));
    for (std::size_t i = 1; i < type->count; ++i)
        same = into.both(same, all_equal(into, into.member(left, i), into.member(right, i)));
    return same;
}

// As `<=>` orders them: the first parts that differ decide, and a NaN there makes every comparison false.
id ordered(recorder& into, op kind, id left, id right) {
    const ir::type_ref type = into.type_of(left);
    if (type->is_scalar()) return into.binary(kind, left, right);
    id result = ordered(into, kind, into.member(left, type->count - 1), into.member(right, type->count - 1));
    for (std::size_t i = type->count - 1; i-- > 0;) {
        const id a = into.member(left, i), b = into.member(right, i);
        const id same = all_equal(into, a, b);
        result = into.select(same, result, ordered(into, kind, a, b));
    }
    return result;
}

// A real operand acts on the parts alone, as in <complex>: `z * 2` has no `0 * infinity` in it.
std::vector<id> complex_parts(recorder& into, op kind, id left, id right, ir::type_ref type) {
    const auto real_part = [&](id z) {
        return into.type_of(z) == type ? into.member(z, 0) : into.convert(z, type->part(0));
    };
    const auto imag_part = [&](id z) { return into.type_of(z) == type ? into.member(z, 1) : ir::none; };
    const id a = real_part(left), b = imag_part(left), c = real_part(right), d = imag_part(right);
    const auto with = [&](id x, id y) { return into.binary(kind, x, y); };
    if (kind == op::add || kind == op::subtract) {
        if (b == ir::none) return {with(a, c), kind == op::add ? d : into.unary(op::negate, d)};
        return {with(a, c), d == ir::none ? b : with(b, d)};
    }
    if (d == ir::none) return {with(a, c), with(b, c)};
    if (b == ir::none) return {with(a, c), with(a, d)};
    const id ac = with(a, c), bd = with(b, d), ad = with(a, d), bc = with(b, c);
    return {into.binary(op::subtract, ac, bd), into.binary(op::add, ad, bc)};
}

}  // namespace

ir::type_ref complex_type(ir::type_ref real) {
    return ir::record_type("complex_" + real->name, {{"re", real, 0}, {"im", real, real->size}}, 2 * real->size,
                           real->align);
}

ir::type_ref tuple_type(bool pair, std::vector<ir::field> fields, std::size_t size, std::size_t align) {
    std::string name = pair ? "pair" : "tuple";
    for (std::size_t i = 0; i < fields.size(); ++i) {
        fields[i].name = !pair ? fmt::format("m{}", i) : i == 0 ? "first" : "second";
        if (fields.size() <= 3) name += "_" + fields[i].type->name;
    }
    return ir::record_type(std::move(name), std::move(fields), size, align);
}

id convert_any(recorder& into, id value, ir::type_ref to) {
    const ir::type_ref from = into.type_of(value);
    if (from == to) return value;
    if (from->is_aggregate() != to->is_aggregate() && !(from->is_scalar() && to == complex_type(to->part(0))))
        into.refuse(fmt::format("a {} is given where a {} is needed", from->name, to->name), "Build one with make<T>.");
    if (!to->is_aggregate()) return into.convert(value, to);
    if (from->is_scalar()) return into.compose(to, {into.convert(value, to->part(0)), into.zero(to->part(1))});
    std::vector<id> parts(to->count);
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = convert_any(into, into.member(value, i), to->part(i));
    return into.compose(to, std::move(parts));
}

id aggregate_binary(recorder& into, op kind, id left, id right) {
    const ir::type_ref type = into.type_of(into.type_of(left)->is_aggregate() ? left : right);
    if (kind == op::divide && into.type_of(right) == type)
        return complex_quotient(into, convert_any(into, left, type), right);
    if (!ir::is_comparison(kind)) return into.compose(type, complex_parts(into, kind, left, right, type));
    left = convert_any(into, left, type);
    right = convert_any(into, right, type);
    if (kind == op::equal) return all_equal(into, left, right);
    if (kind == op::not_equal) return into.unary(op::logical_not, all_equal(into, left, right));
    return ordered(into, kind, left, right);
}

}  // namespace quoth::detail
