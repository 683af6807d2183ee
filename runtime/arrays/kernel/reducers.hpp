// The steps of each reduction, inside a kernel. A mean takes those of a sum, and a deviation those of a variance.
#pragma once

#include "runtime/arrays/kernel/arithmetic.hpp"

#include <quoth/arrays/detail/graph.hpp>

namespace quoth::detail::arrays {

/// Whether all elements behind the second of two states come after those behind the first.
enum class order { ascending, unknown };

any_val identity_of(reduction what, ir::type_ref state);
/// `at` is null for a variance.
any_val state_of(reduction what, ir::type_ref state, const any_val& x, const any_val* at);
any_val combined(reduction what, const any_val& a, const any_val& b, order of_elements);
any_val result_of(reduction what, const any_val& state, const any_val& count);

}  // namespace quoth::detail::arrays
