#pragma once

#include "codegen/print/expressions.hpp"

#include <quoth/codegen/detail/target.hpp>

namespace quoth::detail::codegen {

/// Names a constant array, and defines it with its contents.
std::string table_source(program_context& context, int memory, const target& device);

}  // namespace quoth::detail::codegen
