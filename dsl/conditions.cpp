// C++ has traced the operands of `&&`, `||` and `cond` by the time that they are called, so their nodes are moved
// under a guard afterwards.
#include "dsl/recorder.hpp"

#include <quoth/dsl/conditions.hpp>

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;

/// Sorts the nodes that the operands of one `cond` have traced, in whichever order the compiler chose, by operand.
/// Operands share no nodes, so nodes that are joined by use belong to the same one.
class operand_sorter {
public:
    enum owner : std::uint8_t { nobody, test, first, second };

    operand_sorter(const recorder& within, const std::vector<id>& traced)
        : tree_(within.built),
          companions_(within.companions),
          traced_(traced),
          parents_(traced.size()),
          owners_(traced.size(), nobody) {
        std::iota(parents_.begin(), parents_.end(), 0);
        for (std::size_t i = 0; i < traced.size(); ++i) {
            positions_.emplace(traced[i], i);
            join_uses(traced[i], i);
            for (const ir::block& inner : within[traced[i]].blocks)
                tree_.walk(inner, [&](id nested) {
                    positions_.emplace(nested, i);
                    join_uses(nested, i);
                });
        }
    }

    void claim(ref result, owner by) {
        for (const id root : {result.value, result.place, result.assigned})
            if (const auto found = positions_.find(root); found != positions_.end()) {
                owner& current = owners_[leader(found->second)];
                current = current == nobody || current == by ? by : test;
            }
    }

    std::vector<id> nodes_of(owner wanted) {
        std::vector<id> found;
        for (std::size_t i = 0; i < traced_.size(); ++i)
            if (owners_[leader(i)] == wanted) found.push_back(traced_[i]);
        return found;
    }

    /// Whether anything outside the operands could tell that `nodes` ran.
    [[nodiscard]] bool observable(const std::vector<id>& nodes) const {
        bool seen = false;
        tree_.walk({nodes}, [&](id each) { seen = seen || observable(tree_[each]); });
        return seen;
    }

private:
    [[nodiscard]] bool observable(const ir::node& n) const {
        if (n.kind == op::store) {
            const id root = tree_.root_of(n.operands[0]);
            return tree_[root].kind == op::element ? !declared_.contains(tree_[root].memory)
                                                   : !positions_.contains(root);
        }
        if (n.is(op::check, ir::check_origin::implied)) return false;
        return n.effect && n.blocks.empty() && n.kind != op::variable && n.kind != op::declare;
    }

    void join_uses(id user, std::size_t position) {
        const ir::node& n = tree_[user];
        const auto join = [&](std::size_t other) { parents_[leader(other)] = leader(position); };
        const auto join_node = [&](id used) {
            if (const auto found = positions_.find(used); found != positions_.end()) join(found->second);
        };
        for (const id used : n.operands) join_node(used);
        for (const ir::block& inner : n.blocks) join_node(inner.result);
        if (const auto found = companions_.find(user); found != companions_.end()) join_node(found->second);
        if (n.kind == op::declare) declared_.emplace(n.memory, position);
        if (n.memory == ir::none) return;
        if (const auto found = declared_.find(tree_.storage_of(n.memory)); found != declared_.end())
            join(found->second);
    }

    std::size_t leader(std::size_t i) {
        while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
        return i;
    }

    const ir::tree& tree_;
    const std::unordered_map<id, id>& companions_;
    const std::vector<id>& traced_;
    std::unordered_map<id, std::size_t> positions_;
    std::unordered_map<int, std::size_t> declared_;
    std::vector<std::size_t> parents_;
    std::vector<owner> owners_;
};

ir::block guarded(recorder& into, std::vector<id> traced, callback<ref()> finish) {
    return into.enclose([&] {
        into.current() = std::move(traced);
        return into.read(finish());
    });
}

ref choice(recorder& into, id test, location where, ir::block if_true, ir::block if_false) {
    const ir::type_ref type = into.type_of(if_true.result);
    return into.value(into.add_nesting({.kind = op::choose,
                                        .type = type,
                                        .where = where,
                                        .operands = {test},
                                        .blocks = {std::move(if_true), std::move(if_false)}}));
}

}  // namespace

ref record_short_circuit(const condition& left, bool stops_at, callback<ref()> right) {
    recorder& into = recorder::active(left.where);
    const id test = into.read(left.value);
    ir::block rest = guarded(into, into.take_from(left.after.position), right);
    ir::block stop = into.nest([&] { return into.boolean(stops_at); });
    return stops_at ? choice(into, test, left.where, std::move(stop), std::move(rest))
                    : choice(into, test, left.where, std::move(rest), std::move(stop));
}

ref record_choice(const condition& which, mark start, const alternative& if_true, const alternative& if_false) {
    recorder& into = recorder::active(which.where);
    const id test = into.read(which.value);
    std::vector<id> first, second;
    if (if_true.bare || if_false.bare) {
        // GCC traces arguments from the last, and Clang from the first.
        const std::vector<id> traced = into.take_from(std::min(start.position, which.after.position));
        operand_sorter sorter(into, traced);
        sorter.claim(which.value, operand_sorter::test);
        for (const ref each : if_true.traced) sorter.claim(each, operand_sorter::first);
        for (const ref each : if_false.traced) sorter.claim(each, operand_sorter::second);
        if (sorter.observable(sorter.nodes_of(operand_sorter::nobody)))
            into.refuse("an operand of cond has an effect, and it cannot be told which operand",
                        "Name the condition first, and write a side with an effect as a lambda: "
                        "cond(c, [&] { return f(); }, y).");
        for (const id each : sorter.nodes_of(operand_sorter::test)) into.current().push_back(each);
        first = sorter.nodes_of(operand_sorter::first);
        second = sorter.nodes_of(operand_sorter::second);
    }
    ir::block taken = guarded(into, std::move(first), if_true.finish);
    return choice(into, test, which.where, std::move(taken), guarded(into, std::move(second), if_false.finish));
}

}  // namespace quoth::detail
