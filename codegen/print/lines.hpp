#pragma once

#include <string>
#include <string_view>

namespace quoth::detail::codegen {

inline constexpr std::size_t line_width = 120;

/// Appends one statement, `indent` spaces in. If it is too long, it is broken after its loosest operators.
void append_wrapped(std::string& text, std::size_t indent, std::string_view statement);

}  // namespace quoth::detail::codegen
