#pragma once

#include <quoth/ir/error.hpp>

namespace quoth::detail::algorithms {

/// Notes that the user's line builds `kernel` around functions that recorded `functions`, and warns once if those keep
/// changing.
void count_build(const char* algorithm, const std::string& kernel, const std::string& functions, location where);

}  // namespace quoth::detail::algorithms
