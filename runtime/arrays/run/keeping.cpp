#include "runtime/arrays/run/keeping.hpp"

#include "runtime/arrays/run/memory.hpp"

#include <map>
#include <set>

namespace quoth::detail::arrays {
namespace {

/// Less than this is quicker to copy than to build a kernel for.
constexpr double bytes_worth_sparing = 4096;

double bytes_in(const node& n) { return static_cast<double>(n.size()) * static_cast<double>(n.type->size); }

void find_small_users(const node& input, double most_bytes, std::set<const node*>& seen,
                      std::vector<any_expression>& found) {
    for (any_expression& user : users_of(input)) {
        if (!seen.insert(user.get()).second) continue;
        if (bytes_in(*user) <= most_bytes)
            found.push_back(std::move(user));
        else
            find_small_users(*user, most_bytes, seen, found);
    }
}

/// A list of sums would otherwise hold a copy of its array for each step of a loop.
void compute_small_users(runner& work, const any_strided& changed) {
    std::set<const node*> seen;
    std::vector<any_expression> small;
    for (const any_expression& each : readers_of(changed))
        if (bytes_in(*each) >= bytes_worth_sparing) find_small_users(*each, bytes_in(*each) / 8, seen, small);
    work.compute(std::move(small));
}

/// A GPU's copy command runs on an engine of its own, and handing over to that costs more than a copy of a few MiB.
any_strided copy_of_span(runner& work, const any_strided& span) {
    constexpr std::size_t least_for_kernel = 1 << 16, most_for_kernel = 64 << 20;
    const std::size_t size = span.element->size, bytes = static_cast<std::size_t>(span.shape.product()) * size;
    if (!work.owner->planned_for.runs_items_in_turn && span.element->is_floating() && bytes >= least_for_kernel &&
        bytes <= most_for_kernel)
        return work.copy_of(leaf({span}, work.where));
    any_strided copy = work.allocate(span.element, span.shape);
    submission commands(work.owner, nullptr, work.where);
    enqueue_copy(commands, span.memory->native(), static_cast<std::size_t>(span.first) * size, copy.memory->native(), 0,
                 bytes);
    return copy;
}

/// `readers` have one allocation and one type of element.
void give_copy(runner& work, const std::vector<any_expression>& readers) {
    const any_strided first = *readers[0]->memory();
    std::size_t lowest = SIZE_MAX, end = 0, read = 0;
    for (const any_expression& each : readers) {
        const any_buffer reach = reach_of(*each->memory());
        lowest = std::min(lowest, reach.offset);
        end = std::max(end, reach.offset + reach.shape.size());
        read += static_cast<std::size_t>(each->memory()->shape.product());
    }
    const bool has_whole =
        std::ranges::any_of(readers, [](const auto& each) { return std::get<stored>(each->is).as_whole != nullptr; });
    if (read < (end - lowest) / 2 && !has_whole) {
        for (const any_expression& each : readers) settle(each, {work.copy_of(each)});
        return;
    }
    any_strided span = dense_layout(first.memory, first.element, {static_cast<std::int64_t>(end - lowest)});
    span.first = static_cast<std::int64_t>(lowest);
    const any_strided copy = copy_of_span(work, span);
    for (const any_expression& each : readers) {
        stored moved = std::get<stored>(each->is);
        moved.at.memory = copy.memory;
        moved.at.first -= static_cast<std::int64_t>(lowest);
        settle(each, std::move(moved));
    }
}

any_strided all_of(const std::shared_ptr<allocation>& memory) { return bytes_of({memory, 0, 1, {1, {memory->bytes}}}); }

}  // namespace

bool can_exchange(const allocation& memory) {
    const std::lock_guard guard(memory.owner->lock);
    return !memory.watch->pinned && memory.owner->other_queues.empty();
}

void detach_readers(runner& work, const any_strided& changed) {
    compute_small_users(work, changed);
    std::map<std::pair<const allocation*, ir::type_ref>, std::vector<any_expression>> alike;
    for (any_expression& each : readers_of(changed)) {
        const any_strided& view = *each->memory();
        alike[{view.memory.get(), view.element}].push_back(std::move(each));
    }
    for (const auto& [array, readers] : alike) give_copy(work, readers);
}

void bequeath(runner& work, const std::shared_ptr<allocation>& old, const std::shared_ptr<allocation>& heir) {
    std::swap(old->native(), heir->native());
    for (const any_expression& each : readers_of(all_of(old))) {
        stored moved = std::get<stored>(each->is);
        moved.at.memory = heir;
        settle(each, std::move(moved));
    }
    compute_small_users(work, all_of(heir));
}

void keep_values(const any_buffer& changed, memory_change how, location where) {
    const std::shared_ptr<allocation>& memory = changed.memory;
    runner work(memory->owner, where);
    if (how == memory_change::write) {
        detach_readers(work, bytes_of(changed));
    } else if (!can_exchange(*memory)) {
        detach_readers(work, all_of(memory));
    } else if (!readers_of(all_of(memory)).empty()) {
        const std::shared_ptr<allocation> heir = register_memory(work.owner, {}, memory->bytes, where);
        heir->is_intermediate = true;
        bequeath(work, memory, heir);
    }
    // What is left reads other bytes, or none.
    readers_of(all_of(memory));
    if (memory->watch->readers.empty()) memory->watch->notify = nullptr;
}

}  // namespace quoth::detail::arrays
