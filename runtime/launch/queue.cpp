#include "runtime/device/state.hpp"

namespace quoth {
namespace detail {

queue_state::queue_state(cl::CommandQueue handle, location where) : native(std::move(handle)) {
    static std::atomic<int> made = 0;
    number = ++made;
    cl_command_queue_properties properties = 0;
    check(clGetCommandQueueInfo(native(), CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr),
          "examining a queue", where);
    in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

// Nothing could complete it any more, and what waits for it would wait for ever.
event_state::~event_state() {
    if (awaits_signal) clSetUserEventStatus(last(), CL_COMPLETE);
}

bool has_ended(const cl::Event& command) {
    cl_int status = CL_QUEUED;
    return clGetEventInfo(command(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr) ==
               CL_SUCCESS &&
           status <= CL_COMPLETE;
}

}  // namespace detail

namespace {

/// Whether the event is of a queue that times its commands. One that the host signals has no queue.
bool is_timed(const cl::Event& command, detail::location where) {
    cl::CommandQueue of;
    detail::check(command.getInfo(CL_EVENT_COMMAND_QUEUE, &of), "timing an event", where);
    if (of() == nullptr) return false;
    cl_command_queue_properties properties = 0;
    detail::check(of.getInfo(CL_QUEUE_PROPERTIES, &properties), "timing an event", where);
    return (properties & CL_QUEUE_PROFILING_ENABLE) != 0;
}

}  // namespace

void event::wait(detail::location where) const {
    if (!state_) return;
    detail::refuse_if_forked(where);
    detail::check(clWaitForEvents(1, &state_->last()), "waiting for an event", where);
    for (const auto& verdict : state_->verdicts) verdict();
}

bool event::done() const {
    if (!state_) return true;
    detail::refuse_if_forked({});
    return detail::has_ended(state_->last);
}

std::chrono::nanoseconds event::duration(detail::location where) const {
    wait(where);
    if (!state_ || state_->first() == nullptr) return {};
    cl_ulong start = 0, end = 0;
    const cl_int status =
        clGetEventProfilingInfo(state_->first(), CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
    // Rusticl answers for any queue.
    if (status == CL_PROFILING_INFO_NOT_AVAILABLE || (status == CL_SUCCESS && !is_timed(state_->first, where)))
        detail::fail(
            detail::failure::argument, "this event's queue does not time its commands", where,
            "Make the queue with {.profiling = true}, or CL_QUEUE_PROFILING_ENABLE, on a device that has timestamps.",
            status);
    detail::check(status, "timing an event", where);
    detail::check(clGetEventProfilingInfo(state_->last(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr),
                  "timing an event", where);
    return std::chrono::nanoseconds(end - start);
}

void event::signal(detail::location where) const {
    if (!state_ || !state_->from_host)
        detail::fail(detail::failure::argument, "only the device can complete this event", where,
                     "Signal an event that provider::make_event made.");
    detail::refuse_if_forked(where);
    if (!state_->awaits_signal.exchange(false)) return;
    const cl_int status = clSetUserEventStatus(state_->last(), CL_COMPLETE);
    if (status != CL_SUCCESS) state_->awaits_signal = true;
    detail::check(status, "signalling an event", where);
}

void queue::flush(detail::location where) const {
    detail::refuse_if_forked(where);
    detail::check(clFlush(state_->native()), "flushing a queue", where);
}

void queue::finish(detail::location where) const {
    detail::refuse_if_forked(where);
    detail::check(owner_->device.finish(state_->native), "finishing a queue", where);
}

}  // namespace quoth
