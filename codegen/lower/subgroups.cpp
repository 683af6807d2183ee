#include "codegen/lower/primitives.hpp"

namespace quoth::detail::codegen {

ir::id lower_subgroup_op(const primitive_context& context, const ir::node& operation) {
    using ir::subgroup_op;
    const auto what = operation.as<subgroup_op>();
    if (ir::multiplies_matrices(what)) return context.dialect.matrix_product(context, operation);
    if (context.device.subgroup_size > 1) return context.dialect.subgroup_operation(context, operation);

    // Each item is a subgroup by itself.
    ir::builder& out = context.out;
    switch (what) {
        case subgroup_op::shuffle:
        case subgroup_op::shuffle_up: return operation.operands[0];
        case subgroup_op::ballot: return out.convert(operation.operands[0], operation.type);
        case subgroup_op::match: return out.convert(out.integer(1), operation.type);
        default: return ir::none;
    }
}

}  // namespace quoth::detail::codegen
