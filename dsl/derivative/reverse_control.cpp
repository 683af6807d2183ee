// The way back through a branch or a loop.
#include "dsl/derivative/checkpoints.hpp"
#include "dsl/derivative/dead_code.hpp"
#include "dsl/derivative/reverse.hpp"

#include <algorithm>

namespace quoth::detail::derivative {

std::map<cell, ir::type_ref> reverse_pass::outer_cells(const footprint& reach) {
    std::map<cell, ir::type_ref> all;
    const auto add = [&](cell next, ir::type_ref type) {
        for (const leaf& each : leaves_in(type))
            if (const cell one = next++; paths.is_active(one)) all[one] = each.type;
    };
    for (const auto& [reached, is_written] : reach.outside)
        if (reached.memory == ir::none) add(paths.of(reached), tree[reached.node].type);
    for (const id each : reach.nodes) {
        if (!paths.is_active_node(each)) continue;
        ids used = tree[each].operands;
        for (const ir::block& side : tree[each].blocks) used.push_back(side.result);
        for (const id value : used)
            if (!reach.nodes.contains(value) && !tree[value].place) add(paths.of(value), tree[value].type);
    }
    return all;
}

void reverse_pass::reverse_control(id node, const snapshot& before) {
    const std::vector<cell> settled = settle_accumulators(before.reach);
    std::vector<cell> housed;
    for (const auto& [each, type] : outer_cells(before.reach)) {
        if (settled_.contains(each)) continue;
        if (homes_.contains(each)) {
            send_home(each);
            continue;
        }
        const id so_far = shares_[each].sum.value;
        homes_[each] = into.add({.kind = op::variable,
                                 .type = type,
                                 .name = "slope",
                                 .operands = {so_far != ir::none ? into.convert(so_far, type) : into.zero(type)}});
        housed.push_back(each);
    }
    std::map<storage, int> originals;
    for (const auto& [held, earlier] : before.earlier) {
        originals[held] = held.memory == ir::none ? names.node(held.node) : names.memory(into, held.memory);
        if (held.memory == ir::none)
            names.nodes[held.node] = into.add({.kind = op::variable,
                                               .type = into.type_of(earlier),
                                               .name = tree[held.node].name,
                                               .operands = {earlier}});
        else
            names.memories[held.memory] = earlier;
    }
    // If a loop only accumulates, each round gets the same adjoints, so the rounds can keep their order.
    if (tree[node].kind == op::branch || overwritten_by(before.reach).empty())
        repeat_control(node, [&](const ir::block& inner) { reverse_inner(inner); });
    else
        reverse_loop(node, before);
    for (const auto& [held, original] : originals)
        (held.memory == ir::none ? names.nodes[held.node] : names.memories[held.memory]) = original;
    for (const cell each : settled) settled_.erase(each);
    for (const cell each : housed) shares_[each] = {{into.load(homes_.extract(each).mapped()), true}};
}

void reverse_pass::reverse_inner(const ir::block& body) {
    std::map<cell, share> outer = std::exchange(shares_, {});
    there_and_back(body, [] {});
    while (!shares_.empty())
        homes_.contains(shares_.begin()->first) ? send_home(shares_.begin()->first)
                                                : static_cast<void>(shares_.erase(shares_.begin()));
    shares_ = std::move(outer);
}

std::set<storage> reverse_pass::overwritten_by(const footprint& reach) {
    std::set<storage> all;
    for (const id each : reach.nodes) {
        const ir::node& n = tree[each];
        const bool accumulates = accumulations_.contains(each) || accumulated_loads_.contains(each);
        if ((n.kind != op::load && n.kind != op::store) || accumulates || !paths.is_active_node(each)) continue;
        const auto found = reach.outside.find(storage_of(tree, n.operands[0]));
        if (found != reach.outside.end() && found->second) all.insert(found->first);
    }
    return all;
}

std::vector<cell> reverse_pass::settle_accumulators(const footprint& reach) {
    const std::set<storage> overwritten = overwritten_by(reach);
    std::vector<cell> added;
    for (const auto& [held, is_written] : reach.outside) {
        if (!is_written || held.memory != ir::none || overwritten.contains(held)) continue;
        for (std::size_t i = 0; i < leaf_count(tree[held.node].type); ++i)
            if (const cell each = paths.of(held) + i; settled_.emplace(each, total_of(each)).second)
                added.push_back(each);
    }
    return added;
}

void reverse_pass::reverse_loop(id node, const snapshot& before) {
    const ir::node& loop = tree[node];
    const ir::block& body = loop.blocks.back();
    const bool counts = loop.kind == op::count_loop;
    const id rounds = counts ? rounds_between(into, now(loop.operands[0]), now(loop.operands[1])) : before.rounds;
    const ir::type_ref type = into.type_of(rounds);
    const auto enter_round = [&](id k) {
        if (counts)
            names.nodes[tree.counter_of(loop)] = into.convert(
                into.binary(op::add, into.convert(now(loop.operands[0]), type), k), tree[loop.operands[0]].type);
    };
    std::set<storage> state;
    for (const auto& [held, is_written] : before.reach.outside)
        if (is_written && is_own(tree, held))
            state.insert(held.memory == ir::none ? storage{now(held.node)}
                                                 : storage{.memory = names.memory(into, held.memory)});

    // What one round needs on the way back decides what is built around it, so its number is filled in later.
    id number = ir::none;
    const ir::block round_back = into.nest([&] {
        enter_round(into.load(number = into.variable(into.zero(type))));
        reverse_inner(body);
    });
    const auto back = [&](id k) {
        into.built[number].operands[0] = k;
        into.current().insert(into.current().end(), round_back.nodes.begin(), round_back.nodes.end());
    };
    if (needs_any(tree, round_back, state))
        return reverse_rounds(
            into, rounds, state, [&](id k) { enter_round(k), repeat(body); }, back);
    into.count(into.zero(type), rounds, [&](id done) {
        back(into.binary(op::subtract, into.binary(op::subtract, rounds, into.integer(1)), done));
    });
}

}  // namespace quoth::detail::derivative
