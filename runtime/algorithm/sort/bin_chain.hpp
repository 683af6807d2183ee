// How a tile of a radix pass learns where its keys of each bin go: one item for each bin looks back over the tiles
// before it, to the nearest whose running count is known.
#pragma once

#include "runtime/algorithm/launch/parameters.hpp"

namespace quoth::detail::algorithms {

class bin_chain {
public:
    /// A status word is a flag above a count. Longer inputs go in portions whose counts fit.
    static constexpr std::uint32_t own_count = 1U << 30, running_count = 1U << 31, most_keys = own_count - 1;

    /// What an empty status word holds in a pass. Every other pass flips the top bit, so that the running counts of the
    /// pass before read as empty.
    static std::uint32_t empty_word(int pass) { return pass % 2 == 0 ? 0 : running_count; }

    /// `starts` has the first place of each bin for this portion, and `next_starts` gets those for the next.
    using parts = bundle<int, array<const std::int64_t>, array<std::int64_t>, array<std::uint32_t>, val<std::uint32_t>>;
    bin_chain(int bins, const array<const std::int64_t>& starts, const array<std::int64_t>& next_starts,
              const array<std::uint32_t>& status, const val<std::uint32_t>& empty)
        : bins_(bins), starts_(starts), next_starts_(next_starts), status_(status), empty_(empty) {}

    // Item b of a group calls these, in this order, with the tile's `count` of keys in bin b.
    void publish(const _1D& r, const val<int>& count) const;
    /// Returns where the first of those keys goes in the output.
    [[nodiscard]] position await_place(const _1D& r, const val<int>& count) const;

private:
    void post(const _1D& r, std::uint32_t flag, const val<std::uint32_t>& count) const;
    [[nodiscard]] val<std::uint32_t> count_earlier_keys(const _1D& r) const;

    int bins_;
    array<const std::int64_t> starts_;
    array<std::int64_t> next_starts_;
    array<std::uint32_t> status_;
    val<std::uint32_t> empty_;
};

}  // namespace quoth::detail::algorithms
