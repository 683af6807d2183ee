// A call of each kind of algorithm, with a check of its result on the host, for `quoth tune` and `quoth selftest`.
#pragma once

#include <quoth/runtime/provider.hpp>

#include <functional>

namespace quoth::detail::cli {

struct workload {
    std::function<void()> reset;  ///< Comes before each run: it restores the input, or spoils the last result.
    std::function<void()> run;
    std::function<bool()> is_right;
};

struct workload_kind {
    std::string_view name;
    workload (*make)(const provider& p, std::size_t elements);
};

const std::vector<workload_kind>& all_workloads();

}  // namespace quoth::detail::cli
