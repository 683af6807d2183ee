#include "runtime/arrays/plan/cuts.hpp"

namespace quoth::detail::arrays {
namespace {

// Costs, in additions.
constexpr double load_cost = 2, function_cost = 8;
/// To write an element and read it back.
constexpr double temporary_cost = 24;
constexpr double launch_cost = 1 << 24;
/// A reduction may be repeated while each of its results costs no more than this in all.
constexpr double cheap_reduction = 64;
/// One item of a small kernel may take a nested reduction of up to this length.
constexpr double longest_small_loop = 256;

double length_of(const node& reduced) {
    const reducing& r = std::get<reducing>(reduced.is);
    return static_cast<double>(r.axis ? reduced.inputs[0]->shape[*r.axis] : reduced.inputs[0]->size());
}

/// Of the terms beneath one that change as fast as it does.
double cost_of(const formula& found, int value) {
    double cost = 0;
    found.terms.walk({&value, 1}, [&](int index) {
        const term& t = found.terms[index];
        if (t.type == nullptr || t.variables == 0 || t.kind == term_kind::reduce) return false;
        const bool calls =
            t.kind == term_kind::apply && found.functions[static_cast<std::size_t>(t.id)].is >= mapping::form::fixed;
        cost += calls ? function_cost : t.kind == term_kind::load ? load_cost : 1;
        return true;
    });
    return cost;
}

struct demand {
    double evaluations = 0;
    bool is_nested_loop = false;
    int value = -1;
};

bool is_dear_reduction(const formula& found, const node& n, const demand& asked) {
    const double repeats = asked.evaluations / static_cast<double>(n.size()), length = length_of(n);
    if (repeats > 1 && repeats * length > cheap_reduction) return true;
    return asked.is_nested_loop && repeats >= 1 && !n.is_outer_product() &&
           length > (found.fixes_sizes ? short_reduction : longest_small_loop);
}

bool is_dear_function(const formula& found, const node& n, const demand& asked) {
    const auto size = static_cast<double>(n.size());
    if (n.is_outer_product() || !n.owner || asked.evaluations < 2 * size) return false;
    const double cost = cost_of(found, asked.value);
    return cost >= function_cost &&
           asked.evaluations * (cost - load_cost) > size * (cost + temporary_cost) + launch_cost;
}

}  // namespace

std::vector<int> outermost(const snapshot& graph, callback<bool(int)> is_cut) {
    std::vector<bool> reached(graph.entries.size());
    for (const int root : graph.roots) reached[static_cast<std::size_t>(root)] = true;
    std::vector<int> found;
    for (int index = graph.size(); index-- > 0;) {
        if (!reached[static_cast<std::size_t>(index)]) continue;
        if (is_cut(index))
            found.insert(found.begin(), index);
        else
            for (const int input : graph[index].inputs) reached[static_cast<std::size_t>(input)] = true;
    }
    return found;
}

std::vector<int> never_fused(const snapshot& graph) {
    return outermost(graph, [&](int index) {
        const payload& is = graph[index].get().is;
        const reducing* reduced = std::get_if<reducing>(&is);
        const bool is_only_result = graph.is_result(index) && graph[index].uses == 1;
        return std::holds_alternative<delegated>(is) || (reduced != nullptr && reduced->chunk != 0 && !is_only_result);
    });
}

std::vector<int> not_worth_fusing(formula& found) {
    const snapshot& graph = found.graph;
    std::vector<demand> demands(graph.entries.size());
    for (const formula::use& each : found.uses) {
        demand& asked = demands[static_cast<std::size_t>(each.entry)];
        asked.evaluations += found.evaluations_of(each.value);
        asked.is_nested_loop = asked.is_nested_loop || (each.state >= 0 && !found.is_of_row(each.state));
        asked.value = each.value;
    }
    return outermost(graph, [&](int index) {
        const node& n = graph[index].get();
        const demand& asked = demands[static_cast<std::size_t>(index)];
        if (asked.value < 0 || (graph.is_result(index) && graph[index].uses == 1)) return false;
        if (!std::holds_alternative<reducing>(n.is)) return is_dear_function(found, n, asked);
        if (is_dear_reduction(found, n, asked)) return true;
        const bool is_root = graph.target == nullptr && std::ranges::count(graph.roots, index) != 0;
        const bool is_kept = is_root || (graph[index].wanted && !n.is_outer_product());
        return is_kept && !graph.is_result(index) && !found.try_to_save(index);
    });
}

std::optional<int> midpoint(const snapshot& graph) {
    constexpr int enough = 1 << 12;
    int whole = 0;
    for (const int root : graph.roots) whole += weight_of(graph[root].get(), enough);
    std::optional<int> best;
    int best_distance = 0;
    for (int index = 0; index < graph.size(); ++index) {
        const node& n = graph[index].get();
        const bool is_all = graph.roots.size() == 1 && graph.is_result(index);
        if (n.inputs.empty() || !n.owner || is_all) continue;
        const int distance = std::abs(2 * weight_of(n, enough) - whole) + (n.is_outer_product() ? enough : 0);
        if (best && distance >= best_distance) continue;
        best = index;
        best_distance = distance;
    }
    return best;
}

}  // namespace quoth::detail::arrays
