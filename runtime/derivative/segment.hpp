// The work inside a `checkpoint`. The user's function is not called again, since what it refers to may be gone by then.
// Its launches and assignments are run again, on scratch memory.
#pragma once

#include "runtime/derivative/graphs.hpp"

#include <unordered_map>

namespace quoth::detail::derivative {

class segment {
public:
    /// An allocation's stand-in, which has memory once the segment runs again.
    using scratch = std::shared_ptr<std::shared_ptr<allocation>>;

    /// The same value, which reads no memory that the segment has written. It may not be used before `run_again`.
    any_expression recipe_for(const any_expression& value);

    /// Comes before a write that a step will repeat.
    scratch enrol(const any_strided& written, bool covers_all, location where);
    /// Null unless all writes to it since its enrolment are repeated.
    [[nodiscard]] scratch scratch_of(const allocation& memory) const;
    /// For any other write.
    void forget(const allocation& memory) { scratches_.erase(memory.watch); }
    void add_step(std::function<void()> step) { steps_.push_back(std::move(step)); }

    /// What runs it again. Nothing more is recorded.
    std::function<void()> close();

private:
    any_expression stand_in_for(const arrays::node& leaf, const scratch& source);

    /// The key cannot be used again while it is held.
    std::unordered_map<const arrays::node*, std::pair<std::weak_ptr<arrays::node>, any_expression>> recipes_;
    std::unordered_map<std::shared_ptr<memory_watch>, std::pair<const allocation*, scratch>> scratches_;
    std::vector<std::function<void()>> steps_;
};

/// `view`, in other memory.
any_strided moved_to(std::shared_ptr<allocation> memory, any_strided view);

}  // namespace quoth::detail::derivative
