#include "dsl/derivative/forward.hpp"

namespace quoth::detail::derivative {

void forward_pass::declare_captured(const ir::block& body) {
    for (const int each : captured_arrays(tree, body)) declare_shadows(each);
    std::set<id> known;
    tree.walk(body, [&](id each) {
        known.insert(each);
        for_each_access(tree, tree[each], [&](storage reached, bool) {
            if (reached.node != ir::none && known.insert(reached.node).second)
                declare_variable(reached.node, changes(leaf_count(tree[reached.node].type)));
        });
    });
}

changes forward_pass::tangents_of(id value) {
    changes all(leaf_count(tree[value].type));
    for (std::size_t i = 0; i < all.size(); ++i)
        if (const cell each = paths.of(value) + i; paths.is_active(each)) all[i] = tangents[each];
    return all;
}

void forward_pass::repeat(id node) {
    repeater::repeat(node);
    const ir::node& n = tree[node];
    if (n.kind == op::declare) declare_shadows(n.memory);
    if (n.kind == op::parameter || !paths.is_active_node(node)) return;
    if (n.kind == op::variable) return declare_variable(node, tangents_of(n.operands[0]));
    if (n.kind == op::store) return store(n.operands[0], tangents_of(n.operands[1]));
    const changes found = through(node);
    const std::vector<leaf> leaves = leaves_in(n.type);
    for (std::size_t i = 0; i < found.size(); ++i)
        tangents[paths.of(node) + i] = {
            found[i].value == ir::none ? ir::none : into.convert(found[i].value, leaves[i].type), found[i].may_be_void};
}

void forward_pass::declare_variable(id variable, const changes& first) {
    const std::vector<leaf> leaves = leaves_in(tree[variable].type);
    for (std::size_t i = 0; i < leaves.size(); ++i)
        if (const cell each = paths.of(storage{variable}) + i; paths.is_active(each))
            variables_[each] =
                into.add({.kind = op::variable,
                          .type = leaves[i].type,
                          .name = "change",
                          .operands = {first[i].value != ir::none ? first[i].value : into.zero(leaves[i].type)}});
}

id forward_pass::tangent_place(id root, std::size_t leaf) {
    const cell each = paths.of(storage_of(tree, root)) + leaf;
    if (!paths.is_active(each)) return ir::none;
    return tree[root].kind == op::element ? element_in(shadows.at(each), root) : variables_.at(each);
}

changes forward_pass::through(id node) {
    const ir::node& n = tree[node];
    changes all(leaf_count(n.type));
    for (const std::size_t k : sloped_operands(n))
        accumulate(into, all, times_slope(into, into[now(node)], now(node), k, tangents_of(n.operands[k]), n.type));
    for (const route& each : n.kind == op::load ? routes_to(tree, n.operands[0]) : routes_into(tree, n))
        for (std::size_t i = 0; i < each.count; ++i) {
            change given;
            if (n.kind != op::load) {
                if (const cell source = paths.of(each.source) + each.from + i; paths.is_active(source))
                    given = tangents[source];
            } else if (const id place = tangent_place(each.source, each.from + i); place != ir::none) {
                given = {into.load(place), true};
            }
            all[each.to + i] = along(each, given, all[each.to + i]);
        }
    return all;
}

void forward_pass::store(id place, const changes& given) {
    for (const route& each : routes_to(tree, place))
        for (std::size_t i = 0; i < each.count; ++i)
            if (const id target = tangent_place(each.source, each.from + i); target != ir::none) {
                const id value = along(each, given[i], {into.load(target)}).value;
                into.store(target, value != ir::none ? value : into.zero(into.type_of(target)));
            }
}

}  // namespace quoth::detail::derivative
