// The way back through one block.
#include "dsl/derivative/reverse.hpp"

#include "dsl/derivative/checkpoints.hpp"

#include <quoth/dsl/groups.hpp>

#include <algorithm>

namespace quoth::detail::derivative {
void reverse_pass::run(const ir::block& body, callback<void()> seed) {
    accumulations_ = accumulations_in(tree, body);
    for (const auto& [store, load] : accumulations_) accumulated_loads_.insert(load);
    repeated_loads_ = repeated_loads_in(tree, body);
    for (const int each : captured_arrays(tree, body)) declare_shadows(each);
    there_and_back(body, seed);
}

void reverse_pass::there_and_back(const ir::block& body, callback<void()> seed) {
    const std::map<id, snapshot> snapshots = go_forwards(body);
    is_first = false;
    for (const id each : body.nodes)
        if (tree[each].kind == op::declare) declare_shadows(tree[each].memory);
    seed();
    for (auto each = body.nodes.rbegin(); each != body.nodes.rend(); ++each) {
        const op kind = tree[*each].kind;
        if (const auto found = snapshots.find(*each); found != snapshots.end()) reverse_control(*each, found->second);
        if (kind == op::parameter || !paths.is_active_node(*each)) continue;
        if (kind == op::load)
            reverse_load(*each);
        else if (kind == op::store || kind == op::variable || kind == op::atomic)
            reverse_store(*each);
        else
            reverse_value(*each);
    }
}

bool reverse_pass::has_active(const footprint& reach) {
    return std::ranges::any_of(reach.nodes, [&](id each) { return paths.is_active_node(each); });
}

std::map<id, reverse_pass::snapshot> reverse_pass::go_forwards(const ir::block& body) {
    std::map<storage, std::size_t> last_write;
    for (std::size_t i = 0; i < body.nodes.size(); ++i)
        if (tree[body.nodes[i]].effect)
            for (const auto& [reached, is_written] : footprint(tree, body.nodes[i]).outside)
                if (is_written && is_own(tree, reached)) last_write[reached] = i + 1;
    std::map<id, snapshot> snapshots;
    for (std::size_t i = 0; i < body.nodes.size(); ++i) {
        const id each = body.nodes[i];
        const op kind = tree[each].kind;
        if ((kind != op::branch && !ir::is_loop(kind)) || !has_active(footprint(tree, each))) {
            repeat(each);
            continue;
        }
        snapshot& before = snapshots.emplace(each, snapshot{footprint(tree, each)}).first->second;
        for (const auto& [reached, is_written] : before.reach.outside)
            if (last_write[reached] > i)
                before.earlier[reached] = reached.memory == ir::none
                                              ? into.load(now(reached.node))
                                              : copy_of_array(into, names.memory(into, reached.memory));
        if (kind != op::while_loop) {
            repeat(each);
            continue;
        }
        const id rounds = into.add({.kind = op::variable,
                                    .type = ir::ulong_type(),
                                    .name = "rounds",
                                    .operands = {into.zero(ir::ulong_type())}});
        repeat_control(each, [&](const ir::block& round) {
            repeat(round);
            into.store(rounds, into.binary(op::add, into.load(rounds), into.integer(1)));
        });
        before.rounds = into.load(rounds);
    }
    return snapshots;
}

void reverse_pass::add_to(id value, const changes& more) { add_to(paths.of(value), more); }

void reverse_pass::add_to(cell first, const changes& more) {
    changes sums(more.size()), wanted(more.size());
    for (std::size_t i = 0; i < more.size(); ++i)
        if (paths.is_active(first + i)) sums[i] = shares_[first + i].sum, wanted[i] = more[i];
    accumulate(into, sums, wanted);
    for (std::size_t i = 0; i < more.size(); ++i)
        if (wanted[i].value != ir::none) shares_[first + i].sum = sums[i];
}

changes reverse_pass::take(id value) {
    changes all;
    cell next = paths.of(value);
    for (const leaf& each : leaves_in(tree[value].type)) {
        const auto taken = shares_.extract(next++);
        change& last = all.emplace_back(taken ? taken.mapped().sum : change{});
        if (last.value != ir::none) last.value = into.convert(last.value, each.type);
    }
    return all;
}

change reverse_pass::total_of(cell each) {
    if (const auto found = settled_.find(each); found != settled_.end()) return found->second;
    const share own = shares_[each];
    if (own.replaces || !homes_.contains(each)) return own.sum;
    change total{into.load(homes_[each]), true};
    accumulate(into, {&total, 1}, {&own.sum, 1});
    return {total.value, true};
}

void reverse_pass::send_home(cell each) {
    const id home = homes_.at(each);
    if (shares_[each].replaces || shares_[each].sum.value != ir::none) {
        const id total = total_of(each).value;
        into.store(home, total != ir::none ? into.convert(total, into.type_of(home)) : into.zero(into.type_of(home)));
    }
    shares_.erase(each);
}

void reverse_pass::reverse_value(id node) {
    const ir::node& n = tree[node];
    const changes g = take(node);
    if (n.is(op::mark, ir::marking::group_sum)) {
        const id own = pack(into, n.type, values_of(g));
        if (own == ir::none) return;
        const auto plus = [&](ref a, ref b) { return into.value(into.binary(op::add, a.value, b.value)); };
        return add_to(
            n.operands[1],
            changes_of(
                split(into, record_group(collective::reduce, {n.type, into.value(own)}, {}, plus, n.where).value),
                true));
    }
    for (const std::size_t k : sloped_operands(n))
        if (const id operand = n.operands[k]; paths.is_active_node(operand))
            add_to(operand, times_slope(into, into[now(node)], now(node), k, g, tree[operand].type));
    for (const route& each : routes_into(tree, n)) {
        changes passed(each.count);
        for (std::size_t i = 0; i < each.count; ++i) passed[i] = along(each, g[each.to + i], {});
        add_to(paths.of(each.source) + each.from, passed);
    }
}

void reverse_pass::reverse_load(id node) {
    const changes g = take(node);
    if (accumulated_loads_.contains(node)) return;
    // One addition to memory then serves both.
    if (const auto first = repeated_loads_.find(node);
        first != repeated_loads_.end() && paths.is_active_node(first->second))
        return add_to(first->second, g);
    for (const route& each : routes_to(tree, tree[node].operands[0])) {
        const storage held = storage_of(tree, each.source);
        const cell first = paths.of(held) + each.from;
        changes passed(each.count);
        for (std::size_t i = 0; i < each.count; ++i)
            if (paths.is_active(first + i)) passed[i] = along(each, g[i], {});
        if (held.memory == ir::none) add_to(first, passed);
        for (std::size_t i = 0; i < each.count && held.memory != ir::none; ++i) {
            if (passed[i].value == ir::none) continue;
            const id place = element_in(shadows.at(first + i), each.source);
            if (contended.contains(held.memory))
                add_atomic(into, ir::atomic_op::contribute, place, passed[i].value);
            else
                into.store(place, into.binary(op::add, into.load(place), passed[i].value));
        }
    }
}

// Of several items that store one value in one element, an exchange lets just one have its adjoint.
change reverse_pass::take_stored(const route& to, std::size_t leaf, bool stays) {
    const storage held = storage_of(tree, to.source);
    const cell each = paths.of(held) + to.from + leaf;
    if (!paths.is_active(each)) return {};
    if (held.memory == ir::none) {
        const change total = total_of(each);
        if (!stays) shares_[each] = {along(to, {}, total), true};
        return along(to, total, {});
    }
    const id place = element_in(shadows.at(each), to.source), zero = into.zero(into.type_of(place));
    if (stays) return along(to, {into.load(place), true}, {});
    const id total = into.variable(zero), is_taken = along(to, {into.boolean(true)}, {into.boolean(false)}).value;
    const auto clear = [&] {
        if (contended.contains(held.memory))
            return into.store(total, add_atomic(into, ir::atomic_op::exchange, place, zero));
        into.store(total, into.load(place));
        into.store(place, zero);
    };
    to.indices.empty() ? clear() : into.when(is_taken, clear);
    return {into.load(total), true};
}

void reverse_pass::reverse_store(id node) {
    const ir::node& n = tree[node];
    const id value = n.operands.back();
    changes g(leaf_count(tree[value].type));
    for (const route& each : routes_to(tree, n.kind == op::variable ? node : n.operands[0])) {
        changes taken(each.count);
        for (std::size_t i = 0; i < each.count; ++i)
            taken[i] = take_stored(each, i, n.kind == op::atomic || accumulations_.contains(node));
        accumulate(into, g, taken);
    }
    if (n.is(op::atomic, ir::atomic_op::sub) && g[0].value != ir::none) g[0].value = into.unary(op::negate, g[0].value);
    add_to(value, g);
}

}  // namespace quoth::detail::derivative
