// What the tests of array expressions share.
#pragma once

#include "../algorithm/shapes.hpp"
#include "workspace.hpp"

#include "runtime/device/state.hpp"

#include <quoth/algorithm.hpp>
#include <quoth/arrays.hpp>

using longs = std::vector<std::int64_t>;
using doubles = std::vector<double>;
using bools = std::vector<bool>;

struct grain {
    int id;
    float mass;
    bool operator==(const grain&) const = default;
};
QUOTH_STRUCT(grain, id, mass);

/// 0, 1, 2 and on, in a shape.
template <class T = int>
auto numbered(const provider& p, std::integral auto... extents) {
    return p.upload(counting<T>((static_cast<std::size_t>(extents) * ...)), extents...);
}

/// A provider that has built and allocated nothing.
inline provider fresh_provider() { return provider(default_provider().device()); }

inline std::size_t kernels_built(const provider& p) { return p.state()->algorithms.size(); }

/// How many kernels and copies `work` takes.
inline std::size_t commands_of(const provider& p, const std::function<void()>& work) {
    const profiler watching(p);
    work();
    std::size_t count = 0;
    for (const auto& row : watching.report()) count += row.count;
    return count;
}
