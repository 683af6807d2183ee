#include "dsl/derivative/storage.hpp"

#include <algorithm>

namespace quoth::detail::derivative {
namespace {

/// Whether two nodes are surely the same place, or the same integer.
bool is_same(const ir::tree& within, id a, id b, int depth = 8) {
    const ir::node &x = within[a], &y = within[b];
    if (a == b) return true;
    const bool is_pure = x.kind == op::constant || x.kind == op::query || x.kind == op::array_query ||
                         x.kind == op::convert || ir::is_binary(x.kind) || x.kind == op::element ||
                         x.kind == op::member || x.kind == op::subscript;
    return depth > 0 && is_pure && x.kind == y.kind && x.detail == y.detail && x.type == y.type &&
           x.memory == y.memory && x.bits() == y.bits() &&
           std::ranges::equal(x.operands, y.operands, [&](id p, id q) { return is_same(within, p, q, depth - 1); });
}

class accumulation_finder {
public:
    accumulation_finder(const ir::tree& within, const ir::block& body) : tree_(within) {
        ++uses_[body.result];
        tree_.walk(body, [&](id each) {
            for (const id operand : tree_[each].operands) ++uses_[operand];
            for (const ir::block& inner : tree_[each].blocks) ++uses_[inner.result];
        });
        search(body);
    }

    std::map<id, id> found;

private:
    void search(const ir::block& body) {
        std::map<storage, std::set<id>> fresh_loads;
        for (const id each : body.nodes) {
            const ir::node& n = tree_[each];
            if (n.kind == op::load) fresh_loads[storage_of(tree_, n.operands[0])].insert(each);
            if (n.kind == op::store) match(each, fresh_loads[storage_of(tree_, n.operands[0])]);
            for (const ir::block& inner : n.blocks) search(inner);
            if (n.effect)
                for (const auto& [reached, is_written] : footprint(tree_, each).outside)
                    if (is_written) fresh_loads.erase(reached);
        }
    }

    void match(id store, const std::set<id>& fresh_loads) {
        const id place = tree_[store].operands[0], value = tree_[store].operands[1];
        const ir::node& sum = tree_[value];
        const std::size_t terms = sum.kind == op::add ? 2 : sum.kind == op::subtract ? 1 : 0;
        for (const id term : std::span(sum.operands).first(terms))
            if (fresh_loads.contains(term) && uses_[term] == 1 && uses_[value] == 1 &&
                is_same(tree_, tree_[term].operands[0], place))
                found.emplace(store, term);
    }

    const ir::tree& tree_;
    std::map<id, int> uses_;
};

}  // namespace

storage storage_of(const ir::tree& within, id holder) {
    const id root = within.root_of(holder);
    return within[root].memory != ir::none ? storage{.memory = within.storage_of(within[root].memory)} : storage{root};
}

ir::space space_of(const ir::tree& within, storage of) {
    return of.memory != ir::none ? within.memory_at(of.memory).space : within.space_of(of.node);
}

bool is_own(const ir::tree& within, storage of) {
    if (of.memory == ir::none) return within[of.node].kind == op::variable;
    return space_of(within, of) == ir::space::private_ && within.memory_at(of.memory).sizing == ir::sizing::fixed;
}

bool is_scratch(const ir::tree& within, storage of) {
    return of.memory != ir::none && within.memory_at(of.memory).sizing == ir::sizing::per_subgroup;
}

void for_each_access(const ir::tree& within, const ir::node& n, callback<void(storage, bool)> visit) {
    if (n.kind == op::member || n.kind == op::subscript) return;
    if (n.kind == op::sample) visit({.memory = n.memory}, false);
    for (const id each : n.operands) {
        const ir::node& operand = within[each];
        if (operand.place)
            visit(storage_of(within, each), n.kind != op::load && !n.is(op::atomic, ir::atomic_op::load));
        if (operand.kind == op::array) visit(storage_of(within, each), !within.memory_at(operand.memory).read_only);
    }
}

footprint::footprint(const ir::tree& within, id holder) {
    std::set<storage> declared;
    within.walk({{holder}}, [&](id each) {
        const ir::node& n = within[each];
        nodes.insert(each);
        if (n.kind == op::variable || n.kind == op::declare) declared.insert(storage_of(within, each));
        for_each_access(within, n, [&](storage reached, bool writes) {
            if (!declared.contains(reached)) outside[reached] |= writes;
        });
    });
}

std::map<id, id> accumulations_in(const ir::tree& within, const ir::block& body) {
    return accumulation_finder(within, body).found;
}

std::map<id, id> repeated_loads_in(const ir::tree& within, const ir::block& body) {
    // Only so many are compared with each load, which keeps a long kernel's cost in proportion.
    constexpr std::size_t most_remembered = 64;
    std::set<storage> written;
    std::vector<const ir::block*> blocks{&body};
    within.walk(body, [&](id each) {
        for_each_access(within, within[each], [&](storage reached, bool writes) {
            if (writes) written.insert(reached);
        });
        for (const ir::block& inner : within[each].blocks) blocks.push_back(&inner);
    });
    std::map<id, id> found;
    for (const ir::block* block : blocks) {
        std::vector<id> firsts;
        for (const id each : block->nodes) {
            const ir::node& n = within[each];
            if (n.kind != op::load || !n.type->is_floating()) continue;
            const storage from = storage_of(within, n.operands[0]);
            if (from.memory == ir::none || space_of(within, from) != ir::space::global || written.contains(from))
                continue;
            const auto first = std::ranges::find_if(
                firsts, [&](id other) { return is_same(within, within[other].operands[0], n.operands[0]); });
            if (first != firsts.end())
                found.emplace(each, *first);
            else if (firsts.size() < most_remembered)
                firsts.push_back(each);
        }
    }
    return found;
}

std::set<id> late_reads_in(const ir::tree& within, const ir::block& body, callback<int(storage)> key) {
    std::set<int> written;
    std::set<id> late;
    const auto is_shared = [&](storage each) { return !is_own(within, each) && !is_scratch(within, each); };
    within.walk(body, [&](id each) {
        const ir::node& n = within[each];
        if (ir::is_loop(n.kind))
            for (const auto& [reached, is_written] : footprint(within, each).outside)
                if (is_written && is_shared(reached)) written.insert(key(reached));
        for_each_access(within, n, [&](storage reached, bool writes) {
            if (!is_shared(reached)) return;
            if (n.kind != op::store && written.contains(key(reached))) late.insert(each);
            if (writes) written.insert(key(reached));
        });
    });
    return late;
}

}  // namespace quoth::detail::derivative
