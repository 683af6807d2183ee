// How the groups of one launch come to a single total: each posts its own, and the last one awaits them all. That saves
// a second launch.
#pragma once

#include "runtime/algorithm/steps/status_board.hpp"
#include "runtime/algorithm/steps/sweep.hpp"

namespace quoth::detail::algorithms {

/// Nothing unless groups may wait for each other, and the last one's items would have few totals to wait for.
given_t<std::optional<status_board>> board_to_gather(job& work, int group, std::size_t groups, ir::type_ref total);

/// Combines the `own` values of a group's first `holders` items, and lets one item `take` the total.
void combine_items(const _1D& r, const any_val& own, const position& holders, any_operator op, element_visitor take);

/// Once each group has posted its total in its own slot, one item of all will `take` theirs. `op` must commute, and may
/// meet `any_total`. It holds barriers.
void gather_totals(const _1D& r, const status_board& posts, const any_val& any_total, any_operator op,
                   element_visitor take);

/// Combines the `own` values of all items, and lets one `take` the total, for slot 0. With no `posts`, one item of each
/// group takes that group's instead, for the slot of its number.
void combine_all(const _1D& r, int group, const any_val& own, any_operator op, const std::optional<status_board>& posts,
                 callback<void(const position& slot, const any_val& total)> take);

}  // namespace quoth::detail::algorithms
