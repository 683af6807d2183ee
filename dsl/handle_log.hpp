#pragma once

#include <quoth/dsl/detail/array_handle.hpp>

#include <vector>

namespace quoth::detail {

struct array_handle::history {
    ir::id array;  ///< `none` where that depends on the way that the device took.
};

/// Follows the array handles that are assigned inside the blocks that are being recorded.
class handle_log {
public:
    using history = std::shared_ptr<array_handle::history>;

    [[nodiscard]] std::size_t depth() const { return open_.size(); }
    [[nodiscard]] std::size_t blocks_opened() const { return opened_; }

    void enter() { open_.push_back({++opened_}); }
    /// Says that the innermost block may run again.
    void repeats() { open_.back().repeats = true; }
    /// Returns false if the next round of the block would have read another array than the first did.
    bool leave();

    /// Before a handle that was declared at `depth` changes.
    void note_assignment(const history& of, std::size_t depth, std::size_t last_read);
    /// A jump may skip the assignments that would restore a handle.
    void note_jump();

private:
    struct change {
        history of;
        ir::id at_entry;
        bool was_read;  ///< In the block, before it changed.
        bool escaped = false;
    };
    struct open_block {
        std::size_t number;
        bool repeats = false;
        std::vector<change> changes{};
    };

    std::vector<open_block> open_;
    std::size_t opened_ = 0;
};

}  // namespace quoth::detail
