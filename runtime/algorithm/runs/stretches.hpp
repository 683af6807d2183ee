// Scans that start again at each run. What is scanned is a stretch of the input: a pair of the runs that begin in it
// and the total of its latest run.
#pragma once

#include "runtime/algorithm/scan.hpp"
#include "runtime/algorithm/steps/tile.hpp"

namespace quoth::detail::algorithms {

any_val join_stretches(const operation& op, const any_val& a, const any_val& b);

/// An item's share of a tile: up to 31 neighbouring values.
struct item_runs {
    any_private_array x;
    var<std::uint32_t> begins{};  ///< Bit k is set if `x[k]` begins a run.

    [[nodiscard]] val<bool> begins_at(const val<int>& k) const { return (begins & (1U << k)) != 0U; }
    /// Scans each run as far as it is the item's, and gives the stretches before the item and of the tile. It holds a
    /// barrier.
    [[nodiscard]] preceding scan(const _1D& r, const tiling& cut, const operation& op) const;
    /// Then puts what the tile's earlier items have of the first run in front of its values.
    void complete(const _1D& r, const tiling& cut, const preceding& within, const operation& op) const;
};

/// Inside a kernel, values in runs of equal keys.
struct keyed_values {
    using parts = bundle<operation, reader, reader, position>;
    operation same;
    reader keys, values;
    position n;

    [[nodiscard]] val<bool> begins_run(const position& i) const;
    /// The same where `i` is not 0, which takes no branch.
    [[nodiscard]] val<bool> begins_later_run(const position& i) const;
    /// Whether that holds for any of some elements, which a CPU asks in vectors.
    [[nodiscard]] val<bool> begins_any_run(const position& first, const position& end) const;
    /// Of the elements from `first` to `end - 1`, the earliest that is in the run of the last.
    [[nodiscard]] position start_of_last_run(const position& first, const position& end) const;
};

/// A group's tile of those, which has passed through local memory. The last element repeats past the end.
struct keyed_tile {
    keyed_tile(const _1D& r, const tiling& cut, const keyed_values& in);

    position start;
    any_local_array keys, values;
    any_private_array key;  ///< The key before the item's share, and then those of the share.
    item_runs own;
};

/// The stretch that a tile is, for a kernel that only publishes it. Of the values it reads just the last run's, and
/// puts any `init` in front of one that begins here. It holds barriers.
any_val stretch_of_tile(const _1D& r, const tiling& cut, const keyed_values& in, const std::optional<any_val>& init,
                        const operation& op);

/// How a kernel over keys and values is chained. It takes tiles if its groups have more than one item.
chain_plan plan_keyed_runs(const job& work, const any_view& keys, const any_view& values);

/// Scans each run of `values` into `out`, which may be the same, in the type of `out`: exclusively if there is an
/// `init`.
void scan_runs(job& work, const any_view& keys, const operation& same, const any_view& values, const typed_buffer& out,
               const std::optional<typed_value>& init, const operation& op);

/// Gives each run, of which there is at least one, its first key and its total. It waits, and returns their number.
std::size_t reduce_runs(job& work, const any_view& keys, const operation& same, const any_view& values,
                        const typed_buffer& keys_out, const typed_buffer& values_out, const operation& op);

/// For each key, whether it begins a run.
any_view run_starts(const any_view& keys, const operation& same);

}  // namespace quoth::detail::algorithms
