#include "runtime/device/workers.hpp"

#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace quoth::detail {
namespace {

/// Each thread is held until all have come, so that none comes twice.
class roll_call {
public:
    /// The caller's number, unless some thread was too busy to come.
    std::optional<int> answer(int expected) {
        std::unique_lock guard(lock_);
        const int own = present_++;
        all_came_.notify_all();
        if (!all_came_.wait_until(guard, deadline_, [&] { return present_ == expected; })) has_lapsed_ = true;
        return has_lapsed_ ? std::nullopt : std::optional(own);
    }

private:
    const std::chrono::steady_clock::time_point deadline_ =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    std::mutex lock_;
    std::condition_variable all_came_;
    int present_ = 0;
    bool has_lapsed_ = false;
};

/// It runs on one of the driver's threads, and its argument is their number.
void CL_CALLBACK take_a_core(void* argument) {
    static roll_call& call = *new roll_call;  // Never destroyed, since the threads outlast every static.
    const int workers = *static_cast<const int*>(argument);
    std::optional<int> left = call.answer(workers);
    cpu_set_t allowed{}, own{};
    if (!left || sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) != workers) return;
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core)
        if (CPU_ISSET(core, &allowed) && (*left)-- == 0) CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
}

}  // namespace

void spread_workers(const device_state& device, const cl::Context& context) {
    auto workers = static_cast<int>(device.described.cores);
    // Its devices share their threads.
    static std::atomic<bool> has_tried = false;
    if (has_tried.exchange(true) || workers < 2 || !environment("POCL_AFFINITY").empty()) return;
    const cl::CommandQueue queue(
        clCreateCommandQueue(context(), device.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
    if (queue() == nullptr) return;
    for (int i = 0; i < workers; ++i)
        clEnqueueNativeKernel(queue(), take_a_core, &workers, sizeof workers, 0, nullptr, nullptr, 0, nullptr, nullptr);
    clFinish(queue());
}

}  // namespace quoth::detail
