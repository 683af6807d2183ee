#include "dsl/derivative/repeater.hpp"

namespace quoth::detail::derivative {

void repeater::repeat(const ir::block& body) {
    for (const id each : body.nodes) repeat(each);
}

void repeater::repeat(id node) {
    const ir::node& n = tree[node];
    const bool is_given = n.kind == op::parameter || n.kind == op::counter;
    if (is_given || n.kind == op::array || (n.place && n.kind != op::variable)) return;
    if (n.kind == op::branch || ir::is_loop(n.kind))
        return repeat_control(node, [&](const ir::block& inner) { repeat(inner); });
    if (n.kind == op::intrinsic) return expand(translated(node));
    if (n.kind == op::declare) {
        const ir::memory declared = tree.memory_at(n.memory);
        names.memories[n.memory] = add_private_array(into, declared.name, declared.element, declared.extents);
    }
    names.nodes[node] = again(node);
}

id repeater::again(id old) {
    const ir::node& n = tree[old];
    bool reaches_shared = false, writes_shared = false;
    for_each_access(tree, n, [&](storage reached, bool writes) {
        if (is_own(tree, reached) || is_scratch(tree, reached) || rewritten.contains(reached.memory)) return;
        reaches_shared = true;
        writes_shared = writes_shared || writes;
    });
    if (!is_first) {
        if (n.kind == op::print || n.kind == op::check || n.kind == op::fence) return ir::none;
        if (n.kind == op::atomic) return unrepeatable(n, "what depends on the value that an atomic operation returns");
        if (writes_shared) return unrepeatable(n, "what depends on an imported function that writes to memory");
        if (reaches_shared && paths.late_reads.contains(old))
            return unrepeatable(n, "a branch or a loop that reads memory which the same function writes");
    }
    ir::node made = translated(old);
    for (const ir::block& side : n.blocks)
        made.blocks.push_back(into.nest([&] { return repeat(side), now(side.result); }));
    return into.add(std::move(made));
}

// It is an error only if something turns out to need it.
id repeater::unrepeatable(const ir::node& n, const char* what) {
    const location where =
        n.where.line() != 0 || n.operands.empty() ? n.where : tree[tree.root_of(n.operands[0])].where;
    const auto stand_in = [&](ir::type_ref type) {
        return into.add({.kind = op::intrinsic, .type = type, .name = what, .where = where});
    };
    for_each_access(tree, n, [&](storage reached, bool writes) {
        if (!writes || !is_own(tree, reached)) return;
        const id place = reached.memory == ir::none ? now(reached.node)
                                                    : into.element(names.memory(into, reached.memory), into.integer(0));
        into.store(place, stand_in(into.type_of(place)));
    });
    return n.type != nullptr ? stand_in(n.type) : ir::none;
}

std::optional<obstacle> repeater::unrepeatable_in(const ir::block& body) const {
    std::optional<obstacle> found;
    tree.walk(body, [&](id each) {
        if (!found && tree[each].kind == op::intrinsic) found = {tree[each].name, tree[each].where};
    });
    return found;
}

id repeater::now(id old) {
    const ir::node& n = tree[old];
    const bool is_address = n.kind == op::array || (n.place && n.kind != op::variable && n.kind != op::reference);
    return is_address ? into.add(translated(old)) : names.node(old);
}

ir::node repeater::translated(id old) {
    const ir::node& n = tree[old];
    ir::node made{n.kind, n.detail, n.place, n.effect, n.memory, n.type, n.attribute, n.name, n.where, n.operands};
    for (id& each : made.operands) each = now(each);
    if (n.memory != ir::none) made.memory = names.memory(into, n.memory);
    return made;
}

void repeater::repeat_control(id old, callback<void(const ir::block&)> fill) {
    const ir::node& n = tree[old];
    ir::node made = translated(old);
    for (const ir::block& each : n.blocks)
        made.blocks.push_back(into.nest([&] {
            if (each.result != ir::none) return repeat(each), now(each.result);
            if (n.kind == op::count_loop) names.nodes[tree.counter_of(n)] = into.add(tree[tree.counter_of(n)]);
            return fill(each), ir::none;
        }));
    into.add(std::move(made));
}

id repeater::element_in(int memory, id old_element) {
    ir::node made = translated(old_element);
    return into.element(memory, made.as<ir::indexing>(), std::move(made.operands), made.where);
}

change repeater::along(const route& taken, change if_true, change otherwise) {
    if (taken.indices.empty() || if_true.value == otherwise.value) return if_true;
    const ir::type_ref type = into.type_of(if_true.value != ir::none ? if_true.value : otherwise.value);
    const auto or_zero = [&](change x) { return x.value != ir::none ? into.convert(x.value, type) : into.zero(type); };
    const id other = or_zero(otherwise);
    id chosen = or_zero(if_true);
    for (const auto& [index, wanted] : taken.indices) {
        if (!tree[index].type->is_boolean())
            chosen = into.select(into.binary(op::equal, now(index), into.integer(wanted)), chosen, other);
        else
            chosen = wanted != 0 ? into.select(now(index), chosen, other) : into.select(now(index), other, chosen);
    }
    return {chosen, true};
}

void repeater::declare_shadows(int memory) {
    const ir::memory own = tree.memory_at(memory);
    cell next = paths.of(storage{.memory = memory});
    for (const leaf& each : leaves_in(own.element))
        if (const cell shadowed = next++; paths.is_active(shadowed))
            into.add({.kind = op::declare,
                      .memory = shadows[shadowed] = add_private_array(into, "d_" + own.name, each.type, own.extents)});
}

id add_atomic(ir::builder& into, ir::atomic_op what, id place, id value) {
    return into.add({.kind = op::atomic,
                     .detail = ir::detail_of(what),
                     .type = into.type_of(place),
                     .attribute = ir::attribute::order(std::memory_order_relaxed),
                     .operands = {place, value}});
}

std::vector<int> captured_arrays(const ir::tree& within, const ir::block& body) {
    std::set<int> declared, captured;
    within.walk(body, [&](id each) {
        if (within[each].kind == op::declare) declared.insert(within[each].memory);
        for_each_access(within, within[each], [&](storage reached, bool) {
            if (reached.memory != ir::none && is_own(within, reached) && !declared.contains(reached.memory))
                captured.insert(reached.memory);
        });
    });
    return {captured.begin(), captured.end()};
}

}  // namespace quoth::detail::derivative
