// One pass over an input by a fixed number of groups, in no particular order.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

using element_visitor = callback<void(const any_val&)>;

/// An item's elements: `loads` of them, `step` apart, from `first`. Those past the end repeat the last.
struct batch {
    any_array elements;
    int loads, step;
    position first, n;
    bool whole;  ///< None is past the end.

    any_val operator[](const val<int>& k) const { return elements[k]; }

    /// Visits those from the `skipped`-th on that exist.
    void for_each(int skipped, element_visitor visit) const;
};

using batch_visitor = callback<void(const batch&)>;

/// Takes the batches from `start` on, `stride` apart. If they are `in_runs`, each is one for `reader::in_run`.
void for_each_batch(const reader& in, const position& n, const position& start, const position& stride, int step,
                    int loads, bool in_runs, batch_visitor take);

/// The kernel's side of such a pass. A group of one item takes one block.
struct sweep {
    int group, loads;
    int in_runs = 0;  ///< 1 if an item's elements are neighbours.

    void batches(const _1D& r, const reader& in, const position& n, batch_visitor take) const;
    void elements(const _1D& r, const reader& in, const position& n, element_visitor visit) const;

    struct stretch {
        position first, end;
    };
    /// The group's share, for a pass in which each takes neighbours. It may be empty.
    [[nodiscard]] stretch own_stretch(const _1D& r, const position& n) const;
    void elements(const _1D& r, const reader& in, const stretch& own, element_visitor visit) const;

    /// Orders the indices that one group meets, in 32 bits.
    [[nodiscard]] val<std::uint32_t> turn_of(const _1D& r, const position& index) const;
};

struct sweep_plan {
    sweep pass;
    std::size_t groups;

    [[nodiscard]] _1D range() const { return groups_of(pass.group, groups); }
};

/// No group meets 2^32 elements. A group ends by combining `results` values, which limits how many groups pay.
sweep_plan plan_sweep(const job& work, const any_view& in, int results);

}  // namespace quoth::detail::algorithms
