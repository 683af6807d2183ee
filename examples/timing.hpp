// Timing work on a device.
#pragma once

#include <quoth/quoth.hpp>

#include <algorithm>
#include <chrono>

namespace example {

/// The shortest of several runs of `work`. That leaves out the first, in which the driver may still be compiling.
template <class Work>
double seconds_for(const quoth::provider& p, const Work& work, int runs = 5) {
    std::chrono::duration<double> best = std::chrono::hours(1);
    for (int run = 0; run < runs; ++run) {
        const auto start = std::chrono::steady_clock::now();
        work();
        p.finish();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count();
}

}  // namespace example
