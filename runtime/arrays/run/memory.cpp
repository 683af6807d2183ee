#include "runtime/arrays/run/memory.hpp"

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

any_expression reader_in(const std::weak_ptr<void>& entry, const memory_watch& watch) {
    any_expression reader = std::static_pointer_cast<node>(entry.lock());
    return reader && reader->memory()->memory->watch.get() == &watch ? reader : nullptr;
}

void enrol_reader(const any_expression& reader) {
    memory_watch& watch = *reader->memory()->memory->watch;
    append_pruned(watch.readers, reader, [&](const std::weak_ptr<void>& each) { return !reader_in(each, watch); });
    watch.notify.store(keep_values, std::memory_order_release);
}

}  // namespace

any_strided intermediate(const std::shared_ptr<provider_state>& owner, ir::type_ref type, const dims& shape,
                         location where) {
    const device& on = owner->device.described;
    const double bytes = static_cast<double>(shape.product()) * static_cast<double>(type->size);
    std::unique_lock guard(owner->lock);
    const std::size_t room = std::min(on.max_buffer, on.memory - std::min(on.memory, owner->registered_bytes));
    guard.unlock();
    if (bytes > static_cast<double>(room))
        fail(failure::memory,
             fmt::format("an array of {} needs {}, but {} has room for {}", describe(shape), byte_size(bytes), on.name,
                         byte_size(static_cast<double>(room))),
             where, "Reduce or slice the expression before it is computed, or release buffers first.");
    std::shared_ptr<allocation> memory = recycled_memory(owner, static_cast<std::size_t>(bytes), where);
    memory->is_intermediate = true;
    return dense_layout(std::move(memory), type, shape);
}

any_expression leaf(stored held, location where) {
    const any_strided& at = held.at;
    node made{at.type, held.as_whole ? dims{} : at.shape, at.memory->owner, where};
    made.is = std::move(held);
    any_expression reader = linked(std::move(made));
    enrol_reader(reader);
    return reader;
}

void settle(const any_expression& computed, stored held) {
    computed->is = std::move(held);
    computed->inputs.clear();
    computed->weight = 1;
    computed->widest = computed->size();
    enrol_reader(computed);
}

std::vector<any_expression> readers_of(const any_strided& changed) {
    memory_watch& watch = *changed.memory->watch;
    std::vector<any_expression> found;
    std::erase_if(watch.readers, [&](const std::weak_ptr<void>& entry) {
        any_expression reader = reader_in(entry, watch);
        if (!reader) return true;
        if (may_meet(*reader->memory(), changed)) found.push_back(std::move(reader));
        return false;
    });
    return found;
}

}  // namespace quoth::detail::arrays
