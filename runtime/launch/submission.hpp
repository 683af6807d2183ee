#pragma once

#include "runtime/device/state.hpp"

namespace quoth::detail {

/// The commands of one call, which run in order on one queue after the caller's events. It asks the driver for events
/// only if the caller, the queue or a profiler needs them.
class submission {
public:
    /// On the default queue if `order` is null.
    submission(const std::shared_ptr<provider_state>& owner, const on* order, location at);
    submission(const submission&) = delete;
    submission& operator=(const submission&) = delete;
    ~submission() {
        // The call has failed, and the memory may be gone as soon as its error is caught.
        if (uses_host_) provider.device.finish(queue_.native);
        if (!borrowed_.empty()) return_scratch();
    }

    provider_state& provider;
    const location where;

    /// Calls `call(queue, count, events, event)`, which ends as `clEnqueue...` functions do. `name` is for profiles,
    /// which leave out a command that has none.
    template <class Call>
    void enqueue(const std::string& name, std::string_view doing, const Call& call) {
        if (!wants_events()) return check(call(queue_.native(), 0U, nullptr, nullptr), doing, where);
        cl::Event made;
        const auto before = std::chrono::steady_clock::now();
        const auto count = static_cast<cl_uint>(waits_.size());
        check(call(queue_.native(), count, count != 0 ? &waits_[0]() : nullptr, &made()), doing, where);
        note(name, std::move(made), before);
    }

    [[nodiscard]] const std::shared_ptr<provider_state>& owner() const { return owner_; }
    [[nodiscard]] bool is_ordered() const { return ordered_; }
    /// Says that a command which is queued uses the caller's memory, so that a failure must wait for it.
    void uses_host() { uses_host_ = true; }
    /// Comes before a command that uses the caller's memory. Array expressions keep the values that they have read of
    /// it, by work on the default queue, which the next command then follows.
    void before_using(const any_buffer& elements, bool writes) {
        const allocation& memory = *elements.memory;
        if (writes && memory.watch->notify.load(std::memory_order_acquire) != nullptr)
            spare_readers(elements);
        else if (ordered_ && memory.is_intermediate)
            follow_default_queue();
    }
    /// Makes the next command wait for `earlier` too.
    void also_after(const event& earlier);
    /// `verdict` runs once the commands are done, and may throw.
    void add_verdict(std::function<void()> verdict) { verdicts_.push_back(std::move(verdict)); }
    /// Memory that is this call's until its commands are done.
    std::shared_ptr<allocation> borrow_scratch(std::size_t bytes, scratch_use use = scratch_use::plain);
    /// The same, from blocks that hold only zeros and words with earlier generations.
    std::shared_ptr<allocation> borrow_status_words(std::size_t bytes, std::uint32_t& generation);

    /// A block as an earlier call has kept it; null if there is none.
    std::shared_ptr<allocation> borrow_table(const std::string& name);
    /// Not from the pool, whose blocks may be far larger than is asked for.
    std::shared_ptr<allocation> borrow_new(std::size_t bytes);
    /// Says that the commands so far have filled a block, which later calls may then find by this name.
    void keep_as_table(const allocation& borrowed, const std::string& name);

    /// Gives back all that was borrowed, which no later command may use.
    void return_scratch();

    /// With an order, returns the event of the commands. Otherwise waits for them if `must_wait` or if there are
    /// verdicts.
    event finish(bool must_wait);

private:
    [[nodiscard]] bool wants_events() const {
        return ordered_ || !waits_.empty() || provider.log_count.load(std::memory_order_relaxed) != 0;
    }
    [[nodiscard]] bool may_use(const scratch_block& block) const;
    std::shared_ptr<allocation> lend(scratch_block block);
    void spare_readers(const any_buffer& written);
    void follow_default_queue();
    void note(const std::string& name, cl::Event made, std::chrono::steady_clock::time_point before);

    const std::shared_ptr<provider_state>& owner_;
    queue_state& queue_;
    bool ordered_;
    bool uses_host_ = false;
    std::vector<cl::Event> waits_;
    cl::Event first_, last_;
    std::vector<std::function<void()>> verdicts_;
    std::vector<scratch_block> borrowed_;
};

// Transfers of contiguous bytes. A null `value` fills with zeros.
void enqueue_write(submission& to, cl_mem memory, std::size_t offset, std::size_t bytes, const void* host, bool blocks);
void enqueue_read(submission& to, cl_mem memory, std::size_t offset, std::size_t bytes, void* host, bool blocks);
void enqueue_copy(submission& to, cl_mem from, std::size_t from_offset, cl_mem into, std::size_t into_offset,
                  std::size_t bytes);
void enqueue_fill(submission& to, cl_mem memory, std::size_t offset, std::size_t bytes, const void* value,
                  std::size_t value_size);
/// Between two regions of the same extents, which may overlap.
void enqueue_copy(submission& to, const any_region& from, const any_region& into);

}  // namespace quoth::detail
