// What is better computed first, into memory of its own, than fused. Each function gives entries of the snapshot.
#pragma once

#include "runtime/arrays/plan/formula.hpp"

namespace quoth::detail::arrays {

/// The outermost entries for which `is_cut` holds.
std::vector<int> outermost(const snapshot& graph, callback<bool(int)> is_cut);

/// The algorithms' results and the states of split reductions, which no kernel fuses.
std::vector<int> never_fused(const snapshot& graph);

/// What the formula would compute too often, or in one item at too great a length. A reduction that is wanted later is
/// among them, unless the formula can be made to store it too.
std::vector<int> not_worth_fusing(formula& found);

/// An entry that halves a graph which is too large for one kernel, if there is one.
std::optional<int> midpoint(const snapshot& graph);

}  // namespace quoth::detail::arrays
