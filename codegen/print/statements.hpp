#pragma once

#include "codegen/print/expressions.hpp"

namespace quoth::detail::codegen {

/// Prints the statements of one function's body, and its `return`, one level in. `names` are those of its scope.
std::string print_body(program_context& context, name_table& names, const ir::block& body);

/// The declaration of an array of fixed size, without its semicolon or initialiser.
std::string array_declaration(program_context& context, name_table& names, int memory);

}  // namespace quoth::detail::codegen
