// Finds how far each value, and control itself, may differ between items. Levels only rise, so a loop is followed
// round until none does.
#include "codegen/analysis/passes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// Among whom a value is the same. It is a scale: the greater, the fewer.
enum class scope : std::uint8_t { group, subgroup, item };

struct level {
    scope same_in = scope::group;
    location cause{};  ///< For control: the statement that made it differ.

    /// Returns whether that raised it.
    bool raise(const level& to) {
        if (to.same_in <= same_in) return false;
        *this = to;
        return true;
    }
};

level highest(level a, const level& b) { return a.raise(b), a; }

/// What a call does, given the levels of control and of its arguments.
struct summary {
    scope result = scope::group;
    std::vector<scope> arguments;
};

/// A collective operation that only some of the items in `among` may reach.
struct divergence {
    scope among;
    location where, cause;
};

[[noreturn]] void refuse(const divergence& found) {
    const bool group = found.among == scope::group;
    fail(failure::trace,
         fmt::format("only some items of a {} may reach this {}, because of the divergent control flow{}",
                     group ? "group" : "subgroup", group ? "barrier or group operation" : "subgroup operation",
                     found.cause.line() != 0 ? " at " + describe(found.cause) : " around it"),
         found.where,
         "Move it out of the branch or loop, or write uniform(x) if the condition is the same for all items.");
}

/// What the analyses of a kernel and of its functions share.
struct findings {
    ir::node_map<scope> values;  ///< For a place, that of its address.
    std::map<std::pair<std::size_t, std::vector<scope>>, summary> calls{};
    std::optional<divergence> split_subgroup{};
};

class analysis {
public:
    analysis(const ir::tree& kernel, findings& shared) : tree_(kernel), shared_(shared), values_(shared.values) {}

    summary run(const ir::function& f, const std::vector<scope>& arguments, level control) {
        for (std::size_t i = 0; i < arguments.size(); ++i) stored_[key_of(f.parameters[i].node)] = arguments[i];
        visit(f.body, control);
        if (f.body.result != ir::none) result_ = std::max({result_, values_[f.body.result], returned_.same_in});
        summary made{result_, {}};
        for (const ir::parameter& each : f.parameters) made.arguments.push_back(stored_[key_of(each.node)]);
        return made;
    }

private:
    struct loop_state {
        level broken, skipped;
    };

    /// Tells apart variables, parameters and arrays.
    [[nodiscard]] int key_of(id root) const {
        return tree_[root].memory != ir::none ? -1 - tree_.storage_of(tree_[root].memory) : root;
    }

    [[nodiscard]] bool is_private(id holder) const {
        return tree_[holder].kind == op::array ? tree_.memory_at(tree_[holder].memory).space == ir::space::private_
                                               : tree_.space_of(holder) == ir::space::private_;
    }

    // Shared memory gives all items the same value at the same index, unless the kernel has a race.
    scope contents(id holder) {
        const id root = tree_.root_of(holder);
        return is_private(holder) ? std::max(values_[holder], stored_[key_of(root)]) : values_[holder];
    }

    void write(id holder, scope written) {
        scope& held = stored_[key_of(tree_.root_of(holder))];
        written = std::max(written, values_[holder]);
        if (!is_private(holder) || written <= held) return;
        held = written;
        ++rises_;
    }

    [[nodiscard]] level effective(level control) const {
        control.raise(returned_);
        return loop_ == nullptr ? control : highest(highest(control, loop_->broken), loop_->skipped);
    }

    void visit(const ir::block& body, const level& control) {
        for (const id each : body.nodes) values_[each] = visit(each, effective(control));
    }

    [[nodiscard]] scope of_operands(const ir::node& n) const {
        scope widest = scope::group;
        for (const id operand : n.operands) widest = std::max(widest, values_[operand]);
        return widest;
    }

    scope visit(id each, const level& control) {
        const ir::node& n = tree_[each];
        switch (n.kind) {
            case op::query: return of_query(n.as<ir::query>());
            case op::counter: return values_[each];
            case op::parameter:
            case op::reference: return n.place && is_private(each) ? scope::group : stored_[each];
            case op::element: return n.as<ir::indexing>() == ir::indexing::range ? scope::item : of_operands(n);
            case op::load: return contents(n.operands[0]);
            case op::vouch: return scope::group;
            case op::variable: return write(each, of_operands(n)), scope::group;
            case op::store: return write(n.operands[0], std::max(of_operands(n), control.same_in)), scope::group;
            case op::builtin: return visit_opaque(n, of_operands(n), control);
            case op::call: return visit_call(n, control);
            case op::choose: return visit_choice(n, control);
            case op::branch: return visit_branch(n, control), scope::group;
            case op::count_loop:
            case op::while_loop: return visit_loop(n, control), scope::group;
            case op::break_: return loop_->broken.raise({control.same_in, n.where}), scope::group;
            case op::continue_: return loop_->skipped.raise({control.same_in, n.where}), scope::group;
            case op::return_:
                result_ = std::max(result_, of_operands(n));
                rises_ += returned_.raise({control.same_in, n.where}) ? 1 : 0;
                return scope::group;
            case op::atomic: return scope::item;
            case op::barrier: return require(scope::group, n, control), scope::group;
            case op::subgroup: return require(scope::subgroup, n, control), of_subgroup_op(n);
            default: return of_operands(n);
        }
    }

    static scope of_query(ir::query what) {
        using enum ir::query;
        if (what == subgroup_id || what == subgroup_lanes) return scope::subgroup;
        const bool own =
            what == global_id || what == inside || what == local_id || what == item_in_group || what == lane_id;
        return own ? scope::item : scope::group;
    }

    [[nodiscard]] scope of_subgroup_op(const ir::node& n) const {
        switch (n.as<ir::subgroup_op>()) {
            case ir::subgroup_op::shuffle:
                return std::min(values_[n.operands[0]], std::max(scope::subgroup, values_[n.operands[1]]));
            case ir::subgroup_op::ballot: return scope::subgroup;
            default: return scope::item;
        }
    }

    scope visit_opaque(const ir::node& n, scope result, const level& control) {
        for (const id operand : n.operands)
            if (tree_[operand].place || tree_[operand].kind == op::array)
                write(operand, std::max(result, control.same_in));
        return result;
    }

    scope visit_call(const ir::node& n, const level& control) {
        const ir::function& callee = tree_.functions[n.callee()];
        if (!callee.imported.empty()) return visit_opaque(n, scope::item, control);
        const auto is_storage = [&](id operand) { return tree_[operand].place || tree_[operand].kind == op::array; };
        std::vector<scope> arguments;
        arguments.reserve(n.operands.size());
        for (const id operand : n.operands)
            arguments.push_back(is_storage(operand) ? contents(operand) : values_[operand]);
        auto key = std::pair(n.callee(), arguments);
        key.second.push_back(control.same_in);
        if (!shared_.calls.contains(key))
            shared_.calls.emplace(key, analysis(tree_, shared_).run(callee, arguments, control));
        const summary& known = shared_.calls.at(key);
        for (std::size_t i = 0; i < arguments.size(); ++i)
            if (is_storage(n.operands[i])) write(n.operands[i], known.arguments[i]);
        return known.result;
    }

    scope visit_choice(const ir::node& n, const level& control) {
        scope result = values_[n.operands[0]];
        const level inner = highest(control, {result, n.where});
        for (const ir::block& side : n.blocks) {
            visit(side, inner);
            result = std::max(result, values_[side.result]);
        }
        return result;
    }

    void visit_branch(const ir::node& n, level control) {
        for (const ir::block& part : n.blocks) {
            visit(part, control);
            if (part.result != ir::none) control.raise({values_[part.result], n.where});
        }
    }

    void visit_loop(const ir::node& n, level control) {
        loop_state own;
        loop_state* const outer = std::exchange(loop_, &own);
        control.raise({of_operands(n), n.where});
        control.raise(settled_[&n]);
        if (n.kind == op::count_loop)
            values_[tree_.counter_of(n)] = std::max(values_[n.operands[0]], values_[n.operands[2]]);
        for (int before = -1; before != rises_ + static_cast<int>(control.same_in);) {
            before = rises_ + static_cast<int>(control.same_in);
            for (const ir::block& part : n.blocks) {
                visit(part, control);
                if (part.result != ir::none) control.raise({values_[part.result], n.where});
            }
            own.skipped = {};
            control.raise(own.broken);
        }
        settled_[&n] = control;
        loop_ = outer;
    }

    // A group operation starts with subgroup operations, which the user did not write, so a barrier is reported first.
    void require(scope needed, const ir::node& n, const level& control) {
        if (control.same_in <= needed) return;
        if (needed == scope::group) refuse({needed, n.where, control.cause});
        if (!shared_.split_subgroup) shared_.split_subgroup = {needed, n.where, control.cause};
    }

    const ir::tree& tree_;
    findings& shared_;
    ir::node_map<scope>& values_;
    std::map<int, scope> stored_;
    /// Each loop's control when it was last left. Starting afresh would double the work with each level of nesting.
    std::map<const ir::node*, level> settled_;
    level returned_;
    scope result_ = scope::group;
    loop_state* loop_ = nullptr;
    int rises_ = 0;
};

}  // namespace

void check_convergence(const ir::tree& kernel) {
    bool collective = false;
    for (std::size_t i = 0; i < kernel.nodes.size(); ++i)
        collective = collective || ir::tree::is_collective(kernel.nodes[i]);
    if (!collective) return;
    findings found{ir::node_map<scope>(kernel, scope::group)};
    analysis(kernel, found).run(kernel.kernel, {}, {});
    if (found.split_subgroup) refuse(*found.split_subgroup);
}

}  // namespace quoth::detail::codegen
