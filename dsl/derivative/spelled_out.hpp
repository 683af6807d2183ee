#pragma once

#include "dsl/derivative/leaves.hpp"

namespace quoth::detail::derivative {

/// Adds a call of a built-in function, and returns its value. One that mixes lanes is marked with a formula that has
/// its derivative. One that writes through a reference gets a variable of its own, which is then stored.
id spell_out(ir::builder& into, ir::node call);

}  // namespace quoth::detail::derivative
