// Inline PTX, which NVIDIA's compiler takes where it has no extension. Each function is one of `spellings`.
#pragma once

#include "codegen/lower/primitives.hpp"

namespace quoth::detail::codegen::ptx {

ir::id fence(const primitive_context& context, const ir::node& operation);
ir::id global_load_or_store(const primitive_context& context, const ir::node& atomic);
std::string real_addition(ir::type_ref type, ir::atomic_op what);
ir::id wide_product(const primitive_context& context, ir::id a, ir::id b);
ir::id subgroup_operation(const primitive_context& context, const ir::node& operation);
ir::id matrix_product(const primitive_context& context, const ir::node& operation);

/// The constraint that passes a scalar of 32 or 64 bits in a register.
inline char constraint(ir::type_ref type) {
    if (type->is_floating()) return type->size == 4 ? 'f' : 'd';
    return type->size == 4 ? 'r' : 'l';
}

}  // namespace quoth::detail::codegen::ptx
