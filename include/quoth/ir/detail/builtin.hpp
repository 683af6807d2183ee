#pragma once

#include <cstdint>

namespace quoth::detail::ir {

/// One of the built-in functions that the language has.
enum class builtin : std::uint8_t {
#define QUOTH_BUILTIN(name, domain, signature) name,
#include <quoth/ir/detail/builtins.def>
#undef QUOTH_BUILTIN
};

/// As OpenCL C spells it.
const char* name_of(builtin function);

}  // namespace quoth::detail::ir
