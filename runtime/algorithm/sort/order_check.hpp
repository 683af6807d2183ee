#pragma once

#include "runtime/algorithm/input/reader.hpp"
#include "runtime/algorithm/sort/digit.hpp"

namespace quoth::detail::algorithms {

/// Makes a guessed ranking safe. The earlier passes left the keys in order by their lower digits, so a tile is ranked
/// rightly if it is in order by the digits so far.
class order_check {
public:
    /// A barrier must come between this and `repair`.
    explicit order_check(const _1D& r);

    /// Notes two neighbours of the ranked tile.
    void compare(const digit& by, const any_val& earlier, const any_val& later);

    /// If any item saw a pair out of order, item b picks the keys of bin b out of `count` from `first` on, and writes
    /// them from its `place` on. It holds a barrier.
    void repair(const digit& by, const reader& keys, const position& first, const val<int>& count, const any_array& out,
                callback<any_val()> place) const;

private:
    _1D r_;
    var<bool> saw_disorder_;
    local_array<int> any_saw_disorder_{1};
};

}  // namespace quoth::detail::algorithms
