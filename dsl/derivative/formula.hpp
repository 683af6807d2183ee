#pragma once

#include "dsl/derivative/leaves.hpp"

namespace quoth::detail::derivative {

/// A node of reals, with operators that add to its tree. A host number beside it takes its type.
struct formula {
    ir::builder* into;
    id node;

    [[nodiscard]] ir::type_ref type() const { return into->type_of(node); }
    [[nodiscard]] formula of(id other) const { return {into, other}; }
    [[nodiscard]] formula like(formula other) const { return other; }  // NOLINT(*-convert-member-functions-to-static)
    [[nodiscard]] formula like(double number) const {
        return of(into->convert(into->real(type()->lane(), number), type()));
    }

    template <class... More>
    [[nodiscard]] formula call(ir::builtin function, More... more) const {
        return of(into->call(function, type(), {node, like(more).node...}));
    }

#define QUOTH_DETAIL_OPERATOR(sign, name)                                                                         \
    friend formula operator sign(formula a, formula b) { return a.of(a.into->binary(op::name, a.node, b.node)); } \
    friend formula operator sign(formula a, double b) { return a sign a.like(b); }                                \
    friend formula operator sign(double a, formula b) { return b.like(a) sign b; }
    QUOTH_DETAIL_OPERATOR(+, add)
    QUOTH_DETAIL_OPERATOR(-, subtract)
    QUOTH_DETAIL_OPERATOR(*, multiply)
    QUOTH_DETAIL_OPERATOR(/, divide)
    QUOTH_DETAIL_OPERATOR(<, less)
#undef QUOTH_DETAIL_OPERATOR
    formula operator-() const { return of(into->unary(op::negate, node)); }

    [[nodiscard]] formula equals(auto other) const { return of(into->binary(op::equal, node, like(other).node)); }
};

/// Lane by lane, if `test` is a mask.
inline formula either(formula test, formula if_true, formula if_false) {
    if (test.type()->is_scalar()) return test.of(test.into->select(test.node, if_true.node, if_false.node));
    return if_false.call(ir::builtin::select, if_true, test);
}

}  // namespace quoth::detail::derivative
