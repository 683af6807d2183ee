// The calls that ask for an expression's value, or for its kernels.
#include "runtime/arrays/building.hpp"
#include "runtime/arrays/run/fused_view.hpp"

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

/// Whether nothing but the node has its memory, and it has all of that.
bool owns_memory(const node& computed) {
    const any_strided& at = *computed.memory();
    return at.memory->is_intermediate && at.memory.use_count() == 1 && is_dense(at) &&
           static_cast<std::size_t>(computed.size()) * at.type->size == at.memory->bytes;
}

}  // namespace

void evaluate(std::span<any_expression> all, std::span<any_buffer> results, location where) {
    refuse_if_forked(where);
    for (const any_expression& each : all)
        if (each->owner != all[0]->owner)
            refuse("eval",
                   fmt::format("an array of {} and one of {} belong to different providers", describe(all[0]->shape),
                               describe(each->shape)),
                   where, "Compute each by itself.");
    std::vector<std::function<void(const any_strided&)>> arrivals;
    if (observer* told = this_threads_observer)
        for (const any_expression& each : all) arrivals.push_back(told->assigning(each, where));
    runner work(all[0]->owner, where);
    work.compute({all.begin(), all.end()});
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i]->shape.empty()) continue;
        results[i] = reach_of(owns_memory(*all[i]) ? *all[i]->memory() : work.copy_of(all[i]));
        results[i].memory->is_intermediate = false;
        if (!arrivals.empty()) arrivals[i](layout_of({results[i], all[i]->type}, where));
    }
}

void read(const any_expression& from, callback<void*(std::size_t)> room, location where) {
    refuse_if_forked(where);
    const auto count = static_cast<std::size_t>(from->size());
    if (count == 0) return;
    event done;
    void* host = nullptr;
    {
        runner work(from->owner, where);
        const any_region elements = any_region::of(work.dense(from).elements);
        const on usual(provider(from->owner).queue());
        done = elements.read({host = room(count), count}, &usual, where);
    }
    done.wait(where);
    if (observer* told = this_threads_observer) told->downloaded(from, host, where);
}

// It computes a copy of the graph, with nothing run.
std::string source_of(const any_expression& from, location where) {
    std::string sources;
    runner work(from->owner, where, &sources);
    const snapshot graph({&from, 1}, nullptr);
    std::vector<any_expression> copies;
    for (const snapshot::entry& each : graph.entries) {
        const node& old = each.get();
        node made{old.type, old.shape, old.owner, old.where, old.is};
        for (const int input : each.inputs) made.inputs.push_back(copies[static_cast<std::size_t>(input)]);
        copies.push_back(linked(std::move(made)));
    }
    const any_expression root = copies.back();
    for (int index = 0; index < graph.size(); ++index)
        if (!graph[index].wanted) copies[static_cast<std::size_t>(index)].reset();
    work.dense(root);
    if (!sources.empty()) sources.pop_back();
    return sources;
}

any_buffer passed(any_expression value, location where) {
    observer* const told = this_threads_observer;
    const auto arrival = told != nullptr && told->follows(value) ? told->assigning(value, where) : nullptr;
    runner work(value->owner, where);
    work.compute({value});
    const any_strided& at = *value->memory();
    // To an observer, memory has one past.
    const bool can_lend = at.memory->is_intermediate && is_dense(at) && told == nullptr;
    const any_strided dense = can_lend ? at : work.copy_of(value);
    if (arrival) arrival(dense);
    return reach_of(dense);
}

any_view view_of(any_expression value, location where) {
    runner work(value->owner, where);
    return fused_view(work, value);
}

}  // namespace quoth::detail::arrays
