// Math functions with no branch, loop or call, so that a CPU's compiler can vectorise the loops that call them. Each is
// within OpenCL's limit on its error, for every argument.
#pragma once

#include "codegen/lower/helpers.hpp"

namespace quoth::detail::codegen {

/// Adds the helper that stands for the built-in `function` of one `float` or `double`, and returns its name; or null,
/// if there is none.
const char* use_straight_math(helper_set& helpers, std::string_view function, ir::type_ref real);

}  // namespace quoth::detail::codegen
