#include "runtime/device/state.hpp"
#include "runtime/profile/timeline.hpp"

#include <quoth/runtime/profiler.hpp>

#include <fmt/format.h>

#include <map>
#include <ostream>

namespace quoth {
namespace detail {
namespace {

class totals : public command_log {
public:
    profile rows() {
        profile sorted;
        const std::lock_guard guard(lock);
        for (const auto& [name, row] : rows_) sorted.push_back({name, row.count, row.total});
        std::ranges::stable_sort(sorted, std::greater{}, &profile_row::total);
        return sorted;
    }

private:
    void record(const timed_command& command) override {
        profile_row& row = rows_[command.name];
        ++row.count;
        row.total += command.duration;
    }

    std::map<std::string, profile_row> rows_;
};

}  // namespace

void command_log::add(timed_command command, const cl::Event& done) {
    const std::lock_guard guard(lock);
    record_ended(true);
    pending_.emplace_back(std::move(command), done);
}

// Each command shows a moment that the origin of the device's clock is no earlier than. The best of those only moves
// forward, so commands that follow each other on the device never overlap on the host's clock.
void command_log::record_ended(bool from_front_only) {
    for (auto each = pending_.begin(); each != pending_.end();) {
        auto& [command, done] = *each;
        if (!has_ended(done)) {
            if (from_front_only) return;
            ++each;
            continue;
        }
        const auto time = [&event = done](cl_profiling_info which, cl_ulong& ticks) {
            return clGetEventProfilingInfo(event(), which, sizeof ticks, &ticks, nullptr) == CL_SUCCESS;
        };
        // A command that failed, or whose adopted queue keeps no times, is counted without one.
        if (cl_ulong queued = 0, start = 0, end = 0; time(CL_PROFILING_COMMAND_QUEUED, queued) &&
                                                     time(CL_PROFILING_COMMAND_START, start) &&
                                                     time(CL_PROFILING_COMMAND_END, end)) {
            device_origin_ = std::max(device_origin_, command.start - std::chrono::nanoseconds(queued));
            command.start = device_origin_ + std::chrono::nanoseconds(start);
            command.duration = std::chrono::nanoseconds(end - start);
        }
        record(command);
        each = pending_.erase(each);
    }
}

void command_log::collect() {
    const std::lock_guard guard(lock);
    record_ended(false);
}

void command_log::wait(location where) {
    refuse_if_forked(where);
    std::unique_lock guard(lock);
    const auto waiting = pending_;
    guard.unlock();
    for (const auto& each : waiting) check(clWaitForEvents(1, &each.second()), "waiting for a profile", where);
    collect();
}

}  // namespace detail

profiler::profiler(const provider& observed) : observed_(observed), log_(detail::make_state<detail::totals>()) {
    detail::provider_state& state = *observed_.state();
    const std::lock_guard guard(state.lock);
    state.logs.push_back(log_);
    ++state.log_count;
}

profiler::~profiler() {
    detail::provider_state& state = *observed_.state();
    const std::lock_guard guard(state.lock);
    std::erase(state.logs, log_);
    --state.log_count;
}

profile profiler::report(detail::location where) const {
    log_->wait(where);
    return static_cast<detail::totals&>(*log_).rows();
}

std::ostream& operator<<(std::ostream& out, const profile& rows) {
    out << fmt::format("{:<28} {:>8} {:>12} {:>12}\n", "name", "count", "total (ms)", "each (ms)");
    for (const profile_row& row : rows) {
        const double ms = std::chrono::duration<double, std::milli>(row.total).count();
        out << fmt::format("{:<28} {:>8} {:>12.3f} {:>12.4f}\n", row.name, row.count, ms,
                           ms / static_cast<double>(row.count));
    }
    return out;
}

}  // namespace quoth
