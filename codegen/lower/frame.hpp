#pragma once

#include "codegen/lower/packing.hpp"

#include <functional>

namespace quoth::detail::codegen {

/// Adds what surrounds a kernel's body: its ids, the guard against surplus items, and the loop that widens it. `body`
/// adds the body itself, for the ids in `inputs`; it may be called twice.
void add_frame(ir::builder& out, function_inputs& inputs, packed_elements& packed, const variant& form,
               const std::function<void()>& body);

}  // namespace quoth::detail::codegen
