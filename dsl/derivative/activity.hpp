// Finds what lies on a path from an argument to a result. Nothing else gets a derivative.
#pragma once

#include "dsl/derivative/routes.hpp"
#include "dsl/derivative/storage.hpp"

#include <optional>
#include <unordered_map>

namespace quoth::detail::derivative {

/// Something that has no derivative.
struct obstacle {
    std::string what;
    location where;
};

/// Raises the error for one that lies on a path.
[[noreturn]] void refuse(const obstacle& found, failure kind);

/// A leaf of a value, or of what a storage holds; all the elements of an array share theirs. After the leaves of each
/// comes a cell for its integers, which may carry the bits of a real.
using cell = std::size_t;

class activity {
public:
    /// `body` is in plain form. If it `is_kernel`, the arrays in global memory are apart, and have derivatives.
    activity(const ir::tree& within, const ir::block& body, bool is_kernel);

    /// The first cell. Values and storages outside the body get theirs here.
    cell of(id value);
    cell of(storage held);
    /// The cells of a value or of a storage, the last included.
    [[nodiscard]] static std::size_t cells_in(ir::type_ref type) { return leaf_count(type) + 1; }

    /// Marks all from `sources` to `results`, and returns the first obstacle there.
    std::optional<obstacle> trace(const std::vector<cell>& sources, const std::vector<cell>& results);

    [[nodiscard]] bool is_active(cell each) const { return each < active_.size() && active_[each]; }
    /// Whether a node has an active leaf, or writes to one.
    [[nodiscard]] bool is_active_node(id node);

    const bool is_kernel;
    /// Reads that could not be repeated later, since shared memory may have changed by then.
    std::set<id> late_reads;
    /// Adds to those each read of an address space that `body` writes anywhere, or lets other items write.
    void distrust_written_spaces(const ir::block& body);

private:
    cell add_cells(std::size_t count);
    void link(cell from, cell to, std::size_t count = 1);
    cell integers_of(id value) { return of(value) + leaf_count(tree_[value].type); }
    [[nodiscard]] ir::type_ref type_in(storage held) const;
    /// All that `n` takes leads through an obstacle to all that it gives.
    void obstruct(id node, std::string what);
    void link_access(id node);
    void link_value(id node);

    const ir::tree& tree_;
    std::unordered_map<id, cell> values_;
    std::map<storage, cell> storages_;
    std::map<ir::space, cell> spaces_;
    std::vector<std::vector<cell>> next_, previous_;
    std::vector<std::pair<cell, obstacle>> obstacles_;
    std::vector<bool> active_;
};

}  // namespace quoth::detail::derivative
