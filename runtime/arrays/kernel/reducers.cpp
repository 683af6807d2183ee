#include "runtime/arrays/kernel/reducers.hpp"

namespace quoth::detail::arrays {
namespace {

bool seeks_least(reduction what) { return what == reduction::amin || what == reduction::argmin; }

/// What no number of the type is beyond.
any_val furthest(ir::type_ref type, bool highest) {
    if (type->is_floating()) return cast((highest ? 1.0F : -1.0F) * INFINITY, type);
    if (!type->is_signed) return cast(highest ? UINT64_MAX : 0, type);
    const auto top = static_cast<std::int64_t>(UINT64_MAX >> (65 - 8 * type->size));
    return cast(highest ? top : -top - 1, type);
}

/// Whether a later element takes the place of the extreme so far. The first NaN is never replaced.
val<bool> replaces(reduction what, const any_val& later, const any_val& so_far) {
    if (!later.type()->is_floating()) return seeks_least(what) ? later < so_far : later > so_far;
    const val<bool> stays = seeks_least(what) ? later >= so_far : later <= so_far;
    return !(stays | (so_far != so_far));  // NOLINT(misc-redundant-expression): true of a NaN.
}

val<bool> takes_second(reduction what, const any_val& a, const any_val& b, order of_elements) {
    const val<bool> wins = replaces(what, b.first(), a.first());
    if (of_elements == order::ascending) return wins;
    const val<bool> is_earlier = b.second() < a.second();
    return wins | (is_earlier & !replaces(what, a.first(), b.first()));
}

any_val moments(ir::type_ref state, const any_val& count, const any_val& mean, const any_val& squares) {
    return {state, record_composition(state, {count.as_operand(), mean.as_operand(), squares.as_operand()})};
}

// Chan, Golub and LeVeque, 1979. Where the counts are constants, the driver folds the division away.
any_val combined_moments(const any_val& a, const any_val& b) {
    const any_val count = a.part(0) + b.part(0), gap = b.part(1) - a.part(1);
    const any_val share = operate(ir::op::divide, b.part(0), builtin_of(builtins::fmax_entry, count, 1));
    return moments(a.type(), count, a.part(1) + gap * share, a.part(2) + b.part(2) + gap * (a.part(0) * share) * gap);
}

}  // namespace

// Only where every element is the identity's own value does its index count, and then 0 is right.
any_val identity_of(reduction what, ir::type_ref state) {
    switch (what) {
        case reduction::prod:
        case reduction::all: return cast(1, state);
        case reduction::amin:
        case reduction::amax: return furthest(state, seeks_least(what));
        case reduction::argmin:
        case reduction::argmax: return pair_of(furthest(state->part(0), seeks_least(what)), zero_of(state->part(1)));
        default: return zero_of(state);
    }
}

// `x - x` makes the variance of an infinity NaN.
any_val state_of(reduction what, ir::type_ref state, const any_val& x, const any_val* at) {
    if (what == reduction::variance) return moments(state, cast(1, x.type()), x, x - x);  // NOLINT(misc-redundant-*)
    return pair_of(x, cast(*at, state->part(1)));
}

any_val combined(reduction what, const any_val& a, const any_val& b, order of_elements) {
    switch (what) {
        case reduction::prod: return a * b;
        case reduction::any: return cast(a | b, a.type());
        case reduction::all: return cast(a & b, a.type());
        case reduction::variance: return combined_moments(a, b);
        case reduction::amin:
        case reduction::amax: {
            const val<bool> beyond = seeks_least(what) ? b < a : b > a;
            if (!a.type()->is_floating()) return either(beyond, b, a);
            return either(beyond | (b != b), b, a);  // NOLINT(misc-redundant-expression): true of a NaN.
        }
        case reduction::argmin:
        case reduction::argmax: {
            const val<bool> takes = takes_second(what, a, b, of_elements);
            return pair_of(either(takes, b.first(), a.first()), either(takes, b.second(), a.second()));
        }
        default: return a + b;
    }
}

any_val result_of(reduction what, const any_val& state, const any_val& count) {
    const auto averaged = [&](const any_val& total) {
        const ir::type_ref type = total.type();
        return operate(ir::op::divide, total, cast(count, type->is_scalar() ? type : type->part(0)));
    };
    switch (what) {
        case reduction::argmin:
        case reduction::argmax: return cast(state.second(), ir::long_type());
        case reduction::mean: return averaged(state);
        case reduction::variance: return averaged(state.part(2));
        case reduction::stddev: {
            const any_val spread = averaged(state.part(2));
            return {spread.type(),
                    record_builtin(builtins::sqrt_entry, {spread.type(), spread.type()}, {spread.as_operand()})};
        }
        default: return state;
    }
}

}  // namespace quoth::detail::arrays
