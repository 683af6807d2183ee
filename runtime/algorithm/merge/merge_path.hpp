// Where the merge of two sorted runs has come after some of its elements (Green, McColl and Bader, 2012).
#pragma once

#include "runtime/algorithm/input/reader.hpp"

namespace quoth::detail::algorithms {

/// Two neighbouring sorted runs, `a` to `b` and `b` to `end`.
template <class Index>
struct run_pair {
    val<Index> a, b, end;

    /// The pair of runs of length `run` that starts at `first`, within `n` elements.
    static run_pair at(const val<Index>& first, const val<Index>& run, const val<Index>& n) {
        return {min(first, n), min(first + run, n), min(first + 2 * run, n)};
    }

    /// How far into the first run their merge has come after `taken` elements. `overtakes(j, i)` says whether element j
    /// of the second goes before element i of the first.
    [[nodiscard]] val<Index> cut(const val<Index>& taken,
                                 callback<val<bool>(const val<Index>& j, const val<Index>& i)> overtakes) const {
        var<Index> low = a + max(taken - (end - b), 0), high = min(a + taken, b);
        const val<Index> mirror = a + b + taken - 1;
        const auto halve = [&] {
            const val<Index> middle = (low + high) >> 1;
            if_(overtakes(mirror - middle, middle), [&] { high = middle; }).else_([&] { low = middle + 1; });
        };
        while_([&] { return low < high; }, halve);
        return low;
    }
};
using long_runs = run_pair<std::int64_t>;

}  // namespace quoth::detail::algorithms
