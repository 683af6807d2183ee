#pragma once

#include <quoth/dsl/detail/lasting_ptr.hpp>
#include <quoth/ir/error.hpp>

#include <chrono>
#include <memory>
#include <vector>

namespace quoth {
namespace detail {
struct provider_state;
struct queue_state;
struct event_state;
}  // namespace detail

/// The completion of a command. A default-constructed event is complete.
class event {
public:
    /// An event that is complete.
    event() = default;
    /// @private
    explicit event(std::shared_ptr<detail::event_state> state) : state_(std::move(state)) {}
    /// @private
    [[nodiscard]] const std::shared_ptr<detail::event_state>& state() const { return state_; }

    /// Waits for the command. Throws if it failed, or if it was a checked launch that failed a test.
    void wait(detail::location where = detail::location::current()) const;
    /// Whether `wait()` would return at once.
    [[nodiscard]] bool done() const;
    /// Waits, and returns how long the command ran on the device.
    [[nodiscard]] std::chrono::nanoseconds duration(detail::location where = detail::location::current()) const;
    /// Completes an event that `provider::make_event` made. Destroying its last copy does so too.
    void signal(detail::location where = detail::location::current()) const;

private:
    std::shared_ptr<detail::event_state> state_;
};

/// What `provider::make_queue` makes.
struct queue_options {
    bool out_of_order = false;  ///< Only events order its commands. Ignored by a device that cannot overlap them.
    bool profiling = false;     ///< Its events have a `duration()`.
};

/// A shared handle on a queue of commands. Only events order one queue against another.
class queue {
public:
    /// @private
    queue(std::shared_ptr<detail::provider_state> owner, std::shared_ptr<detail::queue_state> state)
        : owner_(std::move(owner)), state_(std::move(state)) {}
    /// @private
    [[nodiscard]] const std::shared_ptr<detail::provider_state>& owner() const { return owner_; }
    /// @private
    [[nodiscard]] detail::queue_state& state() const { return *state_; }

    /// Sends the queued commands to the device, without waiting.
    void flush(detail::location where = detail::location::current()) const;
    /// Waits for all of its commands.
    void finish(detail::location where = detail::location::current()) const;

private:
    detail::lasting_ptr<detail::provider_state> owner_;
    detail::lasting_ptr<detail::queue_state> state_;
};

/// The last argument of a launch, a copy or an algorithm that sends it to `target`, after `events`. The call then
/// returns an `event` without waiting; host memory that it uses must stay as it is until that is done.
struct on {
    /// `run(on(q, {uploaded}))`.
    explicit on(quoth::queue to, std::vector<event> after = {}) : target(std::move(to)), events(std::move(after)) {}

    quoth::queue target;        ///< Where the work goes.
    std::vector<event> events;  ///< What it waits for.
};

}  // namespace quoth
