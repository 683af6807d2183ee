#pragma once

#include <quoth/runtime/provider.hpp>

namespace quoth {
namespace detail {
class command_log;
}

/// The time that one kernel, or one kind of copy ("write", "read", "copy", "fill"), took on the device.
struct profile_row {
    std::string name;                  ///< The kernel's, or the copy's.
    std::size_t count = 0;             ///< How often it ran.
    std::chrono::nanoseconds total{};  ///< Over all of those runs.
};

/// The rows of a profile, longest first. It can be printed.
struct profile : std::vector<profile_row> {};

/// A table with a line for each row.
std::ostream& operator<<(std::ostream& out, const profile& rows);

/// Records the commands of all of a provider's queues for as long as it lives.
class profiler {
public:
    /// Starts recording.
    explicit profiler(const provider& observed);
    profiler(const profiler&) = delete;             ///< It cannot be copied.
    profiler& operator=(const profiler&) = delete;  ///< It cannot be assigned.
    /// Stops recording.
    ~profiler();

    /// Waits for the commands so far, and totals them.
    [[nodiscard]] profile report(detail::location where = detail::location::current()) const;

private:
    provider observed_;
    std::shared_ptr<detail::command_log> log_;
};

}  // namespace quoth
