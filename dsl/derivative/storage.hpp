// What code in plain form reads and writes.
#pragma once

#include "dsl/derivative/leaves.hpp"

#include <quoth/dsl/detail/recording.hpp>

#include <map>
#include <set>

namespace quoth::detail::derivative {

/// A variable, a reference or an array, by its node or by its memory.
struct storage {
    id node = ir::none;
    int memory = ir::none;

    auto operator<=>(const storage&) const = default;
};

/// That of a place, or of an `array` node.
storage storage_of(const ir::tree& within, id holder);
ir::space space_of(const ir::tree& within, storage of);
/// Whether only this item can reach it, and by no other name.
bool is_own(const ir::tree& within, storage of);
/// Whether it is what a group operation works in, which holds nothing between two of them.
bool is_scratch(const ir::tree& within, storage of);

/// Calls `visit(storage, writes)` for each that the node itself reaches.
void for_each_access(const ir::tree& within, const ir::node& n, callback<void(storage, bool)> visit);

/// Of a node with all that is nested in it.
struct footprint {
    footprint(const ir::tree& within, id holder);

    std::set<id> nodes;
    std::map<storage, bool> outside;  ///< What it reaches and does not declare, with whether it writes that.
};

/// For each store that only adds to its place, the load of that.
std::map<id, id> accumulations_in(const ir::tree& within, const ir::block& body);

/// For each load of a number from an array that `body` never writes, the first in its block of the same element.
std::map<id, id> repeated_loads_in(const ir::tree& within, const ir::block& body);

/// The nodes that may read shared storage after something has written it. Storages that may overlap have one `key`.
std::set<id> late_reads_in(const ir::tree& within, const ir::block& body, callback<int(storage)> key);

}  // namespace quoth::detail::derivative
