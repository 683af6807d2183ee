#include "runtime/arrays/building.hpp"

#include "runtime/arrays/run/memory.hpp"
#include "runtime/arrays/run/runner.hpp"

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

/// A variable is computed once its graph is past the first. A loop then cuts at the same point of each round, and so
/// builds few kernels. Any graph is cut at the second.
constexpr int heaviest_variable = 64, heaviest_graph = 256;

bool is_heavier_than(node& root, int limit) {
    if (root.weight > limit) root.weight = weight_of(root, 2 * heaviest_graph);
    return root.weight > limit;
}

/// The heaviest node beneath `root` that would not take far more memory than its leaves.
any_expression heaviest_part(const node& root) {
    any_expression heaviest;
    int most = 1;
    for (const any_expression& each : root.inputs)
        if (const int weight = weight_of(*each, heaviest_graph); weight > most) {
            heaviest = each;
            most = weight;
        }
    if (!heaviest || !heaviest->is_outer_product()) return heaviest;
    const any_expression within = heaviest_part(*heaviest);
    return within && !within->is_outer_product() && 2 * weight_of(*within, heaviest_graph) > most ? within : heaviest;
}

void check_size(const dims& shape, location where) {
    std::int64_t product = 1;
    for (const std::int64_t each : shape)
        if (__builtin_mul_overflow(product, std::max<std::int64_t>(each, 1), &product) || product >= INT64_MAX / 4)
            fail(failure::argument, fmt::format("an array of {} has more than 2^61 elements", describe(shape)), where,
                 "Check the extents.");
}

}  // namespace

void refuse(std::string_view call, std::string_view what, location where, std::string_view remedy) {
    fail(failure::argument, fmt::format("{}: {}", call, what), where, remedy);
}

any_expression observed(any_expression added) {
    if (observer* told = this_threads_observer) told->added(added);
    return added;
}

any_expression add_source(ir::type_ref type, const dims& shape, payload is, std::shared_ptr<provider_state> owner,
                          location where) {
    check_size(shape, where);
    const graph_guard guard(owner->graph_lock);
    if (shape.product() == 0) return leaf({intermediate(owner, type, shape, where)}, where);
    return linked({type, shape, std::move(owner), where, std::move(is)});
}

any_expression add_node(ir::type_ref type, const dims& shape, payload is, std::span<any_expression> inputs,
                        location where) {
    refuse_if_forked(where);
    const node* first = nullptr;
    for (const any_expression& each : inputs) {
        if (!each->owner) continue;
        if (first != nullptr && first->owner != each->owner)
            fail(failure::argument,
                 fmt::format("an array of {} and one of {} belong to different providers", describe(first->shape),
                             describe(each->shape)),
                 where, "Make them all with one.");
        first = each.get();
    }
    check_size(shape, where);
    if (first != nullptr && shape.product() == 0) return add_source(type, shape, {}, first->owner, where);
    node made{type, shape, first != nullptr ? first->owner : nullptr, where, std::move(is)};
    for (any_expression& each : inputs) made.inputs.push_back(std::move(each));
    if (!made.owner) return observed(linked(std::move(made)));

    const graph_guard guard(made.owner->graph_lock);
    any_expression added = observed(linked(std::move(made)));
    while (is_heavier_than(*added, heaviest_graph)) {
        const any_expression part = heaviest_part(*added);
        if (!part || !part->owner) break;
        runner(added->owner, where).compute({part});
    }
    return added;
}

void limit_growth(const any_expression& variable) {
    if (!variable) return;
    runner work(variable->owner, variable->where);
    if (is_heavier_than(*variable, heaviest_variable) && variable->size() / 4 <= variable->widest)
        work.compute({variable});
}

const dims& shape_of(const any_expression& of, location where) {
    if (!of)
        fail(failure::argument, "an expression has no value: it was default-constructed or moved from", where,
             "Assign it one first.");
    return of->shape;
}

std::size_t extent_of(const dims& shape, whole_number axis) {
    return static_cast<std::size_t>(shape[axis_of(shape, axis.value, "extent", axis.where)]);
}

}  // namespace quoth::detail::arrays
