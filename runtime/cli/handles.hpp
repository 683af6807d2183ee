#pragma once

#include "runtime/program/loaded.hpp"

namespace quoth::detail::cli {

/// A function for each kernel of the program, which gives its typed handles. Says on stderr which kernels of `file` it
/// leaves out, and why.
std::string handles_for(const loaded_state& program, const std::string& file);

}  // namespace quoth::detail::cli
