// Whether a loop's last step could carry its counter past the end of its type, from where it would go round again.
#pragma once

#include <quoth/ir/detail/tree.hpp>

#include <optional>

namespace quoth::detail::codegen {

/// What follows for a `count_loop` from the queries in its bounds, which lowering is about to replace.
/// `wide_sizes` is `variant::wide`.
ir::stepping stepping_of(const ir::tree& kernel, const ir::node& loop, bool wide_sizes);

/// How the counter of a `count_loop` moves.
struct loop_step {
    enum class direction { nowhere, up, down, by_sign };
    direction goes = direction::nowhere;
    std::optional<std::uint64_t> distance{};  ///< If the step is a constant.
    bool may_overflow = false;                ///< So the step has to saturate.
};

loop_step step_of(const ir::tree& lowered, const ir::node& loop);

}  // namespace quoth::detail::codegen
