// The operations that each target spells in its own way.
#pragma once

#include "codegen/lower/helpers.hpp"

#include <quoth/codegen/detail/target.hpp>
#include <quoth/ir/detail/builder.hpp>

namespace quoth::detail::codegen {

struct spellings;

struct primitive_context {
    ir::builder& out;
    helper_set& helpers;
    const target& device;
    const spellings& dialect;
    const variant& form;
};

/// Takes a node whose operands are already in `out`, and adds what stands for it.
using spelling = ir::id (*)(const primitive_context& context, const ir::node& operation);

/// Where a dialect differs from OpenCL C 1.2. What it leaves null is built from the portable operations.
struct spellings {
    spelling fence = nullptr;
    /// An atomic load or store of global memory, with its acquire or release.
    spelling global_load_or_store = nullptr;
    /// Statements that add `x` to the global real at `p`, or subtract it, and return the old value, if they can.
    std::string (*real_addition)(ir::type_ref type, ir::atomic_op what) = nullptr;
    /// The `ulong` product of two `uint`s.
    ir::id (*wide_product)(const primitive_context& context, ir::id a, ir::id b) = nullptr;
    /// Any operation between lanes but the matrix product. Needed where a subgroup has several.
    spelling subgroup_operation = nullptr;
    /// What a kernel that has such operations must say of itself, if anything.
    std::string (*subgroup_attribute)(int width) = nullptr;
    /// Has no portable form.
    spelling matrix_product = nullptr;
};

// Each takes a node whose operands are already in `out`, and adds what stands for it.
ir::id lower_atomic(const primitive_context& context, ir::node atomic);
ir::id lower_fence(const primitive_context& context, ir::node fence);
ir::id lower_subgroup_op(const primitive_context& context, const ir::node& operation);
ir::id lower_builtin(const primitive_context& context, ir::node call);
ir::id lower_product(const primitive_context& context, ir::node product);
ir::id lower_saturation(const primitive_context& context, ir::node conversion);

/// `image` is an `array` leaf, and `at` a vector of coordinates in OpenCL's order.
ir::id lower_image_read(const primitive_context& context, ir::id image, ir::id at, ir::sampling how);
ir::id lower_image_write(const primitive_context& context, ir::id image, ir::id at, ir::id texel);

}  // namespace quoth::detail::codegen
