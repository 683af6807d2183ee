// A block's statements cut it into epochs, within which nothing is written. A value may move to a later epoch of its
// block as long as it passes no statement that writes what it reads.
#include "codegen/analysis/passes.hpp"

#include <algorithm>
#include <climits>
#include <unordered_map>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// Stands for all storage but variables, since any two arrays may be the same.
constexpr id any_memory = ir::none;

class pruner {
public:
    explicit pruner(ir::tree& kernel) : tree_(kernel), rank_(kernel, 0), needed_by_(kernel, INT_MAX) {}

    /// Returns the functions that `f` calls.
    std::vector<std::size_t> prune(ir::function& f) {
        callees_.clear();
        rank_all(f);
        order(f.body);
        return callees_;
    }

private:
    [[nodiscard]] bool is_root(id each) const {
        return tree_[each].kind == op::counter || (tree_[each].effect && tree_[each].kind != op::named);
    }

    // Numbers the live nodes, operands first, without recursing: an expression may be very long.
    void rank_all(const ir::function& f) {
        struct visit {
            id node;
            bool expanded;
        };
        std::vector<visit> pending;
        const auto push_block = [&](const ir::block& body) {
            if (body.result != ir::none) pending.push_back({body.result, false});
            for (std::size_t i = body.nodes.size(); i-- > 0;)
                if (is_root(body.nodes[i])) pending.push_back({body.nodes[i], false});
        };
        push_block(f.body);
        for (const ir::parameter& each : f.parameters) rank_[each.node] = ++ranked_;
        while (!pending.empty()) {
            const auto [each, expanded] = pending.back();
            pending.pop_back();
            if (rank_[each] != 0) continue;
            const ir::node& n = tree_[each];
            if (expanded) {
                rank_[each] = ++ranked_;
                if (n.kind == op::call) callees_.push_back(n.callee());
                continue;
            }
            pending.push_back({each, true});
            for (std::size_t i = n.blocks.size(); i-- > 0;) push_block(n.blocks[i]);
            for (std::size_t i = n.operands.size(); i-- > 0;) pending.push_back({n.operands[i], false});
        }
    }

    template <class Visit>
    void with_nested(id holder, const Visit& visit) const {
        visit(tree_[holder]);
        for (const ir::block& inner : tree_[holder].blocks) tree_.walk(inner, [&](id each) { visit(tree_[each]); });
    }

    [[nodiscard]] id storage(id place) const {
        const id root = tree_.root_of(place);
        return tree_[root].kind == op::variable ? root : any_memory;
    }

    /// Calls `visit(storage)` for what the node itself may read or, for a statement, write.
    template <class Visit>
    void for_storage(const ir::node& n, const Visit& visit) const {
        if (n.kind == op::member || n.kind == op::subscript) return;
        for (const id operand : n.operands)
            if (tree_[operand].place) visit(storage(operand));
        const bool calls_out = n.kind == op::call || (ir::is_call(n.kind) && n.effect);
        if (calls_out || ir::is_interaction(n.kind) || n.kind == op::advance) visit(any_memory);
    }

    void order(ir::block& body) {
        std::erase_if(body.nodes, [&](id each) { return rank_[each] == 0; });
        for (const id each : body.nodes)
            for (ir::block& inner : tree_[each].blocks) order(inner);
        for (const id each : body.nodes) needed_by_[each] = INT_MAX;

        // Epochs count down from 0, the last. A statement closes its own.
        std::unordered_map<id, int> next_write;
        int epoch = 0;
        const auto need = [&](id used, int by) {
            if (used != ir::none) needed_by_[used] = std::min(needed_by_[used], by);
        };
        need(body.result, epoch);
        for (std::size_t i = body.nodes.size(); i-- > 0;) {
            const id each = body.nodes[i];
            if (tree_[each].effect) {
                needed_by_[each] = --epoch;
                with_nested(each, [&](const ir::node& n) {
                    if (n.effect) for_storage(n, [&](id written) { next_write[written] = epoch; });
                });
            } else if (ir::is_leaf(tree_[each].kind)) {
                needed_by_[each] = INT_MIN;
            } else {
                with_nested(each, [&](const ir::node& n) {
                    for_storage(n, [&](id read) {
                        if (const auto found = next_write.find(read); found != next_write.end())
                            need(each, found->second);
                    });
                });
            }
            const int settled = needed_by_[each];
            with_nested(each, [&](const ir::node& n) {
                for (const id operand : n.operands) need(operand, settled);
                for (const ir::block& inner : n.blocks) need(inner.result, settled);
            });
        }
        sort(body.nodes);
    }

    // Nodes are nearly in order already, which suits a merge and drives a quicksort into its worst case.
    void sort(std::vector<id>& nodes) const {
        std::vector<std::tuple<int, bool, int, id>> keys;
        keys.reserve(nodes.size());
        for (const id each : nodes) keys.emplace_back(needed_by_[each], tree_[each].effect, rank_[each], each);
        if (std::ranges::is_sorted(keys)) return;
        std::ranges::stable_sort(keys);
        for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i] = std::get<3>(keys[i]);
    }

    ir::tree& tree_;
    ir::node_map<int> rank_;  ///< 0 for a dead node.
    ir::node_map<int> needed_by_;
    std::vector<std::size_t> callees_;
    int ranked_ = 0;
};

}  // namespace

void prune(ir::tree& kernel) {
    pruner pass(kernel);
    std::vector<bool> called(kernel.functions.size());
    const auto visit = [&](ir::function& f) {
        for (const std::size_t callee : pass.prune(f)) called[callee] = true;
    };
    visit(kernel.kernel);
    for (std::size_t f = called.size(); f-- > 0;) {
        if (called[f])
            visit(kernel.functions[f]);
        else
            kernel.functions[f] = {};
    }
}

}  // namespace quoth::detail::codegen
