// Complex numbers, pairs, tuples and instances of templates: their types. The conversions and operators of all
// aggregates, part by part.
#include "dsl/recorder.hpp"

#include <quoth/dsl/template_struct.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;

bool is_sum(ir::type_ref type) { return type->is_optional() || type->is_variant(); }

id all_equal(recorder& into, id left, id right);
id ordered(recorder& into, op kind, id left, id right);

bool holds_for_equals(op kind) { return kind == op::equal || kind == op::less_equal || kind == op::greater_equal; }

/// Optionals and variants compare by their tags and, if those agree, by what they hold. `kind` is not `not_equal`.
id compare_sums(recorder& into, op kind, id left, id right) {
    const ir::type_ref type = into.type_of(left);
    const auto compare = [&](id a, id b) {
        return kind == op::equal ? all_equal(into, a, b) : ordered(into, kind, a, b);
    };
    const id tag = into.member(left, ir::tag_field), other_tag = into.member(right, ir::tag_field);
    const id a = into.member(left, ir::payload_field), b = into.member(right, ir::payload_field);
    id alike = into.boolean(holds_for_equals(kind));
    if (type->is_optional()) alike = into.select(tag, compare(a, b), alike);
    for (std::size_t i = 0; type->is_variant() && i < type->alternatives(); ++i) {
        const id is_held = into.binary(op::equal, tag, into.integer(static_cast<std::int64_t>(i)));
        alike = into.select(is_held, compare(into.member(a, i + 1), into.member(b, i + 1)), alike);
    }
    const id same_tags = into.binary(op::equal, tag, other_tag);
    return into.select(same_tags, alike, into.binary(kind, tag, other_tag));
}

id all_equal(recorder& into, id left, id right) {
    const ir::type_ref type = into.type_of(left);
    if (type->is_scalar()) return into.binary(op::equal, left, right);
    if (type->role == ir::record_role::empty) return into.boolean(true);
    if (is_sum(type)) return compare_sums(into, op::equal, left, right);
    id same = all_equal(into, into.member(left, 0), into.member(right, 0));
    for (std::size_t i = 1; i < type->count; ++i)
        same = into.both(same, all_equal(into, into.member(left, i), into.member(right, i)));
    return same;
}

// As `<=>` orders them: the first parts that differ decide, and a NaN there makes every comparison false.
id ordered(recorder& into, op kind, id left, id right) {
    const ir::type_ref type = into.type_of(left);
    if (type->is_scalar()) return into.binary(kind, left, right);
    if (type->role == ir::record_role::empty) return into.boolean(holds_for_equals(kind));
    if (is_sum(type)) return compare_sums(into, kind, left, right);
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

/// How many optionals are around the value.
int optional_depth(ir::type_ref type) {
    return type->is_optional() ? 1 + optional_depth(type->part(ir::payload_field)) : 0;
}

id convert_to_sum(recorder& into, id value, ir::type_ref to) {
    const ir::type_ref from = into.type_of(value);
    if (to->is_optional()) {
        const bool unwraps = optional_depth(from) >= optional_depth(to);
        const id held =
            convert_any(into, unwraps ? into.member(value, ir::payload_field) : value, to->part(ir::payload_field));
        return into.compose(to, {held, unwraps ? into.member(value, ir::tag_field) : into.boolean(true)});
    }
    std::vector<std::size_t> same;
    for (std::size_t i = 0; i < to->alternatives(); ++i)
        if (to->alternative(i) == from) same.push_back(i);
    if (same.size() != 1)
        into.refuse(fmt::format("a {} is not exactly one of the alternatives of a {}", from->name, to->name),
                    "Convert it to the variant with cast<T>(x).");
    return into.holding(to, same[0], value);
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

std::string instance_name(std::string_view of_template, std::initializer_list<ir::type_ref> arguments) {
    std::string name(of_template);
    for (const ir::type_ref each : arguments)
        if (each != nullptr) name += "_" + each->name;
    return name;
}

id convert_any(recorder& into, id value, ir::type_ref to) {
    const ir::type_ref from = into.type_of(value);
    if (from == to) return value;
    if (is_sum(to)) return convert_to_sum(into, value, to);
    const bool takes_scalar = to->is_aggregate() && from->is_scalar() && to == complex_type(to->part(0));
    if (is_sum(from) || (from->is_aggregate() != to->is_aggregate() && !takes_scalar))
        into.refuse(fmt::format("a {} is given where a {} is needed", from->name, to->name), "Build one with make<T>.");
    if (!to->is_aggregate()) return into.convert(value, to);
    if (from->is_scalar()) return into.compose(to, {into.convert(value, to->part(0)), into.zero(to->part(1))});
    std::vector<id> parts(to->count);
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = convert_any(into, into.member(value, i), to->part(i));
    return into.compose(to, std::move(parts));
}

id aggregate_binary(recorder& into, op kind, id left, id right) {
    const ir::type_ref a = into.type_of(left), b = into.type_of(right);
    const ir::type_ref type = a->is_aggregate() && optional_depth(a) >= optional_depth(b) ? a : b;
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
