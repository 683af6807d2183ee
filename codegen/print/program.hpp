#pragma once

#include "codegen/lower/lower.hpp"

namespace quoth::detail::codegen {

/// Puts a lowered kernel's declarations, helpers and functions together.
program print_program(lowered_kernel kernel, const facts& known, const target& device, const variant& form);

}  // namespace quoth::detail::codegen
