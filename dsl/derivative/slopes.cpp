#include "dsl/derivative/slopes.hpp"

#include "dsl/derivative/formula.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace quoth::detail::derivative {
namespace {

using ir::builtin;
using std::numbers::pi;

struct slope {
    enum class form { zero, one, times, over, where, unless };
    form is;
    id by = ir::none;  ///< A factor, a divisor or a test.
    bool is_negative = false;

    slope operator-() const { return {is, by, !is_negative}; }
};

constexpr slope flat{slope::form::zero}, unit{slope::form::one};
slope times(formula factor) { return {slope::form::times, factor.node}; }
slope over(formula divisor) { return {slope::form::over, divisor.node}; }
/// 1 for the side that `test` picks, and 0 for the other.
slope picked(formula test, bool if_true) { return {if_true ? slope::form::where : slope::form::unless, test.node}; }

formula unless_zero(formula x) { return either(x.equals(0), x.like(1), x); }

/// Ten steps of its recurrence reach where Stirling's series has a double's accuracy. The left half is a reflection.
formula digamma(formula x) {
    constexpr int steps = 10;
    const formula is_left = x < 0.5, z = either(is_left, 1 - x, x), far = z + steps, square = 1 / (far * far);
    formula series = square / 12;
    for (const double term : {-691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12})
        series = (series + term) * square;
    formula sum = far.call(builtin::log) - 0.5 / far - series;
    for (int k = steps; k-- > 0;) sum = sum - 1 / (z + k);
    return either(is_left, sum - pi * x.call(builtin::cospi) / x.call(builtin::sinpi), sum);
}

/// Of `y`, which is a function of `x` alone.
slope slope_of_unary(builtin function, formula x, formula y) {
    using enum builtin;
    using std::numbers::inv_sqrtpi, std::numbers::ln10, std::numbers::ln2;
    const auto circle = [&] { return ((1 - x) * (1 + x)).call(sqrt); };
    switch (function) {
        case acos: return -over(circle());
        case acosh: return over((x - 1).call(sqrt) * (x + 1).call(sqrt));
        case acospi: return -over(pi * circle());
        case asin: return over(circle());
        case asinh: return over(x.call(hypot, 1));
        case asinpi: return over(pi * circle());
        case atan: return over(1 + x * x);
        case atanh: return over((1 - x) * (1 + x));
        case atanpi: return over(pi * (1 + x * x));
        case cbrt: return over(3 * y * y);
        case cos: return -times(x.call(sin));
        case half_cos: return -times(x.call(half_sin));
        case native_cos: return -times(x.call(native_sin));
        case cosh: return times(x.call(sinh));
        case cospi: return -times(pi * x.call(sinpi));
        case degrees: return times(x.like(180 / pi));
        case erf: return times(2 * inv_sqrtpi * (-(x * x)).call(exp));
        case erfc: return -times(2 * inv_sqrtpi * (-(x * x)).call(exp));
        case exp:
        case half_exp:
        case native_exp: return times(y);
        case exp2:
        case half_exp2:
        case native_exp2: return times(ln2 * y);
        case exp10:
        case half_exp10:
        case native_exp10: return times(ln10 * y);
        case expm1: return times(x.call(exp));
        case fabs: return times(x.call(sign));
        case fract:
        case modf: return unit;
        case frexp: return times(unless_zero(y) / unless_zero(x));
        case lgamma:
        case lgamma_r: return times(digamma(x));
        case log:
        case half_log:
        case native_log: return over(x);
        case log2:
        case half_log2:
        case native_log2: return over(ln2 * x);
        case log10:
        case half_log10:
        case native_log10: return over(ln10 * x);
        case log1p: return over(1 + x);
        case radians: return times(x.like(pi / 180));
        case half_recip:
        case native_recip: return -times(y * y);
        case rsqrt:
        case half_rsqrt:
        case native_rsqrt: return -times(0.5 * y * y * y);
        case sin:
        case sincos: return times(x.call(cos));
        case half_sin: return times(x.call(half_cos));
        case native_sin: return times(x.call(native_cos));
        case sinh: return times(x.call(cosh));
        case sinpi: return times(pi * x.call(cospi));
        case sqrt:
        case half_sqrt:
        case native_sqrt: return over(2 * y);
        case tan:
        case half_tan:
        case native_tan: return times(1 + y * y);
        case tanh: return times((1 - y) * (1 + y));
        case tanpi: return times(pi * (1 + y * y));
        case tgamma: return times(y * digamma(x));
        default: return flat;
    }
}

slope slope_of_quotient(bool by_first, formula b, formula y) { return by_first ? over(b) : -times(y / b); }

/// Of `y`, which is a function of `a` and `b`.
slope slope_of_binary(builtin function, bool by_first, formula a, formula b, formula y) {
    using enum builtin;
    const auto real_b = [&] { return b.of(b.into->convert(b.node, a.type())); };
    switch (function) {
        case atan2:
        case atan2pi: {
            const formula radius = a.call(hypot, b), scale = function == atan2 ? radius : pi * radius;
            return by_first ? times(b / radius / scale) : -times(a / radius / scale);
        }
        case copysign: return by_first ? times(a.call(sign) * a.like(1).call(copysign, b)) : flat;
        case half_divide:
        case native_divide: return slope_of_quotient(by_first, b, y);
        case fdim: return by_first ? picked(b < a, true) : -picked(b < a, true);
        case fmax:
        case fmin:
        case maxmag:
        case minmag: return picked(y.equals(a), by_first);
        case max: return picked(a < b, !by_first);
        case min: return picked(b < a, !by_first);
        case fmod:
        case remainder:
        case remquo: return by_first ? unit : -times(((a - y) / b).call(rint));
        case hypot: return times((by_first ? a : b) / unless_zero(y));
        case ldexp: return times(a.like(1).call(ldexp, b));
        case nextafter: return by_first ? unit : flat;
        case pow:
        case powr:
        case half_powr:
        case native_powr:
            // Nothing is infinite at 0 to the power 0.
            if (by_first) return times(b * either(b.equals(0), unless_zero(a), a).call(pow, b - 1));
            return times(y * unless_zero(a).call(log));
        case pown:
            return times(real_b() * either(real_b().equals(0), a.like(1), a).call(pown, b - b.of(b.into->integer(1))));
        case rootn: return times(y / (real_b() * a));
        default: return slope_of_unary(function, a, y);
    }
}

slope slope_of_ternary(builtin function, std::size_t k, formula a, formula b, formula c, formula y) {
    using enum builtin;
    switch (function) {
        case fma:
        case mad: return k == 2 ? unit : times(k == 0 ? b : a);
        case mix: return times(k == 0 ? 1 - c : k == 1 ? c : b - a);
        case select: return picked(c, k == 1);
        case clamp: return picked(k == 0 ? y.equals(a) : k == 1 ? a < b : c < a, true);
        case smoothstep: {
            const formula t = ((c - a) / (b - a)).call(clamp, 0, 1), rise = 6 * t * (1 - t) / (b - a);
            return k == 2 ? times(rise) : -times(rise * (k == 0 ? 1 - t : t));
        }
        default: return slope_of_binary(function, k == 0, a, b, y);
    }
}

slope slope_of(ir::builder& into, const ir::node& n, formula y, std::size_t k) {
    const auto operand = [&](std::size_t i) { return formula{&into, n.operands[i]}; };
    switch (n.kind) {
        case op::negate: return -unit;
        case op::add: return unit;
        case op::subtract: return k == 0 ? unit : -unit;
        case op::multiply: return times(operand(1 - k));
        case op::divide: return slope_of_quotient(k == 0, operand(1), y);
        case op::mark: return times(operand(k + 1));
        default: break;
    }
    if (n.operands.size() == 1) return slope_of_unary(n.as<builtin>(), operand(0), y);
    if (n.operands.size() == 2) return slope_of_binary(n.as<builtin>(), k == 0, operand(0), operand(1), y);
    return slope_of_ternary(n.as<builtin>(), k, operand(0), operand(1), operand(2), y);
}

/// The value of a real constant, or of a vector that one fills.
std::optional<double> known_real(const ir::builder& within, id node) {
    const ir::node& n =
        within[within[node].kind == op::convert && within[node].type->is_vector() ? within[node].operands[0] : node];
    if (n.kind != op::constant || !n.type->is_floating()) return std::nullopt;
    return n.type->size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(n.bits()))
                             : std::bit_cast<double>(n.bits());
}

bool is_ordinary_constant(formula x) { return std::isnormal(known_real(*x.into, x.node).value_or(0)); }

formula product(formula g, formula factor, bool guards_g, bool guards_factor) {
    if (known_real(*g.into, g.node) == 1) return factor;
    if (known_real(*g.into, factor.node) == 1) return g;
    formula value = g * factor;
    if (is_ordinary_constant(factor) || is_ordinary_constant(g) || !(guards_g || guards_factor)) return value;
    if (guards_g) value = either(g.equals(0), g.like(0), value);
    if (guards_factor) value = either(factor.equals(0), g.like(0), value);
    // The choice would lose the next derivative at 0.
    return g.of(g.into->mark(ir::marking::guarded_slopes, {value.node, g.node, factor.node, factor.node, g.node}));
}

}  // namespace

ids values_of(std::span<const change> all) {
    ids values(all.size());
    std::ranges::transform(all, values.begin(), &change::value);
    return values;
}

changes changes_of(const ids& values, bool may_be_void) {
    changes all;
    for (const id each : values) all.push_back({each, may_be_void});
    return all;
}

void accumulate(ir::builder& into, std::span<change> total, std::span<const change> more) {
    const auto sum = [&](id a, id b) {
        b = into.convert(b, into.type_of(a));
        return into[b].kind == op::negate ? into.binary(op::subtract, a, into[b].operands[0])
                                          : into.binary(op::add, a, b);
    };
    const id one = vector_behind(into, values_of(total)), other = vector_behind(into, values_of(more));
    const id whole = one != ir::none && other != ir::none ? sum(one, other) : ir::none;
    for (std::size_t i = 0; i < total.size(); ++i) {
        if (more[i].value == ir::none) continue;
        if (total[i].value == ir::none)
            total[i] = more[i];
        else
            total[i] = {whole != ir::none ? into.member(whole, i) : sum(total[i].value, more[i].value),
                        total[i].may_be_void && more[i].may_be_void};
    }
}

std::vector<std::size_t> sloped_operands(const ir::node& n) {
    using enum builtin;
    std::vector<std::size_t> found;
    if (n.type == nullptr || !n.type->lane()->is_floating()) return found;
    if (n.kind == op::mark && n.as<ir::marking>() != ir::marking::group_sum)
        for (std::size_t k = 1; k < n.operands.size(); k += 2) found.push_back(k);
    if (n.kind != op::builtin && n.kind != op::negate && !ir::is_arithmetic(n.kind)) return found;
    const auto is_among = [&](std::initializer_list<builtin> functions) {
        return n.kind == op::builtin && std::ranges::count(functions, n.as<builtin>()) != 0;
    };
    if (is_among({bitselect, ceil, floor, logb, nan, rint, round, sign, step, trunc})) return found;
    const std::size_t reals = is_among({fract, frexp, ldexp, lgamma_r, modf, pown, rootn, sincos}) ? 1
                              : is_among({remquo, select})                                         ? 2
                                                                                                   : n.operands.size();
    while (found.size() < reals) found.push_back(found.size());
    return found;
}

changes times_slope(ir::builder& into, const ir::node& result, id value, std::size_t k, std::span<const change> by,
                    ir::type_ref type) {
    formula g{&into, pack(into, result.type, values_of(by))};
    const slope s = g.node == ir::none ? flat : slope_of(into, result, g.of(value), k);
    const bool is_guarded = result.is(op::mark, ir::marking::guarded_slopes);
    bool may_be_void = is_guarded || std::ranges::any_of(by, [](const change& each) {
                           return each.may_be_void || each.value == ir::none;
                       });
    const formula other = g.of(s.by);
    switch (s.is) {
        case slope::form::zero: return changes(leaf_count(type));
        case slope::form::one: break;
        case slope::form::times: g = product(g, other, may_be_void, is_guarded); break;
        case slope::form::over:
            g = may_be_void && !is_ordinary_constant(other) ? product(g, 1 / other, true, false) : g / other;
            break;
        case slope::form::where: g = either(other, g, g.like(0)), may_be_void = true; break;
        case slope::form::unless: g = either(other, g.like(0), g), may_be_void = true; break;
    }
    return changes_of(split(into, into.convert((s.is_negative ? -g : g).node, ir::computed_type(type))), may_be_void);
}

}  // namespace quoth::detail::derivative
