// The values that `quoth tune` may change, by their names in its file.
#pragma once

#include "runtime/algorithm/tuning/tuning.hpp"

#include <string_view>
#include <vector>

namespace quoth::detail::algorithms {

struct setting {
    std::string_view name;
    std::string_view work;  ///< The workload whose time decides it.
    int& (*in)(tuning& values);
    std::vector<int> candidates;  ///< No other value is tried, or read from a file.

    [[nodiscard]] int of(tuning values) const { return in(values); }
};

/// Those that matter to the methods which such a device takes.
std::vector<setting> settings_for(const capabilities& can);

}  // namespace quoth::detail::algorithms
