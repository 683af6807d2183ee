#include "codegen/print/conversions.hpp"

namespace quoth::detail::codegen {

using ir::id;
using ir::op;

bool implicit_conversions::is_small_constant(id each) const {
    const ir::node& n = tree_[each];
    return n.kind == op::constant && n.type->is_integer() && n.bits() <= UINT16_MAX;
}

id implicit_conversions::before_widening(id each) const {
    const ir::node& n = tree_[each];
    if (n.kind != op::convert || !plan_.in_place(each) || !n.type->is_scalar() || n.type->is_boolean()) return each;
    const id operand = n.operands[0];
    return ir::common_type(tree_[operand].type, n.type) == n.type ? operand : each;
}

// An index is not converted to any one type, so a cast that changes its value has to stay.
id implicit_conversions::as_index(id each) const {
    const id narrower = before_widening(each);
    const bool wraps_negatives = tree_[each].type == ir::uint_type() && tree_[narrower].type->is_signed;
    return narrower == each || wraps_negatives ? each : as_index(narrower);
}

implicit_conversions::sides implicit_conversions::relaxable_operands(const ir::node& operation) const {
    const id left = operation.operands[0], right = operation.operands[1];
    const ir::type_ref computed_in = tree_[left].type;
    // A shift computes in its left operand's promoted type, whatever the count's.
    if (ir::is_shift(operation.kind))
        return {.left = ir::common_type(relaxed_type(left), ir::int_type()) == computed_in, .right = true};
    if (ir::common_type(relaxed_type(left), relaxed_type(right)) == computed_in) return {.left = true, .right = true};
    // One operand has to keep the type, and converts the other. A suffix is shorter than a cast.
    if (is_small_constant(right)) return {.left = true, .right = false};
    return {.left = false, .right = true};
}

bool implicit_conversions::can_relax_compound(const ir::node& operation, ir::type_ref target) const {
    return ir::is_shift(operation.kind) ||
           ir::common_type(target, relaxed_type(operation.operands[1])) == operation.type;
}

ir::type_ref implicit_conversions::relaxed_type(id each) const {
    return is_small_constant(each) ? ir::int_type() : tree_[before_widening(each)].type;
}

}  // namespace quoth::detail::codegen
