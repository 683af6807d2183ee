#pragma once

#include "codegen/print/schedule.hpp"

namespace quoth::detail::codegen {

/// Finds the casts and suffixes that can go unsaid, because C converts to the same type by itself. Leaving out one too
/// many would make an operation compute in a narrower type, and overflow there.
///
/// A value is *relaxed* if it is printed without its widening cast or, for a small constant, without its suffix.
class implicit_conversions {
public:
    implicit_conversions(const ir::tree& kernel, const schedule& plan) : tree_(kernel), plan_(plan) {}

    /// Whether it is an integer whose bare digits are an `int` of the same value.
    [[nodiscard]] bool is_small_constant(ir::id each) const;
    /// The operand of a conversion that C would make by itself on the way to a wider type; otherwise `each`.
    [[nodiscard]] ir::id before_widening(ir::id each) const;
    /// What can stand for `each` between square brackets.
    [[nodiscard]] ir::id as_index(ir::id each) const;

    struct sides {
        bool left, right;
    };
    /// Which operands of an operation on scalars can be relaxed.
    [[nodiscard]] sides relaxable_operands(const ir::node& operation) const;
    /// Whether `y` can be relaxed in `x op= y`, where `x` is a scalar of type `target`.
    [[nodiscard]] bool can_relax_compound(const ir::node& operation, ir::type_ref target) const;

private:
    [[nodiscard]] ir::type_ref relaxed_type(ir::id each) const;

    const ir::tree& tree_;
    const schedule& plan_;
};

}  // namespace quoth::detail::codegen
