#include "runtime/derivative/rules.hpp"

namespace quoth::detail::derivative {
namespace {

using arrays::reduction;

/// Reduces as a node does, and leaves a result that broadcasts back.
struct same_axes {
    std::optional<std::size_t> axis;

    [[nodiscard]] arrays::reduced_axes axes(bool keeps) const { return {axis, keeps && axis}; }
    [[nodiscard]] any_expression operator()(reduction what, const any_expression& x) const {
        return arrays::reduce(what, x, axes(true), x->where);
    }
    [[nodiscard]] any_expression restored(const any_expression& y) const {
        return axis ? arrays::with_new_axis(y, *axis, y->where) : y;
    }
};

/// For each element, the product of the others.
any_expression slopes_of_product(const any_expression& x, const same_axes& over) {
    const any_expression is_zero = combined(op::equal, x, zeros(x->owner, x->type, {}, x->where));
    const any_expression others_zero =
        combined(op::subtract, over(reduction::sum, arrays::convert(is_zero, ir::long_type(), x->where)), is_zero);
    const any_expression nonzero = only_where(is_zero, arrays::convert(number_for(x->type, 1), x->type, x->where), x);
    return only_where(combined(op::equal, others_zero, whole_number_of(0)),
                      combined(op::divide, over(reduction::prod, nonzero), nonzero));
}

any_expression slopes_of(const any_expression& y, const arrays::reducing& how) {
    const observing hidden;
    const any_expression& x = y->inputs[0];
    const same_axes over{how.axis};
    if (how.what == reduction::prod) return slopes_of_product(x, over);
    const double scale = (how.what == reduction::variance ? 2 : 1) / static_cast<double>(how.count);
    const any_expression scaled =
        combined(op::multiply, combined(op::subtract, x, over(reduction::mean, x)), number_for(x->type, scale));
    return how.what == reduction::variance ? scaled : combined(op::divide, scaled, over.restored(y));
}

any_expression is_first_extreme(const any_expression& x, const arrays::reducing& how) {
    const observing hidden;
    const any_expression first =
        same_axes{how.axis}(how.what == reduction::amin ? reduction::argmin : reduction::argmax, x);
    return combined(
        op::equal,
        how.axis ? positions_along(*x, *how.axis, x->shape[*how.axis]) : positions(x->owner, x->shape, x->where),
        first);
}

}  // namespace

slot_ptr record_reduction(tape& onto, const any_expression& added) {
    const auto how = std::get<arrays::reducing>(added->is);
    const any_expression x = added->inputs[0];
    const same_axes over{how.axis};
    switch (how.what) {
        case reduction::sum:
        case reduction::mean:
            return record_linear(onto, *added, voids::none, [=, shape = x->shape](any_expression g) {
                if (how.what == reduction::mean)
                    g = combined(op::divide, g, number_for(g->type, static_cast<double>(how.count)));
                return broadcast_to(over.restored(g), shape);
            });
        case reduction::amin:
        case reduction::amax:
            return record_linear(onto, *added, voids::unselected,
                                 [=, is_first = onto.keep(is_first_extreme(x, how))](const any_expression& g) {
                                     return only_where(is_first, over.restored(g));
                                 });
        default:
            if (how.what == reduction::prod && x->type->is_vector())
                return std::make_shared<slot>(obstacle{"prod of vectors", added->where}, added->type);
            return onto.slot_of(arrays::reduce(reduction::sum, combined(op::multiply, x, slopes_of(added, how)),
                                               over.axes(false), added->where));
    }
}

}  // namespace quoth::detail::derivative
