#include "runtime/device/state.hpp"
#include "runtime/device/workers.hpp"
#include "runtime/profile/timeline.hpp"

#include <fmt/format.h>

namespace quoth {
namespace detail {
namespace {

// Timing costs a few percent of an empty launch, and lets a profiler start at any moment. A device without timestamps
// refuses it, whatever it says of its queues.
cl::CommandQueue create_queue(const cl::Context& context, const device_state& device, const queue_options& options,
                              location where) {
    refuse_if_forked(where);
    const cl_command_queue_properties order =
        options.out_of_order && device.out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
    cl_int status = CL_SUCCESS;
    cl::CommandQueue timed(clCreateCommandQueue(context(), device.id, order | CL_QUEUE_PROFILING_ENABLE, &status));
    if (status != CL_INVALID_QUEUE_PROPERTIES && status != CL_INVALID_VALUE)
        return check(status, "making a queue", where), timed;
    if (options.profiling)
        fail(failure::device, fmt::format("{} cannot time its commands", device.described.name), where,
             "Make the queue without profiling, and time it with the host's clock.", status);
    return created<cl::CommandQueue>("making a queue", where, clCreateCommandQueue, context(), device.id, order);
}

std::shared_ptr<provider_state> open(const device& chosen, location where) {
    const device_state& device = chosen.state();
    auto context =
        created<cl::Context>("making a context", where, clCreateContext, nullptr, 1U, &device.id, nullptr, nullptr);
    cl::CommandQueue queue = create_queue(context, device, {}, where);
    if (device.quirks.crowds_its_threads) spread_workers(device, context);
    auto made = make_state<provider_state>(device, std::move(context), std::move(queue), where);
    enrol(made);
    return made;
}

}  // namespace

provider_state::provider_state(const device_state& on_device, cl::Context in_context, cl::CommandQueue default_queue,
                               location where)
    : device(on_device),
      context(std::move(in_context)),
      queue(make_state<queue_state>(std::move(default_queue), where)) {
    if (std::shared_ptr<command_log> traced = timeline_log(device)) {
        logs.push_back(std::move(traced));
        log_count = 1;
    }
}

provider_state::~provider_state() { drain(); }

std::shared_ptr<queue_state> provider_state::add_queue(const queue_options& options, location where) {
    auto made = make_state<queue_state>(create_queue(context, device, options, where), where);
    const std::lock_guard guard(lock);
    // A queue without a handle is forgotten once a marker says that its work is done.
    std::erase_if(other_queues, [&](const std::shared_ptr<queue_state>& each) {
        if (each.use_count() > 1) return false;
        if (each->end() == nullptr &&
            clEnqueueMarkerWithWaitList(each->native(), 0, nullptr, &each->end()) != CL_SUCCESS)
            return false;
        clFlush(each->native());
        return has_ended(each->end);
    });
    return other_queues.emplace_back(std::move(made));
}

cl::CommandQueue provider_state::service_queue(location where) {
    std::unique_lock guard(lock);
    if (service() != nullptr) return service;
    guard.unlock();
    const cl::CommandQueue made = create_queue(context, device, {}, where);
    guard.lock();
    return service = made;
}

std::vector<cl::CommandQueue> provider_state::live_queues() {
    std::vector<cl::CommandQueue> all{queue->native};
    const std::lock_guard guard(lock);
    for (const auto& each : other_queues) all.push_back(each->native);
    return all;
}

void provider_state::drain() {
    std::unique_lock guard(lock);
    const auto waiting = gates;
    const auto logging = logs;
    guard.unlock();
    for (const auto& each : waiting)
        if (const auto gate = each.lock(); gate && gate->awaits_signal.exchange(false))
            clSetUserEventStatus(gate->last(), CL_COMPLETE);
    for (const cl::CommandQueue& each : live_queues()) device.finish(each);
    for (const auto& each : logging) each->collect();
}

void provider_state::keep_until_idle(std::shared_ptr<void> object) {
    if (is_forked()) return;
    retired entry{{}, std::move(object)};
    for (const cl::CommandQueue& each : live_queues()) {
        if (clEnqueueMarkerWithWaitList(each(), 0, nullptr, &entry.after.emplace_back()()) == CL_SUCCESS) {
            clFlush(each());
        } else {
            entry.after.pop_back();
            device.finish(each);
        }
    }
    const std::lock_guard guard(lock);
    retiring.push_back(std::move(entry));
    std::erase_if(retiring, [](const retired& each) { return std::ranges::all_of(each.after, has_ended); });
}

void note_fallback(provider_state& made) {
    made.fallback = made.device.is_cpu && environment("QUOTH_DEVICE").empty();
    static std::atomic<bool> told = false;
    if (made.fallback && !told.exchange(true))
        fmt::print(stderr, "quoth: no GPU was found, so kernels run on the CPU, {} (QUOTH_DEVICE=cpu silences this)\n",
                   made.device.described.name);
}

}  // namespace detail

provider::provider(location where) : provider(detail::choose_default_device(where), where) {
    detail::note_fallback(*state_);
}

provider::provider(std::string_view wanted, location where)
    : provider(detail::choose_device(wanted, "", where), where) {}

provider::provider(const device_filter& filter, location where)
    : provider(detail::choose_device(filter, where), where) {}

provider::provider(const quoth::device& chosen, location where) : state_(detail::open(chosen, where)) {}

const device& provider::device() const { return state_->device.described; }

bool provider::is_fallback() const { return state_->fallback; }

queue provider::queue() const { return {state_, state_->queue}; }

queue provider::make_queue(const queue_options& options, location where) const {
    return {state_, state_->add_queue(options, where)};
}

event provider::make_event(location where) const {
    auto gate = detail::make_state<detail::event_state>();
    gate->owner = state_;
    gate->last = detail::created<cl::Event>("making an event", where, clCreateUserEvent, state_->context());
    gate->from_host = true;
    gate->awaits_signal = true;
    const std::lock_guard guard(state_->lock);
    std::erase_if(state_->gates, [](const auto& each) { return each.expired(); });
    state_->gates.push_back(gate);
    return event(gate);
}

void provider::finish(location where) const {
    detail::refuse_if_forked(where);
    for (const cl::CommandQueue& each : state_->live_queues())
        detail::check(state_->device.finish(each), "finishing a queue", where);
    const std::lock_guard guard(state_->lock);
    std::erase_if(state_->retiring,
                  [](const auto& each) { return std::ranges::all_of(each.after, detail::has_ended); });
}

}  // namespace quoth
