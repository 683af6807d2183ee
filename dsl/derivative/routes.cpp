#include "dsl/derivative/routes.hpp"

namespace quoth::detail::derivative {

std::vector<route> routes_into(const ir::tree& within, const ir::node& n) {
    const std::size_t count = leaf_count(n.type);
    std::vector<route> all;
    if (count == 0 || n.operands.empty()) return all;
    const id first = n.operands[0];
    const ir::type_ref given = within[first].type;
    switch (n.kind) {
        case op::vouch: return {{first, 0, 0, count}};
        case op::member: return {{first, first_leaf(given, n.part()), 0, count}};
        case op::choose:
            return {{n.blocks[0].result, 0, 0, count, {{first, 1}}}, {n.blocks[1].result, 0, 0, count, {{first, 0}}}};
        case op::convert:
            for (std::size_t to = 0, each = leaf_count(given); each != 0 && to < count; to += each)
                all.push_back({first, 0, to, each});
            break;
        case op::swizzle:
            for (const std::size_t lane : n.lanes()) all.push_back({first, lane, all.size(), 1});
            break;
        case op::subscript:
            for (std::size_t i = 0; i < given->count; ++i)
                all.push_back({first, i * count, 0, count, {{n.operands[1], i}}});
            break;
        case op::compose:
            for (std::size_t i = 0; i < n.operands.size(); ++i)
                all.push_back({n.operands[i], 0, first_leaf(n.type, n.type->is_overlay() ? n.part() : i),
                               leaf_count(within[n.operands[i]].type)});
            break;
        default: break;
    }
    return all;
}

std::vector<route> routes_to(const ir::tree& within, id place) {
    const ir::node& n = within[place];
    if (n.kind != op::member && n.kind != op::subscript) return {{place, 0, 0, leaf_count(n.type)}};
    std::vector<route> all;
    for (const route& outer : routes_to(within, n.operands[0]))
        for (route inner : routes_into(within, n)) {
            inner.source = outer.source;
            inner.from += outer.from;
            inner.indices.insert(inner.indices.end(), outer.indices.begin(), outer.indices.end());
            all.push_back(std::move(inner));
        }
    return all;
}

}  // namespace quoth::detail::derivative
