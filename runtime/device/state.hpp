// What stands behind the public handles.
#pragma once

#include "runtime/device/driver.hpp"
#include "runtime/device/memory_watch.hpp"
#include "runtime/device/observer.hpp"

#include <quoth/runtime/provider.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace quoth::detail {

struct built_program;
class command_log;
namespace algorithms {
struct tuning;
}

/// A map that forgets the entry that was used longest ago.
template <class Value>
class recent_map {
public:
    explicit recent_map(std::size_t capacity) : capacity_(capacity) {}

    Value find(const std::string& key) {
        const std::lock_guard guard(lock_);
        const auto found = entries_.find(key);
        if (found == entries_.end()) return {};
        found->second.second = ++clock_;
        return found->second.first;
    }

    std::size_t size() {
        const std::lock_guard guard(lock_);
        return entries_.size();
    }

    void insert(std::string key, Value value) {
        const std::lock_guard guard(lock_);
        if (entries_.size() >= capacity_)
            entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.second; }));
        entries_.insert_or_assign(std::move(key), std::pair(std::move(value), ++clock_));
    }

private:
    std::mutex lock_;
    std::unordered_map<std::string, std::pair<Value, std::uint64_t>> entries_;
    std::size_t capacity_;
    std::uint64_t clock_ = 0;
};

/// A block of scratch memory is kept for one of these. A spare one becomes a buffer of just its size.
enum class scratch_use { plain, status, result, spare, table };

/// Device memory that an algorithm has used and may use again.
struct scratch_block {
    cl::Buffer memory;
    std::size_t bytes = 0;
    int queue = 0;  ///< The number of the queue that used it last.
    scratch_use use = scratch_use::plain;
    std::uint32_t generation = 0;  ///< The latest that it was lent with.
    cl::Event last_use;            ///< Null for the default queue, whose order protects it.
    std::string contents;          ///< The name of a table.
    /// More spares of this size. They were all in use at once, as the states of a gradient are, and so may be again.
    std::vector<cl::Buffer> twins;

    [[nodiscard]] bool is_spare_of(std::size_t size) const { return use == scratch_use::spare && bytes == size; }
    [[nodiscard]] std::size_t all_bytes() const { return bytes * (1 + twins.size()); }
};

struct queue_state {
    queue_state(cl::CommandQueue handle, location where);

    cl::CommandQueue native;
    cl::Event end;  ///< Follows its last command, once it has no handle.
    bool in_order = true;
    int number = 0;  ///< Unique in the process.
};

struct event_state {
    event_state() = default;
    event_state(const event_state&) = delete;
    event_state& operator=(const event_state&) = delete;
    ~event_state();

    std::shared_ptr<provider_state> owner;
    cl::Event first, last;  ///< Of the commands that it stands for.
    /// Each runs after the wait, and may throw.
    std::vector<std::function<void()>> verdicts;
    std::atomic<bool> awaits_signal = false;
    bool from_host = false;
};

struct allocation {
    allocation() = default;
    allocation(const allocation&) = delete;
    allocation& operator=(const allocation&) = delete;
    ~allocation() { free(); }

    void free();

    std::shared_ptr<provider_state> owner;
    cl::Buffer native;      ///< Null if it has no bytes.
    bool is_image = false;  ///< Then `native` is one, and only its handle is used.
    std::size_t bytes = 0;
    cl_mem parent = nullptr;  ///< If it was adopted as a sub-buffer.
    std::size_t parent_offset = 0;
    std::atomic<bool> released = false;
    std::optional<std::list<memory_usage::entry>::iterator> registered;

    std::shared_ptr<memory_watch> watch = std::make_shared<memory_watch>();
    bool recycled = false;  ///< Its memory becomes a spare block after its last handle.
    /// The user has no handle on it, and so cannot know to wait for the default queue, which fills it.
    std::atomic<bool> is_intermediate = false;
    std::unique_ptr<const staging> stands_for;
};

struct provider_state {
    provider_state(const device_state& on_device, cl::Context in_context, cl::CommandQueue default_queue,
                   location where);
    provider_state(const provider_state&) = delete;
    provider_state& operator=(const provider_state&) = delete;
    ~provider_state();

    std::shared_ptr<queue_state> add_queue(const queue_options& options, location where);
    /// A queue that none of the user's commands can hold up.
    cl::CommandQueue service_queue(location where);
    /// The queues that have a handle or unfinished work.
    std::vector<cl::CommandQueue> live_queues();
    /// Completes the host's events and waits for all queues, ignoring failures.
    void drain();
    /// Keeps `object` until the commands that are queued now are done.
    void keep_until_idle(std::shared_ptr<void> object);
    /// Refuses more bytes than the device has left. Gives the scratch pool back first if that helps.
    void make_room(std::size_t bytes, location where);
    /// Adds a block to the scratch pool, and frees the oldest if that is full. The caller has the lock.
    void add_to_pool(scratch_block block);
    /// Memory, within the device's limits.
    cl::Buffer create_buffer(std::size_t bytes, cl_mem_flags flags, void* host, location where);

    const device_state& device;
    /// What the algorithms choose their methods by. Each method is right on any device whose groups start in order.
    capabilities planned_for = device.can;
    /// From the device's tuning file, which the first algorithm reads; null if it has none.
    std::shared_ptr<const algorithms::tuning> tuned;
    std::once_flag tuning_read;
    cl::Context context;
    std::shared_ptr<queue_state> queue;
    /// The operations from which an array expression gets a kernel that is shaped by its sizes.
    double large_work = 1 << 18;
    bool fallback = false;

    recent_map<std::shared_ptr<const built_program>> programs{256};
    recent_map<std::shared_ptr<kernel_state>> algorithms{256};
    recent_map<std::shared_ptr<const void>> array_plans{512};
    std::atomic<int> log_count = 0;
    std::recursive_mutex graph_lock;  ///< Guards the graphs of its array expressions. It is taken before `lock`.

    std::mutex lock;  ///< Guards all below.
    cl::CommandQueue service;
    std::vector<std::shared_ptr<queue_state>> other_queues;
    std::vector<std::weak_ptr<event_state>> gates;
    std::list<memory_usage::entry> registry;
    std::size_t registered_bytes = 0;
    std::vector<scratch_block> scratch;
    std::unordered_map<cl_mem, std::weak_ptr<memory_watch>> shared_watches;  ///< Of what foreign code also has.
    std::unordered_map<std::uint8_t, cl::Sampler> samplers;                  ///< By their packed `ir::sampling`.
    std::vector<std::shared_ptr<command_log>> logs;
    struct retired {
        std::vector<cl::Event> after;
        std::shared_ptr<void> object;
    };
    std::vector<retired> retiring;
};

/// Whether the command is known to have ended, well or not.
bool has_ended(const cl::Event& command);

/// For a provider whose device was not named by the caller: if it is a CPU for want of a GPU, says so.
void note_fallback(provider_state& made);
/// Makes a provider known to what runs at exit.
void enrol(const std::shared_ptr<provider_state>& made);
/// Makes sure that all queues are drained at exit, before the driver's compiler is torn down. Call it after a build.
void drain_at_exit();

/// The allocation behind a buffer that can be used.
allocation& usable(const any_buffer& buffer, location where);
/// Enters `native` in the provider's registry.
std::shared_ptr<allocation> register_memory(const std::shared_ptr<provider_state>& owner, cl::Buffer native,
                                            std::size_t bytes, location where);
/// A `recycled` allocation, from a spare block if there is one. Only the default queue may be the first to use it.
std::shared_ptr<allocation> recycled_memory(const std::shared_ptr<provider_state>& owner, std::size_t bytes,
                                            location where);

}  // namespace quoth::detail
