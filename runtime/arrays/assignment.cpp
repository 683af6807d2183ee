// Writing an expression to memory that the user has, as if it were computed first.
#include "runtime/arrays/building.hpp"
#include "runtime/arrays/run/keeping.hpp"
#include "runtime/arrays/run/memory.hpp"

#include <fmt/format.h>

#include <utility>

namespace quoth::detail::arrays {
namespace {

/// `value` may have more dimensions than the target, if the first of them have one element.
bool broadcasts_to(const dims& value, const dims& target) {
    for (std::size_t back = 1; back <= value.size(); ++back) {
        const std::int64_t extent = value[value.size() - back];
        if (extent != 1 && (back > target.size() || extent != target[target.size() - back])) return false;
    }
    return true;
}

void check_assignment(const any_strided& target, const node& value, location where) {
    if (target.memory->released) usable(reach_of(target), where);
    if (!broadcasts_to(value.shape, target.shape))
        fail(failure::argument,
             fmt::format("an array of {} is assigned to one of {}", describe(value.shape), describe(target.shape)),
             where, "Give it the target's shape, or one that broadcasts to it. For new memory, write c = eval(...).");
    if (value.owner && value.owner != target.memory->owner)
        fail(failure::argument,
             fmt::format("an array of {} is assigned to one of {} that belongs to another provider",
                         describe(value.shape), describe(target.shape)),
             where, "Make them both with one, or go through the host.");
}

/// Whether an expression that reads the target may still be asked for its value afterwards.
bool has_lasting_readers(const any_strided& target, const snapshot& graph) {
    if (target.memory->watch->notify == nullptr) return false;
    return std::ranges::any_of(readers_of(target), [&](const any_expression& each) {
        const int entry = graph.find(*each);
        return entry < 0 || graph[entry].outlives;
    });
}

bool fills_its_memory(const any_strided& target) {
    return is_dense(target) &&
           static_cast<std::size_t>(target.shape.product()) * target.type->size == target.memory->bytes;
}

}  // namespace

void assign(const any_strided& target, any_expression value, location where) {
    refuse_if_forked(where);
    observer* const told = this_threads_observer;
    runner work(target.memory->owner, where);
    check_assignment(target, *value, where);
    if (target.shape.product() == 0) return;
    if (told != nullptr) told->assigning(value, where)(target);
    bool overlaps = false;
    const auto is_safe = [&](const snapshot& graph, const plan& step) {
        overlaps = step.overlaps;
        return !overlaps && !has_lasting_readers(target, graph);
    };
    while (!work.run({&value, 1}, &target, is_safe)) {
        if (fills_its_memory(target) && can_exchange(*target.memory)) {
            // Exchanging the memory saves the copy.
            const any_strided fresh = work.allocate(target.type, target.shape);
            work.store(std::exchange(value, nullptr), fresh);
            return bequeath(work, target.memory, fresh.memory);
        }
        if (overlaps)
            value = leaf({work.copy_of(value)}, where);
        else
            detach_readers(work, target);
    }
}

void assign(any_buffer& target, any_expression value, location where) {
    const ir::type_ref type = value->type;
    if (target.memory) return assign(layout_of({target, type}, where), std::move(value), where);
    const auto rank = static_cast<std::size_t>(target.shape.rank);
    if (value->shape.size() > rank)
        fail(failure::argument,
             fmt::format("an array of {} is assigned to a new buffer of rank {}", describe(value->shape), rank), where,
             "Declare the buffer with the array's rank, or let `buffer c = ...` deduce it.");
    while (value->shape.size() < rank) value = with_new_axis(std::move(value), 0, where);
    evaluate({&value, 1}, {&target, 1}, where);
}

}  // namespace quoth::detail::arrays
