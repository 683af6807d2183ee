#include "runtime/launch/submission.hpp"

#include "runtime/profile/timeline.hpp"

namespace quoth::detail {
namespace {

static_assert(sizeof(cl::Event) == sizeof(cl_event), "a vector of events is passed as a wait list");

}  // namespace

submission::submission(const std::shared_ptr<provider_state>& owner, const on* order, location at)
    : provider(*owner),
      where(at),
      owner_(owner),
      queue_(order != nullptr ? order->target.state() : *owner->queue),
      ordered_(order != nullptr) {
    refuse_if_forked(where);
    if (order == nullptr) return;
    if (order->target.owner() != owner)
        fail(failure::argument, "the queue belongs to another provider", where,
             "Make it with this provider's make_queue.");
    for (const event& each : order->events) also_after(each);
}

void submission::also_after(const event& earlier) {
    if (!earlier.state()) return;
    if (earlier.state()->owner->context() != provider.context())
        fail(failure::argument, "an event belongs to another provider", where, "Call its wait() first instead.");
    waits_.push_back(earlier.state()->last);
}

void submission::spare_readers(const any_buffer& written) {
    if (const memory_watch::notice notify = written.memory->watch->notify) notify(written, memory_change::write, where);
    follow_default_queue();
}

void submission::follow_default_queue() {
    const cl::CommandQueue& usual = provider.queue->native;
    if (&queue_ == provider.queue.get()) return;
    cl::Event reached;
    check(clEnqueueMarkerWithWaitList(usual(), 0, nullptr, &reached()), "queueing a marker", where);
    check(clFlush(usual()), "flushing a queue", where);
    waits_.push_back(std::move(reached));
}

void submission::note(const std::string& name, cl::Event made, std::chrono::steady_clock::time_point before) {
    if (provider.log_count != 0 && !name.empty()) {
        std::unique_lock guard(provider.lock);
        const auto logs = provider.logs;
        guard.unlock();
        for (const auto& each : logs) each->add({name, queue_.number, before}, made);
    }
    waits_.clear();
    if (!queue_.in_order) waits_.push_back(made);
    if (first_() == nullptr) first_ = made;
    last_ = std::move(made);
}

event submission::finish(bool must_wait) {
    if (!ordered_) {
        if (must_wait || !verdicts_.empty())
            check(provider.device.finish(queue_.native), "waiting for the device", where);
        uses_host_ = false;
        for (const auto& verdict : verdicts_) verdict();
        return {};
    }
    if (last_() == nullptr) {
        const auto count = static_cast<cl_uint>(waits_.size());
        check(clEnqueueMarkerWithWaitList(queue_.native(), count, count != 0 ? &waits_[0]() : nullptr, &last_()),
              "queueing a marker", where);
    }
    // Another queue may wait for an event only once its own has been flushed.
    check(clFlush(queue_.native()), "flushing a queue", where);
    uses_host_ = false;
    auto state = make_state<event_state>();
    state->owner = owner_;
    state->first = first_;
    state->last = last_;
    state->verdicts = std::move(verdicts_);
    return event(std::move(state));
}

// A block is free for the in-order queue that used it last, and for any other once that use is known to be over.
bool submission::may_use(const scratch_block& block) const {
    return (queue_.in_order && block.queue == queue_.number) ||
           (block.last_use() != nullptr && has_ended(block.last_use));
}

std::shared_ptr<allocation> submission::lend(scratch_block block) {
    auto lent = make_state<allocation>();
    lent->owner = owner_;
    lent->native = block.memory;
    lent->bytes = block.bytes;
    borrowed_.push_back(std::move(block));
    return lent;
}

std::shared_ptr<allocation> submission::borrow_scratch(std::size_t bytes, scratch_use use) {
    scratch_block block;
    {
        const std::lock_guard guard(provider.lock);
        auto best = provider.scratch.end();
        for (auto each = provider.scratch.begin(); each != provider.scratch.end(); ++each) {
            const bool fits = each->bytes >= bytes && (best == provider.scratch.end() || each->bytes < best->bytes);
            if (fits && each->use == use && may_use(*each)) best = each;
        }
        if (best != provider.scratch.end()) {
            block = std::move(*best);
            provider.scratch.erase(best);
        } else {
            // What was too small for this call would mostly lie idle from now on.
            std::erase_if(provider.scratch, [&](const scratch_block& each) {
                return each.use == use && each.bytes < bytes && each.bytes > 1 << 20;
            });
        }
    }
    if (block.memory() == nullptr) {
        block.bytes = std::max<std::size_t>(bytes, 1 << 16);
        block.use = use;
        // A kernel that writes its result straight to the host saves the copy, which takes as long as its launch.
        constexpr cl_bitfield in_host_memory = 1;
        const auto create_on_host = provider.device.create_on_host;
        block.memory = use == scratch_use::result && create_on_host != nullptr
                           ? created<cl::Buffer>("allocating a buffer", where, create_on_host, provider.context(),
                                                 cl_mem_flags{CL_MEM_READ_WRITE}, in_host_memory, block.bytes, nullptr)
                           : provider.create_buffer(block.bytes, CL_MEM_READ_WRITE, nullptr, where);
    }
    return lend(std::move(block));
}

std::shared_ptr<allocation> submission::borrow_table(const std::string& name) {
    const std::lock_guard guard(provider.lock);
    const auto found = std::ranges::find_if(
        provider.scratch, [&](const scratch_block& each) { return each.contents == name && may_use(each); });
    if (found == provider.scratch.end()) return nullptr;
    std::shared_ptr<allocation> lent = lend(std::move(*found));
    provider.scratch.erase(found);
    return lent;
}

std::shared_ptr<allocation> submission::borrow_new(std::size_t bytes) {
    return lend({provider.create_buffer(bytes, CL_MEM_READ_WRITE, nullptr, where), bytes});
}

void submission::keep_as_table(const allocation& borrowed, const std::string& name) {
    for (scratch_block& each : borrowed_)
        if (each.memory() == borrowed.native()) {
            each.use = scratch_use::table;
            each.contents = name;
        }
}

std::shared_ptr<allocation> submission::borrow_status_words(std::size_t bytes, std::uint32_t& generation) {
    constexpr std::uint32_t last_generation = (1 << 14) - 1;
    std::shared_ptr<allocation> lent = borrow_scratch(bytes, scratch_use::status);
    generation = borrowed_.back().generation % last_generation + 1;
    if (generation == 1) enqueue_fill(*this, lent->native(), 0, lent->bytes, nullptr, 8);
    borrowed_.back().generation = generation;
    return lent;
}

void submission::return_scratch() {
    const std::lock_guard guard(provider.lock);
    for (scratch_block& each : borrowed_) {
        each.queue = queue_.number;
        each.last_use = last_;
        provider.add_to_pool(std::move(each));
    }
    borrowed_.clear();
}

}  // namespace quoth::detail
