#pragma once

#include "runtime/arrays/plan/formula.hpp"

namespace quoth::detail::arrays {

struct spelling_options {
    bool by_range = false;     ///< An item is a value of `outer`, so `a[outer + n]` is `a[r]` of a slice.
    variable_set extents = 0;  ///< The variables whose extents the kernel needs.
};

/// The formula with its sizes as arguments, and its reductions in passes. It has no schedule yet.
program spell(const formula& found, const spelling_options& options);

}  // namespace quoth::detail::arrays
