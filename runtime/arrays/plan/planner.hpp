#pragma once

#include "runtime/arrays/kernel/program.hpp"
#include "runtime/arrays/plan/machine.hpp"
#include "runtime/arrays/plan/snapshot.hpp"

namespace quoth::detail::arrays {

/// The next step towards the roots of a snapshot, whose entries it names. It is one of three.
struct plan {
    /// Compute these, and ask again.
    std::vector<int> first{};

    /// Split these reductions into chunks of this length, and ask again.
    std::vector<int> split{};
    std::int64_t chunk = 0;

    /// Launch this.
    std::optional<arrays::program> program{};
    range_spec range{};
    std::vector<int> results{};  ///< The entries that get memory, which are the arrays after the snapshot's.
    bool overlaps = false;       ///< It cannot be launched, since one item may read what another writes.
};

/// It depends on nothing that is not in the snapshot's key.
plan make_plan(const snapshot& graph, const machine& on);

/// The element of a graph without reductions, as the value of the only store. Its variables are the dimensions if it
/// is `by_dimension`, and otherwise `outer` counts through all elements.
program plan_element(const snapshot& graph, bool by_dimension);

}  // namespace quoth::detail::arrays
