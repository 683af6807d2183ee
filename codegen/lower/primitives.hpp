// The operations that each target spells in its own way.
#pragma once

#include "codegen/lower/helpers.hpp"

#include <quoth/codegen/detail/target.hpp>
#include <quoth/ir/detail/builder.hpp>

namespace quoth::detail::codegen {

struct primitive_context {
    ir::builder& out;
    helper_set& helpers;
    const target& device;
    const variant& form;
};

// Each takes a node whose operands are already in `out`, and adds what stands for it.
ir::id lower_atomic(const primitive_context& context, ir::node atomic);
ir::id lower_fence(const primitive_context& context, ir::node fence);
ir::id lower_subgroup_op(const primitive_context& context, const ir::node& operation);
ir::id lower_intrinsic(const primitive_context& context, ir::node call);
ir::id lower_saturation(const primitive_context& context, ir::node conversion);

/// `value`, a number or a vector, through a call that tells a compiler nothing about it.
ir::id opaque(ir::builder& out, helper_set& helpers, ir::id value);

/// The constraint that passes a scalar of 32 or 64 bits to inline PTX.
constexpr char ptx_register(ir::type_ref type) {
    if (type->kind == ir::type_kind::floating) return type->size == 4 ? 'f' : 'd';
    return type->size == 4 ? 'r' : 'l';
}

}  // namespace quoth::detail::codegen
