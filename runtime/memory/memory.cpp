// Allocation, and the registry of what is allocated.
#include "runtime/device/state.hpp"

#include <fmt/format.h>

#include <cstring>
#include <ostream>
#include <utility>

namespace quoth {
namespace detail {
namespace {

std::size_t bytes_for(std::size_t count, std::size_t element_size, const device& on, location where) {
    if (count > on.max_buffer / element_size)
        fail(failure::memory,
             fmt::format("a buffer of {} is asked for, but the largest on {} is {}",
                         byte_size(static_cast<double>(count) * static_cast<double>(element_size)), on.name,
                         byte_size(static_cast<double>(on.max_buffer))),
             where, "Split the data over several buffers.");
    return count * element_size;
}

/// A GPU's driver takes longer to allocate and free than an element-wise kernel does to run. The caller has the lock.
void keep_spare(provider_state& owner, cl::Buffer memory, std::size_t bytes) {
    constexpr std::size_t large = 64 << 10, most_twins = 2048;
    std::vector<scratch_block>& pool = owner.scratch;
    const auto twin = std::ranges::find_if(pool, [&](const scratch_block& each) { return each.is_spare_of(bytes); });
    if (bytes < large || twin == pool.end()) {
        owner.add_to_pool({std::move(memory), bytes, owner.queue->number, scratch_use::spare});
    } else if (twin->twins.size() < most_twins) {
        twin->twins.push_back(std::move(memory));
        std::rotate(twin, twin + 1, pool.end());
    }
    std::size_t room = owner.device.described.memory / 8;
    for (std::size_t i = pool.size(); i-- > 0;) {
        scratch_block& each = pool[i];
        if (each.use != scratch_use::spare) continue;
        while (each.all_bytes() > room && !each.twins.empty()) each.twins.pop_back();
        if (each.bytes > room)
            pool.erase(pool.begin() + static_cast<std::ptrdiff_t>(i));
        else
            room -= each.all_bytes();
    }
}

/// Null if there is none.
cl::Buffer take_spare(provider_state& owner, std::size_t bytes) {
    const std::lock_guard guard(owner.lock);
    const auto spare =
        std::ranges::find_if(owner.scratch, [&](const scratch_block& each) { return each.is_spare_of(bytes); });
    if (spare == owner.scratch.end()) return {};
    cl::Buffer taken = std::move(spare->twins.empty() ? spare->memory : spare->twins.back());
    if (spare->twins.empty())
        owner.scratch.erase(spare);
    else
        spare->twins.pop_back();
    return taken;
}

/// A buffer that stays mapped into the host's memory.
struct mapping {
    mapping(cl::CommandQueue on, cl::Buffer of) : queue(std::move(on)), memory(std::move(of)) {}
    mapping(const mapping&) = delete;
    mapping& operator=(const mapping&) = delete;
    ~mapping() {
        if (host == nullptr) return;
        clEnqueueUnmapMemObject(queue(), memory(), host, 0, nullptr, nullptr);
        clFinish(queue());
    }

    cl::CommandQueue queue;
    cl::Buffer memory;
    void* host = nullptr;
};

}  // namespace

void provider_state::add_to_pool(scratch_block block) {
    constexpr std::size_t most_blocks = 32;
    if (scratch.size() >= most_blocks) scratch.erase(scratch.begin());
    scratch.push_back(std::move(block));
}

void provider_state::make_room(std::size_t bytes, location where) {
    std::unique_lock guard(lock);
    const std::size_t used = registered_bytes;
    std::size_t pooled = 0;
    for (const scratch_block& each : scratch) pooled += each.all_bytes();
    if (used + pooled + bytes > device.described.memory) scratch.clear();
    guard.unlock();
    if (used + bytes > device.described.memory)
        fail(failure::memory,
             fmt::format("{} more are asked for, but {} of the device's {} are in use",
                         byte_size(static_cast<double>(bytes)), byte_size(static_cast<double>(used)),
                         byte_size(static_cast<double>(device.described.memory))),
             where, "Release buffers first; memory_report() lists them.");
}

cl::Buffer provider_state::create_buffer(std::size_t bytes, cl_mem_flags flags, void* host, location where) {
    refuse_if_forked(where);
    if ((flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) == 0) make_room(bytes, where);
    bytes_for(bytes, 1, device.described, where);
    cl_int status = CL_SUCCESS;
    cl::Buffer made(clCreateBuffer(context(), flags, bytes, host, &status));
    if (status == CL_SUCCESS) return made;
    {
        const std::lock_guard guard(lock);
        scratch.clear();
    }
    return created<cl::Buffer>("allocating a buffer", where, clCreateBuffer, context(), flags, bytes, host);
}

std::shared_ptr<allocation> register_memory(const std::shared_ptr<provider_state>& owner, cl::Buffer native,
                                            std::size_t bytes, location where) {
    auto made = make_state<allocation>();
    made->owner = owner;
    made->native = std::move(native);
    made->bytes = bytes;
    const std::lock_guard guard(owner->lock);
    made->registered = owner->registry.insert(owner->registry.end(), {{}, bytes, where.file_name(), where.line()});
    owner->registered_bytes += bytes;
    return made;
}

std::shared_ptr<allocation> recycled_memory(const std::shared_ptr<provider_state>& owner, std::size_t bytes,
                                            location where) {
    cl::Buffer native = take_spare(*owner, bytes);
    if (native() == nullptr && bytes != 0) native = owner->create_buffer(bytes, CL_MEM_READ_WRITE, nullptr, where);
    std::shared_ptr<allocation> made = register_memory(owner, std::move(native), bytes, where);
    made->recycled = true;
    return made;
}

void allocation::free() {
    cl::Buffer last = std::exchange(native, cl::Buffer());
    if (!registered) return;
    const std::lock_guard guard(owner->lock);
    // With one queue, its order protects the memory from its next use.
    if (recycled && !released && !watch->pinned && owner->other_queues.empty() && last() != nullptr)
        keep_spare(*owner, std::move(last), bytes);
    owner->registry.erase(*registered);
    owner->registered_bytes -= bytes;
    registered.reset();
}

}  // namespace detail

detail::any_buffer provider::allocate(std::size_t element_size, std::initializer_list<number> extents) const {
    const location where = extents.begin()->where;
    const detail::shape shape = detail::shape_of(extents);
    const std::size_t bytes = detail::bytes_for(shape.size(), element_size, device(), where);
    cl::Buffer native = bytes != 0 ? state_->create_buffer(bytes, CL_MEM_READ_WRITE, nullptr, where) : cl::Buffer();
    return {detail::register_memory(state_, std::move(native), bytes, where), 0, element_size, shape};
}

// It is mapped on a queue of its own, so that neither end waits for the user's commands.
std::shared_ptr<void> provider::pin(std::size_t element_size, number count) const {
    const std::size_t bytes =
        detail::bytes_for(count.checked("the size of pinned memory"), element_size, device(), count.where);
    if (bytes == 0) return nullptr;
    auto mapped = detail::make_state<detail::mapping>(
        state_->service_queue(count.where),
        state_->create_buffer(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, nullptr, count.where));
    mapped->host = detail::created<void*>("pinning host memory", count.where, clEnqueueMapBuffer, mapped->queue(),
                                          mapped->memory(), cl_bool{CL_TRUE}, cl_map_flags{CL_MAP_READ | CL_MAP_WRITE},
                                          std::size_t{0}, bytes, 0U, nullptr, nullptr);
    std::memset(mapped->host, 0, bytes);
    void* host = mapped->host;
    return {host,
            [owner = state_, mapped = std::move(mapped)](void*) mutable { owner->keep_until_idle(std::move(mapped)); }};
}

memory_usage provider::memory_report() const {
    const std::lock_guard guard(state_->lock);
    memory_usage usage{
        state_->registry.size(), state_->registered_bytes, {state_->registry.begin(), state_->registry.end()}};
    for (const detail::scratch_block& each : state_->scratch) usage.scratch_bytes += each.all_bytes();
    return usage;
}

std::ostream& operator<<(std::ostream& out, const memory_usage& usage) {
    out << fmt::format("{} allocation{}, {} bytes\n", usage.allocations, usage.allocations == 1 ? "" : "s",
                       usage.bytes);
    for (const memory_usage::entry& each : usage.live)
        out << fmt::format("  {}: {} bytes, from {}:{}\n", each.label.empty() ? "(no label)" : each.label, each.bytes,
                           each.file.substr(each.file.find_last_of("/\\") + 1), each.line);
    return out;
}

}  // namespace quoth
