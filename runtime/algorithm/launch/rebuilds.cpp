#include "runtime/algorithm/launch/rebuilds.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <utility>

namespace quoth::detail::algorithms {

void count_build(const char* algorithm, const std::string& kernel, const std::string& functions, location where) {
    // A few builds from one line are a program trying its options; this many are a value that keeps changing.
    constexpr int builds_before_warning = 8;
    struct history {
        std::size_t latest_functions = 0;
        int builds = 0;
    };
    struct line {
        std::map<std::string, history> kernels;
        bool warned = false;
    };
    static auto* const lock = new std::mutex;
    static auto* const lines = new std::map<std::string, line>;

    const std::lock_guard guard(*lock);
    line& here = (*lines)[fmt::format("{}:{}", where.file_name(), where.line())];
    history& seen = here.kernels[kernel];
    const std::size_t hash = std::hash<std::string>{}(functions);
    if (std::exchange(seen.latest_functions, hash) == hash) return;
    if (++seen.builds < builds_before_warning || std::exchange(here.warned, true)) return;
    fmt::print(stderr,
               "quoth: {} at {} builds a new kernel whenever a captured value changes; pass it with mapped(f, in, "
               "broadcast(x))\n",
               algorithm, describe(where));
}

}  // namespace quoth::detail::algorithms
