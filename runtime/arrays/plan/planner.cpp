#include "runtime/arrays/plan/planner.hpp"

#include "runtime/arrays/plan/cuts.hpp"
#include "runtime/arrays/plan/scheduling.hpp"
#include "runtime/arrays/plan/spelling.hpp"

namespace quoth::detail::arrays {
namespace {

constexpr variable_set shared_out = only(outer) | only(middle) | only(inner);

bool is_large(const snapshot& graph, const machine& on) {
    std::int64_t most = graph.shape().product();
    for (const snapshot::entry& each : graph.entries)
        if (std::holds_alternative<reducing>(each.get().is)) most = std::max(most, each.get().inputs[0]->size());
    return static_cast<double>(most) >= on.large_work;
}

/// An item reads all that it needs before it writes, and reductions end before their row is written.
bool reads_out_of_step(const formula& found) {
    const snapshot& graph = found.graph;
    const auto is_out_of_step = [&](const formula::access& load) {
        const auto writes_there = [&](const formula::access& store) {
            return store.array == load.array && store.address == load.address;
        };
        return may_meet(*graph[load.entry].get().memory(), *graph.target) &&
               std::ranges::none_of(found.stores, writes_there);
    };
    return graph.target != nullptr && std::ranges::any_of(found.loads, is_out_of_step);
}

bool has_room_for_arguments(const program& made, const machine& on) {
    // A range, a record of faults, and an offset and bounds for each array come besides.
    constexpr std::size_t word = 8;
    std::size_t bytes = 8 * word;
    for (const kernel_input& each : made.inputs)
        bytes += each.type.kind == parameter_kind::value ? std::max(each.type.type->size, word)
                                                         : word * (1 + 2 * static_cast<std::size_t>(each.type.rank));
    return bytes <= on.argument_bytes;
}

plan split_plan(const formula& found, std::int64_t chunk) {
    plan made{.chunk = chunk};
    const int variable = longest_row_reduction(found)->id;
    for (const formula::use& each : found.uses)
        if (each.state >= 0 && found.is_of_row(each.state) && found.terms[each.state].id == variable &&
            std::ranges::count(made.split, each.entry) == 0)
            made.split.push_back(each.entry);
    return made;
}

spelling_options options_for(const formula& found, method by) {
    const variable_set along_row = found.variable(spread).extent > 1 ? only(spread) : 0;
    switch (by) {
        case method::items:
            return {found.variable(inner).extent == 1 && longest_row_reduction(found) == nullptr, along_row};
        case method::batches: return {false, only(outer)};
        case method::teams: return {false, only(outer) | along_row};
        case method::strips: return {false, only(inner)};
        case method::tiles: break;
    }
    return {false, only(middle) | only(inner)};
}

}  // namespace

plan make_plan(const snapshot& graph, const machine& on) {
    if (std::vector<int> first = never_fused(graph); !first.empty()) return {std::move(first)};
    const bool large = is_large(graph, on);
    const space loops = choose_space(graph, on, large);
    formula found(graph, loops.variable_of, shared_out, large);
    if (found.is_too_large) return {{midpoint(graph).value()}};
    if (std::vector<int> first = not_worth_fusing(found); !first.empty()) return {std::move(first)};
    if (const std::int64_t chunk = chunk_for(found, loops, on)) return split_plan(found, chunk);

    program made = spell(found, options_for(found, method_for(found, loops, on)));
    if (!has_room_for_arguments(made, on))
        if (const std::optional<int> half = midpoint(graph)) return {{*half}};
    const range_spec range = schedule_program(made, found, loops, on);
    return {.program = std::move(made), .range = range, .results = found.results, .overlaps = reads_out_of_step(found)};
}

program plan_element(const snapshot& graph, bool by_dimension) {
    dims variable_of;
    for (std::size_t d = 0; d < graph.shape().size(); ++d)
        variable_of.push_back(by_dimension ? static_cast<int>(d) : outer);
    formula found(graph, variable_of, shared_out, false);
    found.stores[0].array = -1;
    return spell(found, {});
}

}  // namespace quoth::detail::arrays
