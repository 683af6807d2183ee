#pragma once

#include "runtime/derivative/graphs.hpp"

namespace quoth::detail::derivative {

/// Why elements of an adjoint may be 0, where no slope may make them anything else.
enum class voids { none, some, unselected };

/// One leaf of an adjoint.
struct flow {
    any_expression value;  ///< Null for 0.
    voids has = voids::none;
};

/// An array that depends on an argument: a node, or what an allocation holds between two writes. It collects the
/// array's adjoint, each leaf of which is a graph, or memory that kernels add to, or the sum of both.
class slot {
public:
    slot(std::shared_ptr<provider_state> on, ir::type_ref element, const dims& extents, location at);
    /// One that no derivative can pass through. It has no `type` if nothing tells that.
    explicit slot(obstacle found, ir::type_ref element = nullptr) : type(element), blocked(std::move(found)) {}

    const std::shared_ptr<provider_state> owner;
    const ir::type_ref type;
    const dims shape;
    const location where;
    const std::optional<obstacle> blocked;

    [[nodiscard]] std::size_t leaves() const { return leaves_.size(); }
    [[nodiscard]] bool is_zero() const;
    [[nodiscard]] bool is_zero(std::size_t leaf) const { return !leaves_[leaf].sum && !leaves_[leaf].memory; }

    /// `more` has the slot's shape.
    void add(std::size_t leaf, flow more);
    /// The same for all leaves, from elements of the slot's type.
    void add_whole(const flow& more);
    /// Adds all that `other` has, which is as large, and leaves that none.
    void absorb(slot& other);

    flow take(std::size_t leaf);
    /// With zeros in place of none.
    flow take_or_zeros(std::size_t leaf);
    /// All leaves, as elements of the slot's type; they may need to be `like` others.
    flow take_whole(const any_expression& like = nullptr);
    /// Dense memory of the slot's own that holds all of a leaf, for a kernel to change.
    const any_strided& memory(std::size_t leaf);

private:
    struct adjoint {
        ir::type_ref type;
        any_expression sum{};
        std::optional<any_strided> memory{};
        voids has = voids::none;
    };
    std::vector<adjoint> leaves_;
};

using slot_ptr = std::shared_ptr<slot>;

}  // namespace quoth::detail::derivative
