#pragma once

#include "runtime/device/driver.hpp"

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>

namespace quoth::detail {

/// Holds commands until the device has timed them, and then hands them to `record`.
class command_log {
public:
    using clock = std::chrono::steady_clock;
    struct timed_command {
        std::string name;
        int queue = 0;
        clock::time_point start;
        std::chrono::nanoseconds duration{};
    };

    command_log() = default;
    command_log(const command_log&) = delete;
    command_log& operator=(const command_log&) = delete;
    virtual ~command_log() = default;

    /// The `start` of `command` is a moment before the host queued it.
    void add(timed_command command, const cl::Event& done);
    /// Records the commands that have ended.
    void collect();
    /// Waits for all commands so far, and records them.
    void wait(location where);

protected:
    /// Called under `lock`.
    virtual void record(const timed_command& command) = 0;

    std::mutex lock;

private:
    void record_ended(bool from_front_only);

    std::deque<std::pair<timed_command, cl::Event>> pending_;
    clock::time_point device_origin_ = clock::time_point::min();  ///< When its clock read 0, or soon before.
};

/// A log that writes a provider's commands to the file that `QUOTH_TRACE` names; null if that is not set.
std::shared_ptr<command_log> timeline_log(const device_state& device);
/// Adds something that the host did from `start` until now.
void add_to_timeline(const std::string& name, command_log::clock::time_point start);
void close_timeline();

}  // namespace quoth::detail
