#include "runtime/arrays/run/runner.hpp"

#include "runtime/algorithm/launch/rebuilds.hpp"
#include "runtime/algorithm/launch/strategy.hpp"
#include "runtime/arrays/kernel/methods.hpp"
#include "runtime/arrays/run/arguments.hpp"
#include "runtime/arrays/run/memory.hpp"
#include "runtime/launch/resolve.hpp"

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

machine machine_of(const provider_state& owner, int largest_group) {
    const device& on = owner.device.described;
    const bool cooperates = !owner.planned_for.runs_items_in_turn;
    return {.cooperates = cooperates,
            .subgroup = std::min(on.subgroup_size, owner.planned_for.subgroup_size),
            .cores = static_cast<std::int64_t>(on.cores),
            .largest_group = std::min(static_cast<int>(on.max_group_size), largest_group),
            .local_bytes = cooperates ? algorithms::local_room(on) : on.local_memory,
            .argument_bytes = owner.device.argument_bytes,
            .large_work = owner.large_work};
}

std::shared_ptr<kernel_state> kernel_for(provider_state& owner, const plan& made, location where) {
    const program& code = *made.program;
    const std::string structure = code.key(), functions = code.functions_key();
    std::shared_ptr<kernel_state> kernel = owner.algorithms.find(structure + functions);
    if (kernel) return kernel;
    if (std::ranges::any_of(code.functions, [](const mapping& each) { return each.recorded && !each.is_derived; }))
        algorithms::count_build("elementwise", structure, functions, where);
    kernel = make_generated_kernel(owner, quotation_of(code, made.range.rank, where).kernel(), {}, false, where);
    owner.algorithms.insert(structure + functions, kernel);
    return kernel;
}

void split_reduction(const any_expression& whole, std::int64_t chunk) {
    reducing first = std::get<reducing>(whole->is), second = first;
    first.chunk = chunk;
    second.axis = 0;
    second.takes_states = true;
    const node& input = *whole->inputs[0];
    dims shape{((first.axis ? input.shape[*first.axis] : input.size()) + chunk - 1) / chunk};
    for (const std::int64_t each : whole->shape) shape.push_back(each);
    const any_expression states = linked({first.state, shape, whole->owner, whole->where, first, whole->inputs});
    states->users.emplace_back(whole);
    whole->is = second;
    whole->inputs = {states};
}

/// Whether two nodes gain from one kernel. The lengths of two reductions must agree too, or one would set its shape.
bool go_together(const node& lead, const node& other) {
    const reducing *a = std::get_if<reducing>(&lead.is), *b = std::get_if<reducing>(&other.is);
    if (std::holds_alternative<delegated>(lead.is) || std::holds_alternative<delegated>(other.is)) return false;
    if (lead.shape != other.shape)
        return a == nullptr && b != nullptr && b->chunk == 0 && other.inputs[0]->shape == lead.shape;
    return a == nullptr || b == nullptr ||
           (lead.inputs[0]->shape == other.inputs[0]->shape && a->axis == b->axis && a->chunk == b->chunk);
}

}  // namespace

any_strided runner::allocate(ir::type_ref type, const dims& shape) const {
    if (transcript == nullptr) return intermediate(owner, type, shape, where);
    auto nothing = make_state<allocation>();
    nothing->owner = owner;
    nothing->bytes = static_cast<std::size_t>(shape.product()) * type->size;
    return dense_layout(std::move(nothing), type, shape);
}

void runner::compute(std::vector<any_expression> nodes) {
    std::ranges::stable_sort(nodes, std::greater{}, &node::size);
    while (true) {
        std::erase_if(nodes, [](const any_expression& each) { return each->memory() != nullptr; });
        if (nodes.empty()) return;
        if (std::holds_alternative<delegated>(nodes[0]->is)) {
            settle(nodes[0], {run_delegated(*this, *nodes[0])});
            continue;
        }
        std::vector<any_expression> roots{nodes[0]};
        for (const any_expression& each : nodes)
            if (std::ranges::count(roots, each) == 0 && go_together(*roots[0], *each)) roots.push_back(each);
        run(roots, nullptr, [](const snapshot&, const plan&) { return true; });
    }
}

bool runner::run(std::span<const any_expression> roots, const any_strided* target,
                 callback<bool(const snapshot&, const plan&)> ready, submission* commands) {
    int largest_group = 0;
    while (true) {
        if (target == nullptr && std::ranges::any_of(roots, &node::memory)) return false;
        const snapshot graph(roots, target);
        const std::shared_ptr<const ready_plan> next = plan_for(graph, largest_group);
        const plan& step = next->plan;
        if (!step.program) {
            std::vector<any_expression> named;
            for (const int each : step.chunk != 0 ? step.split : step.first) named.push_back(*graph[each].handle);
            const auto is_named = [&](const any_expression& root) { return std::ranges::count(named, root) != 0; };
            if (step.chunk != 0)
                for (const any_expression& each : named) split_reduction(each, step.chunk);
            else if (target == nullptr && std::ranges::all_of(roots, is_named))
                compute({roots[0]});  // Together they would get this same plan again.
            else
                compute(std::move(named));
            continue;
        }
        if (!ready(graph, step)) return false;
        try {
            launch(*next, graph, commands);
            return true;
        } catch (const group_too_large& found) {
            if (largest_group != 0 && static_cast<int>(found.most_items) >= largest_group)
                fail(failure::device,
                     fmt::format(
                         "the device runs an expression's kernel in groups of at most {} items, which are too few",
                         found.most_items),
                     where, "Compute a part of it first, with eval.");
            largest_group = static_cast<int>(found.most_items);
        }
    }
}

std::shared_ptr<const ready_plan> runner::plan_for(const snapshot& graph, int largest_group) {
    thread_local std::string key;
    key.clear();
    append_bytes(key, owner->planned_for.runs_items_in_turn, owner->planned_for.subgroup_size, owner->large_work);
    graph.append_key(key);
    if (largest_group == 0)
        if (auto known = owner->array_plans.find(key)) return std::static_pointer_cast<const ready_plan>(known);
    std::string own_key = key;
    auto made = std::make_shared<ready_plan>(
        ready_plan{make_plan(graph, machine_of(*owner, largest_group != 0 ? largest_group : INT32_MAX))});
    if (transcript != nullptr) return made;
    if (made->plan.program && !made->plan.overlaps) made->kernel = kernel_for(*owner, made->plan, where);
    owner->array_plans.insert(std::move(own_key), made);
    return made;
}

void runner::launch(const ready_plan& ready, const snapshot& graph, submission* commands) {
    const plan& step = ready.plan;
    few<any_expression> computed;
    few<any_strided> results;
    for (const int each : step.results) {
        const node& result = *computed.emplace_back(*graph[each].handle);
        results.push_back(allocate(result.type, result.shape));
    }
    std::optional<submission> own;
    if (transcript != nullptr) {
        *transcript += quotation_of(*step.program, step.range.rank, where).source() + "\n";
    } else {
        const program_arguments arguments(*step.program, graph, {results.data(), results.size()}, step.range.size[0]);
        const resolved_launch call(*ready.kernel, step.range, arguments.all(), where);
        const launch_plan chosen = ready.kernel->recalled_plan(call.range, call.arguments, where);
        ready.kernel->run(commands != nullptr ? *commands : own.emplace(owner, nullptr, where), chosen, call.arguments);
        if (own) own->finish(false);
    }
    for (std::size_t i = 0; i < results.size(); ++i) settle(computed[i], {std::move(results[i])});
}

void runner::store(const any_expression& value, const any_strided& target, submission* commands) {
    if (target.shape.product() != 0)
        run(
            {&value, 1}, &target, [](const snapshot&, const plan&) { return true; }, commands);
}

any_strided runner::copy_of(const any_expression& value) {
    any_strided copy = allocate(value->type, value->shape);
    store(value, copy);
    return copy;
}

typed_buffer runner::dense(const any_expression& value) {
    compute({value});
    return {reach_of(is_dense(*value->memory()) ? *value->memory() : copy_of(value)), value->type};
}

}  // namespace quoth::detail::arrays
