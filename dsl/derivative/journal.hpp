// An item's log of the elements that it overwrites. Its length is a variable of the program, so it is saved and
// restored with the others. Before each access, the entries past that length are undone.
#pragma once

#include "dsl/derivative/plain_form.hpp"

namespace quoth::detail::derivative {

/// Adds a variable for the length of each array's journal, which it returns, and a node for each step to `body`.
ids add_journal_steps(recorder& into, ir::block& body, const std::vector<int>& arrays);

struct journal {
    int array, old_elements, places;
    id first;   ///< This item's entry.
    id filled;  ///< A variable with the entries that are not undone.

    /// Adds what a step stands for.
    void expand(recorder& into, const ir::node& step) const;
};

}  // namespace quoth::detail::derivative
