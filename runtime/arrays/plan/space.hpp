// Which loop counts each dimension of the results. That is found from a first formula, which has a variable for each.
#pragma once

#include "runtime/arrays/plan/formula.hpp"
#include "runtime/arrays/plan/machine.hpp"

namespace quoth::detail::arrays {

struct space {
    dims variable_of;     ///< A `variable_role` for each dimension, or `unrolled_dimension`.
    bool across = false;  ///< Memory runs from row to row, and not along the longest reduction.
    bool in_tiles = false;
};

space choose_space(const snapshot& graph, const machine& on, bool is_large);

/// The longest reduction of a whole row that is a loop, or null.
const term* longest_row_reduction(const formula& found);

}  // namespace quoth::detail::arrays
