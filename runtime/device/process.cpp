// What belongs to the whole process: the default provider, and the work at exit.
#include "runtime/device/state.hpp"
#include "runtime/profile/timeline.hpp"

#include <cstdlib>
#include <iostream>

namespace quoth {
namespace detail {
namespace {

struct process_state {
    std::mutex providers_lock;
    std::vector<std::weak_ptr<provider_state>> providers;
    std::mutex default_lock;
    std::optional<provider> by_default;
};

// Never destroyed: handles in globals may outlive any static.
process_state& process() {
    static auto* const state = new process_state;
    return *state;
}

std::vector<std::shared_ptr<provider_state>> live_providers() {
    std::vector<std::shared_ptr<provider_state>> live;
    const std::lock_guard guard(process().providers_lock);
    for (const auto& each : process().providers)
        if (auto state = each.lock()) live.push_back(std::move(state));
    return live;
}

void drain_all() {
    if (is_forked()) return;
    for (const auto& each : live_providers())
        if (!each->device.quirks.unusable_at_exit) each->drain();
}

// Registered with the first provider, so it runs after the destructors of all globals that were made from one.
void shut_down() {
    if (is_forked()) return;
    drain_all();
    for (const auto& each : live_providers())
        if (const memory_usage left = provider(each).memory_report(); left.allocations != 0 && checks_everything())
            std::cerr << "quoth: still allocated at exit on " << each->device.described.name << ": " << left;
    close_timeline();
    const std::lock_guard guard(process().default_lock);
    if (process().by_default && !process().by_default->state()->device.quirks.unusable_at_exit)
        process().by_default.reset();
}

}  // namespace

void enrol(const std::shared_ptr<provider_state>& made) {
    [[maybe_unused]] static const int registered = std::atexit(shut_down);
    const std::lock_guard guard(process().providers_lock);
    std::erase_if(process().providers, [](const auto& each) { return each.expired(); });
    process().providers.push_back(made);
}

// PoCL compiles at a kernel's first launch, and crashes if its compiler's globals are gone by then.
void drain_at_exit() { [[maybe_unused]] static const int registered = std::atexit(drain_all); }

}  // namespace detail

provider default_provider(detail::location where) {
    detail::process_state& shared = detail::process();
    {
        const std::lock_guard guard(shared.default_lock);
        if (shared.by_default) return *shared.by_default;
    }
    // Made outside the lock, since an error handler may ask for it too.
    const provider made(where);
    const std::lock_guard guard(shared.default_lock);
    return shared.by_default ? *shared.by_default : shared.by_default.emplace(made);
}

void set_default_provider(const provider& replacement) {
    std::optional<provider> previous = replacement;
    const std::lock_guard guard(detail::process().default_lock);
    detail::process().by_default.swap(previous);
}

}  // namespace quoth
