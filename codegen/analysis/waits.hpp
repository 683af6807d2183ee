#pragma once

#include <quoth/ir/detail/tree.hpp>

namespace quoth::detail::codegen {

/// What may happen in a node, with all that is nested in it or that it calls.
struct control_effects {
    bool waits = false;  ///< At a barrier.
    // The jumps that leave the node.
    bool breaks = false, continues = false, returns = false;

    [[nodiscard]] bool jumps() const { return breaks || continues || returns; }
    control_effects& operator|=(const control_effects& other);
};

/// Where the nodes of a pruned tree stand among its barriers. Positions count through each function as it is printed.
class wait_map {
public:
    explicit wait_map(const ir::tree& kernel);

    [[nodiscard]] const control_effects& effects_of(ir::id each) const { return entries_[each].effects; }
    [[nodiscard]] control_effects effects_of(const ir::block& body) const;
    [[nodiscard]] bool function_waits(std::size_t index) const { return functions_wait_[index]; }

    /// Whether `each` is used after `later` has ended, which is itself or follows it in the same block.
    [[nodiscard]] bool is_used_after(ir::id each, ir::id later) const {
        return entries_[each].last_use > entries_[later].end;
    }

private:
    struct entry {
        control_effects effects{};
        int end = 0, last_use = 0;
    };

    void find_effects(const ir::block& body);
    void place(const ir::block& body);

    const ir::tree& tree_;
    ir::node_map<entry> entries_;
    std::vector<bool> functions_wait_;
    int position_ = 0;
};

}  // namespace quoth::detail::codegen
