#include "dsl/derivative/dead_code.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace quoth::detail::derivative {
namespace {

/// Walks backwards, with the storages whose present value may still be read.
class liveness {
public:
    using live_set = std::set<storage>;

    /// Only `followed`, and what `body` declares, can be dead.
    liveness(const ir::tree& within, const ir::block& body, live_set followed)
        : tree_(within), followed_(std::move(followed)) {
        tree_.walk(body, [&](id each) {
            if (tree_[each].kind == op::variable || tree_[each].kind == op::declare)
                followed_.insert(storage_of(tree_, each));
        });
    }

    std::unordered_set<id> needed;

    /// Returns whether it has a statement that counts.
    bool visit(const ir::block& body, live_set& live) {
        bool acts = false;
        for (auto each = body.nodes.rbegin(); each != body.nodes.rend(); ++each) {
            const ir::node& n = tree_[*each];
            if (n.blocks.empty()      ? visit_simple(n, live)
                : ir::is_loop(n.kind) ? visit_loop(*each, live)
                                      : visit_sides(*each, live)) {
                needed.insert(*each);
                acts = true;
            }
            if (n.kind == op::declare && reached_.contains(storage_of(tree_, *each))) needed.insert(*each);
            if (needed.contains(*each)) use_operands(n, live);
            if (n.kind == op::variable || n.kind == op::declare) live.erase(storage_of(tree_, *each));
        }
        return acts;
    }

private:
    void use_operands(const ir::node& n, live_set& live) {
        needed.insert(n.operands.begin(), n.operands.end());
        for_each_access(tree_, n, [&](storage each, bool) {
            reached_.insert(each);
            if (n.kind != op::store && followed_.contains(each)) live.insert(each);
        });
    }

    bool visit_simple(const ir::node& n, live_set& live) const {
        if (n.kind != op::store && n.kind != op::builtin)
            return n.effect && n.kind != op::variable && n.kind != op::declare;
        bool counts = false;
        for_each_access(
            tree_, n, [&](storage each, bool) { counts = counts || !followed_.contains(each) || live.contains(each); });
        if (n.kind == op::store && tree_[n.operands[0]].kind == op::variable) live.erase({n.operands[0]});
        return counts;
    }

    bool visit_sides(id holder, live_set& live) {
        const std::vector<ir::block>& sides = tree_[holder].blocks;
        const auto visit_all = [&] {
            const bool is_branch = tree_[holder].kind == op::branch;
            live_set before = is_branch && sides.size() == 2 ? live : live_set{};
            bool acts = false;
            for (const ir::block& side : std::span(sides).subspan(is_branch ? 1 : 0)) {
                live_set own = live;
                if (needed.contains(holder)) needed.insert(side.result);
                acts = visit(side, own) || acts;
                before.merge(own);
            }
            return std::pair(acts, before);
        };
        auto [acts, before] = visit_all();
        if (acts && needed.insert(holder).second && tree_[holder].kind == op::choose) before = visit_all().second;
        if (acts) needed.insert(sides[0].result);
        live = std::move(before);
        return acts;
    }

    bool visit_loop(id holder, live_set& live) {
        const ir::node& loop = tree_[holder];
        bool acts = false;
        for (std::size_t known = SIZE_MAX; std::exchange(known, live.size()) != live.size();) {
            if (loop.kind == op::while_loop && acts) {
                needed.insert(loop.blocks[0].result);
                visit(loop.blocks[0], live);
            }
            live_set own = live;
            if (visit(loop.blocks.back(), own) && !std::exchange(acts, true)) known = SIZE_MAX;
            live.merge(own);
        }
        if (acts && loop.kind == op::count_loop) needed.insert(tree_.counter_of(loop));
        return acts;
    }

    const ir::tree& tree_;
    live_set followed_, reached_;
};

void keep_only(ir::tree& within, ir::block& body, const std::unordered_set<id>& needed) {
    std::erase_if(body.nodes, [&](id each) { return !needed.contains(each); });
    for (const id each : body.nodes) {
        ir::node& n = within[each];
        for (ir::block& inner : n.blocks) keep_only(within, inner, needed);
        if (n.kind == op::branch && n.blocks.size() == 3 && n.blocks[2].nodes.empty()) n.blocks.pop_back();
    }
}

}  // namespace

void drop_dead_code(ir::tree& within, ir::block& body, const ids& results) {
    liveness found(within, body, {});
    found.needed.insert(results.begin(), results.end());
    liveness::live_set live;
    found.visit(body, live);
    keep_only(within, body, found.needed);
}

bool needs_any(const ir::tree& within, const ir::block& body, const std::set<storage>& state) {
    liveness::live_set live;
    liveness(within, body, state).visit(body, live);
    return !live.empty();
}

}  // namespace quoth::detail::derivative
