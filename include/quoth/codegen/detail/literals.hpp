#pragma once

#include <quoth/ir/detail/type.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace quoth::detail::codegen {

/// A scalar with every bit of it, whatever the locale. An integer narrower than `int` is spelled as an `int`.
std::string scalar_literal(ir::type_ref type, std::uint64_t bits);

/// A constant expression for the scalar that the host stores at `bytes`.
std::string constant_expression(ir::type_ref scalar, const std::byte* bytes);

/// `text` in quotes, with nothing in it that a C compiler could take for anything else.
std::string string_literal(std::string_view text);

}  // namespace quoth::detail::codegen
