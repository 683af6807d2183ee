// How a tile learns the total of all tiles before it, for `scan`, `copy_if` and `reduce_by_key`.
//
// Where groups may wait for each other, it looks back (Merrill and Garland, 2016): it combines the totals of the tiles
// before it, back to the nearest whose running total is known. That grouping depends on timing, so a type that holds
// floats looks back on two levels instead, to come out the same on every run. Elsewhere the kernel runs twice: to
// publish its totals and, once those are scanned, to recall them. `run_chained`, in scan.hpp, is the host's side.
#pragma once

#include "runtime/algorithm/steps/status_board.hpp"

namespace quoth::detail::algorithms {

enum class link_mode { look_back, publish, recall };

class chain {
public:
    using parts = bundle<link_mode, int, int, status_board, any_array>;
    chain(link_mode mode, int lanes, int window, const status_board& posts, const any_array& totals)
        : mode_(mode), lanes_(lanes), window_(window), posts_(posts), totals_(totals) {}

    /// If so, the kernel should stop once it has published.
    [[nodiscard]] bool only_publishes() const { return mode_ == link_mode::publish; }

    /// Takes the tile's `total` from the group's first item. The sooner, the less later tiles wait.
    void publish(const _1D& r, const any_val& total) const;
    /// Gives all items the total of the earlier tiles, once this one's is published. It holds a barrier.
    any_val before(const _1D& r, const any_val& total, any_operator op) const;
    /// The same for a group of one item, which never looks back.
    [[nodiscard]] any_val recall(const _1D& r) const;
    /// With the group's own total too. It is not known for the last group.
    [[nodiscard]] any_val recall_with_own(const _1D& r) const;

private:
    any_val look_back(const _1D& r, const any_val& total, any_operator op) const;
    any_val look_back_by_blocks(const _1D& r, const any_val& total, any_operator op) const;

    link_mode mode_;
    int lanes_, window_;
    status_board posts_;
    any_array totals_;
};

}  // namespace quoth::detail::algorithms
