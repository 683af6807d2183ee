#include "dsl/derivative/activity.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace quoth::detail::derivative {
namespace {

/// Each is a variable of its own, and an index that is not a constant tests them all.
constexpr std::size_t most_leaves = 1024;

std::vector<bool> reached_from(std::vector<cell> pending, const std::vector<std::vector<cell>>& links) {
    std::vector<bool> reached(links.size());
    while (!pending.empty()) {
        const cell each = pending.back();
        pending.pop_back();
        if (reached[each]) continue;
        reached[each] = true;
        pending.insert(pending.end(), links[each].begin(), links[each].end());
    }
    return reached;
}

}  // namespace

void refuse(const obstacle& found, failure kind) {
    fail(kind, "there is no derivative of " + found.what, found.where,
         "Give that step a rule with custom_gradient, or make what it takes a constant with no_gradient.");
}

activity::activity(const ir::tree& within, const ir::block& body, bool of_kernel)
    : is_kernel(of_kernel),
      late_reads(late_reads_in(
          within, body,
          [&](storage each) { return of_kernel ? each.memory : static_cast<int>(space_of(within, each)); })),
      tree_(within) {
    tree_.walk(body, [&](id each) {
        const ir::node& n = tree_[each];
        if (n.kind == op::load || n.kind == op::store || n.kind == op::variable || n.kind == op::atomic)
            link_access(each);
        else if (n.kind == op::call && !tree_.functions[n.callee()].imported.empty())
            obstruct(each, fmt::format("the imported function \"{}\"", tree_.functions[n.callee()].name));
        else if (n.type != nullptr && !n.place && !n.type->is_boolean())
            link_value(each);
    });
}

void activity::distrust_written_spaces(const ir::block& body) {
    std::set<ir::space> written;
    tree_.walk(body, [&](id each) {
        if (tree_[each].kind == op::barrier || tree_[each].is(op::subgroup, ir::subgroup_op::barrier))
            written.insert({ir::space::local, ir::space::global});
        for_each_access(tree_, tree_[each], [&](storage reached, bool writes) {
            if (writes && !is_own(tree_, reached)) written.insert(space_of(tree_, reached));
        });
    });
    tree_.walk(body, [&](id each) {
        for_each_access(tree_, tree_[each], [&](storage reached, bool) {
            if (written.contains(space_of(tree_, reached))) late_reads.insert(each);
        });
    });
}

cell activity::add_cells(std::size_t count) {
    next_.resize(next_.size() + count);
    previous_.resize(next_.size());
    return next_.size() - count;
}

cell activity::of(id value) {
    const auto found = values_.find(value);
    return found != values_.end() ? found->second : values_[value] = add_cells(cells_in(tree_[value].type));
}

cell activity::of(storage held) {
    const auto found = storages_.find(held);
    return found != storages_.end() ? found->second : storages_[held] = add_cells(cells_in(type_in(held)));
}

ir::type_ref activity::type_in(storage held) const {
    return held.memory != ir::none ? tree_.memory_at(held.memory).element : tree_[held.node].type;
}

void activity::link(cell from, cell to, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        next_[from + i].push_back(to + i);
        previous_[to + i].push_back(from + i);
    }
}

void activity::obstruct(id node, std::string what) {
    const ir::node& n = tree_[node];
    const cell junction = add_cells(1);
    obstacles_.emplace_back(junction, obstacle{std::move(what), n.where.line() != 0 || n.operands.empty()
                                                                    ? n.where
                                                                    : tree_[tree_.root_of(n.operands[0])].where});
    const auto connect = [&](cell first, std::size_t count, bool takes, bool gives) {
        for (cell each = first; each < first + count; ++each) {
            if (takes) link(each, junction);
            if (gives) link(junction, each);
        }
    };
    for (const id each : n.operands)
        if (!tree_[each].place && !tree_[each].type->is_boolean())
            connect(of(each), cells_in(tree_[each].type), true, false);
    if (n.type != nullptr && n.kind != op::variable && !n.type->is_boolean())
        connect(of(node), cells_in(n.type), false, true);
    if (n.kind == op::variable) connect(of(storage{node}), cells_in(n.type), false, true);
    for_each_access(tree_, n, [&](storage reached, bool writes) {
        const ir::space space = space_of(tree_, reached);
        const bool reads = n.kind != op::store;
        if (is_own(tree_, reached) || is_scratch(tree_, reached) || is_kernel)
            return connect(of(reached), cells_in(type_in(reached)), reads, writes);
        if (!spaces_.contains(space)) spaces_[space] = add_cells(1);
        connect(spaces_[space], 1, late_reads.contains(node), writes);
    });
}

void activity::link_access(id node) {
    const ir::node& n = tree_[node];
    const id place = n.kind == op::variable ? node : n.operands[0];
    const storage held = storage_of(tree_, place);
    const int named = tree_[tree_.root_of(place)].memory;
    const ir::space space = space_of(tree_, held);
    const bool adds = n.is(op::atomic, ir::atomic_op::add) || n.is(op::atomic, ir::atomic_op::sub);
    if (space == ir::space::local)
        return obstruct(
            node,
            "what passes through local memory, or a group operation that is no group_reduce of a launch with a sum");
    if (space == ir::space::image) return obstruct(node, "what passes through an image");
    if (!is_own(tree_, held) && !is_kernel)
        return obstruct(node,
                        "a value that the function writes to an array or a reference outside it, and may read back");
    if (named != held.memory) return obstruct(node, "an array that is viewed as another type");
    if (n.kind == op::atomic && !adds) return obstruct(node, "an atomic operation that is no addition");
    if (leaf_count(type_in(held)) > most_leaves)
        return obstruct(node, fmt::format("a variable of more than {} reals, which is no private_array", most_leaves));

    const id value = n.kind == op::load ? node : n.operands.back();
    const auto join = [&](cell stored, cell given, std::size_t count) {
        n.kind == op::load ? link(stored, given, count) : link(given, stored, count);
    };
    for (const route& each : routes_to(tree_, place)) join(of(held) + each.from, of(value), each.count);
    if (!tree_[value].type->lane()->is_real()) join(of(held) + leaf_count(type_in(held)), integers_of(value), 1);
    if (n.kind != op::atomic) return;
    const cell junction = add_cells(1);
    obstacles_.emplace_back(junction, obstacle{"the value that an atomic operation returns", n.where});
    for (std::size_t i = 0; i < cells_in(type_in(held)); ++i) link(of(held) + i, junction);
    link(junction, of(node));
}

void activity::link_value(id node) {
    const ir::node& n = tree_[node];
    const bool takes_reals = !n.operands.empty() && leaf_count(tree_[n.operands[0]].type) != 0;
    if ((n.kind == op::reinterpret || n.is(op::builtin, ir::builtin::bitselect)) && takes_reals)
        return obstruct(node, "the bits of a real, as bit_cast or bitselect takes them");
    if (n.kind == op::subgroup && takes_reals)
        return obstruct(node,
                        "a subgroup operation, or a group operation that is no group_reduce of a launch with a sum");
    if (n.kind == op::sample) return obstruct(node, "a sample of an image");
    if (n.is(op::mark, ir::marking::group_sum))
        return is_kernel ? link(of(n.operands[1]), of(node), leaf_count(n.type))
                         : obstruct(node, "a group operation inside a function of one item");
    for (const route& each : routes_into(tree_, n)) link(of(each.source) + each.from, of(node) + each.to, each.count);
    for (const std::size_t k : sloped_operands(n)) link(of(n.operands[k]), of(node), leaf_count(n.type));
    if (n.kind == op::mark || ir::is_comparison(n.kind)) return;

    // An index or a test carries nothing into what it selects.
    ids carriers = n.kind == op::choose ? ids{n.blocks[0].result, n.blocks[1].result} : n.operands;
    if (n.kind == op::subscript) carriers.pop_back();
    const bool makes_reals = n.kind == op::convert || n.kind == op::reinterpret || ir::is_call(n.kind);
    for (const id each : carriers)
        for (std::size_t i = makes_reals ? 0 : leaf_count(n.type); i < cells_in(n.type) && !tree_[each].place; ++i)
            if (makes_reals || !n.type->lane()->is_real()) link(integers_of(each), of(node) + i);
}

std::optional<obstacle> activity::trace(const std::vector<cell>& sources, const std::vector<cell>& results) {
    active_ = reached_from(sources, next_);
    const std::vector<bool> useful = reached_from(results, previous_);
    for (cell each = 0; each < active_.size(); ++each) active_[each] = active_[each] && useful[each];
    const auto found = std::ranges::find_if(obstacles_, [&](const auto& each) { return is_active(each.first); });
    return found != obstacles_.end() ? std::optional(found->second) : std::nullopt;
}

bool activity::is_active_node(id node) {
    const ir::node& n = tree_[node];
    const auto has_active = [&](cell first, std::size_t count) {
        for (cell each = first; each < first + count; ++each)
            if (is_active(each)) return true;
        return false;
    };
    if (n.kind != op::store && n.kind != op::atomic && n.kind != op::variable)
        return !n.place && has_active(of(node), leaf_count(n.type));
    const id place = n.kind == op::variable ? node : n.operands[0];
    const cell first = of(storage_of(tree_, place));
    return tree_[tree_.root_of(place)].memory == storage_of(tree_, place).memory &&
           std::ranges::any_of(routes_to(tree_, place),
                               [&](const route& each) { return has_active(first + each.from, each.count); });
}

}  // namespace quoth::detail::derivative
