// Finds how far each value, and control itself, may differ between items: one walk of a function notes what flows
// into what, and then the levels settle.
#include "codegen/analysis/level_graph.hpp"
#include "codegen/analysis/passes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;
using cell = level_graph::cell;

constexpr cell uniform = level_graph::uniform;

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
    ir::node_map<cell> values;  ///< For a place, that of its address.
    std::map<std::pair<std::size_t, std::vector<scope>>, summary> calls{};
    std::optional<divergence> split_subgroup{};
};

class analysis {
public:
    analysis(const ir::tree& kernel, findings& shared) : tree_(kernel), shared_(shared), values_(shared.values) {}

    summary run(const ir::function& f, const std::vector<scope>& arguments, const level& control) {
        for (std::size_t i = 0; i < arguments.size(); ++i)
            stored_[key_of(f.parameters[i].node)].now = levels_.add({arguments[i]});
        const exits left = visit(f.body, levels_.add(control));
        if (f.body.result != ir::none) result_ = join(result_, join(values_[f.body.result], left.returned));
        levels_.settle();
        for (const meeting& each : meetings_) require(each);
        summary made{levels_[result_].same_in, {}};
        for (const ir::parameter& each : f.parameters)
            made.arguments.push_back(levels_[stored_[key_of(each.node)].now].same_in);
        return made;
    }

private:
    /// The control of the jumps that leave a statement.
    struct exits {
        cell returned = uniform, left_round = uniform;
    };
    /// What is in a variable, a parameter or a private array.
    struct storage {
        cell now = uniform;
        int loop = 0;  ///< The outermost loop, all of whose rounds share `now`.
    };
    /// A collective operation.
    struct meeting {
        scope needed;
        location where;
        cell control;
    };

    cell join(cell a, cell b) { return levels_.join(a, b); }
    exits join(const exits& a, const exits& b) {
        return {join(a.returned, b.returned), join(a.left_round, b.left_round)};
    }
    cell constant(scope same_in) { return same_in == scope::group ? uniform : levels_.add({same_in}); }
    /// The same level, with `n` as its cause.
    cell blamed_on(const ir::node& n, cell source) {
        if (source == uniform) return uniform;
        const cell blamed = levels_.add({}, n.where);
        levels_.flow(source, blamed);
        return blamed;
    }

    /// Tells apart variables, parameters and arrays.
    [[nodiscard]] int key_of(id root) const {
        return tree_[root].memory != ir::none ? -1 - tree_.storage_of(tree_[root].memory) : root;
    }

    [[nodiscard]] bool is_storage(id operand) const { return tree_[operand].place || tree_[operand].kind == op::array; }
    [[nodiscard]] bool is_private(id holder) const {
        return tree_[holder].kind == op::array ? tree_.memory_at(tree_[holder].memory).space == ir::space::private_
                                               : tree_.space_of(holder) == ir::space::private_;
    }

    // In a loop, a store also comes before the loads above it.
    storage& storage_of(id holder) {
        storage& held = stored_[key_of(tree_.root_of(holder))];
        if (loop_ == uniform || held.loop == outermost_loops_) return held;
        const cell before = held.now;
        held = {levels_.add(), outermost_loops_};
        levels_.flow(before, held.now);
        return held;
    }

    // Shared memory gives all items the same value at the same index, unless the kernel has a race.
    cell contents(id holder) {
        return is_private(holder) ? join(values_[holder], storage_of(holder).now) : values_[holder];
    }

    void write(id holder, cell written) {
        if (!is_private(holder)) return;
        storage& held = storage_of(holder);
        written = join(written, values_[holder]);
        if (loop_ != uniform)
            levels_.flow(written, held.now);
        else
            held.now = join(held.now, written);
    }

    exits visit(const ir::block& body, cell control) {
        exits all;
        for (const id each : body.nodes) {
            const ir::node& n = tree_[each];
            if (n.blocks.empty() && !ir::is_jump(n.kind)) {
                values_[each] = value_of(each, control);
                continue;
            }
            const exits left = visit_control(each, control);
            control = join(control, join(left.returned, left.left_round));
            all = join(all, left);
        }
        return all;
    }

    cell of_operands(const ir::node& n) {
        cell widest = uniform;
        for (const id operand : n.operands) widest = join(widest, values_[operand]);
        return widest;
    }

    cell value_of(id each, cell control) {
        const ir::node& n = tree_[each];
        switch (n.kind) {
            case op::query: return constant(of_query(n.as<ir::query>()));
            case op::counter: return values_[each];
            case op::parameter:
            case op::reference: return n.place && is_private(each) ? uniform : stored_[each].now;
            case op::element:
                return n.as<ir::indexing>() == ir::indexing::range ? constant(scope::item) : of_operands(n);
            case op::load: return contents(n.operands[0]);
            case op::vouch: return uniform;
            case op::mark: return values_[n.operands[0]];
            case op::variable: return write(each, of_operands(n)), uniform;
            case op::store: return write(n.operands[0], join(of_operands(n), control)), uniform;
            case op::builtin: return of_opaque(n, of_operands(n), control);
            case op::call: return of_call(n, control);
            case op::atomic: return constant(scope::item);
            case op::barrier: return meetings_.push_back({scope::group, n.where, control}), uniform;
            case op::subgroup: return meetings_.push_back({scope::subgroup, n.where, control}), of_subgroup_op(n);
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

    cell of_subgroup_op(const ir::node& n) {
        if (n.as<ir::subgroup_op>() == ir::subgroup_op::ballot) return constant(scope::subgroup);
        if (n.as<ir::subgroup_op>() != ir::subgroup_op::shuffle) return constant(scope::item);
        const cell value = values_[n.operands[0]], lane = values_[n.operands[1]], result = levels_.add();
        levels_.watch({value, lane}, [=, this] {
            levels_.raise(result, {std::min(levels_[value].same_in, std::max(scope::subgroup, levels_[lane].same_in))});
        });
        return result;
    }

    cell of_opaque(const ir::node& n, cell result, cell control) {
        for (const id operand : n.operands)
            if (is_storage(operand)) write(operand, join(result, control));
        return result;
    }

    cell of_call(const ir::node& n, cell control) {
        if (!tree_.functions[n.callee()].imported.empty()) return of_opaque(n, constant(scope::item), control);
        std::vector<cell> inputs, outputs;
        for (const id operand : n.operands) {
            inputs.push_back(is_storage(operand) ? contents(operand) : values_[operand]);
            outputs.push_back(levels_.add());
        }
        for (std::size_t i = 0; i < outputs.size(); ++i)
            if (is_storage(n.operands[i])) write(n.operands[i], outputs[i]);
        inputs.push_back(control);
        const cell result = levels_.add();
        levels_.watch(inputs, [=, this, callee = n.callee()] {
            const summary& known = summary_of(callee, inputs);
            for (std::size_t i = 0; i < outputs.size(); ++i) levels_.raise(outputs[i], {known.arguments[i]});
            levels_.raise(result, {known.result});
        });
        return result;
    }

    /// `inputs` are the arguments, and then control.
    const summary& summary_of(std::size_t callee, const std::vector<cell>& inputs) {
        auto key = std::pair(callee, std::vector<scope>());
        for (const cell each : inputs) key.second.push_back(levels_[each].same_in);
        if (!shared_.calls.contains(key)) {
            const std::vector arguments(key.second.begin(), key.second.end() - 1);
            shared_.calls.emplace(
                key, analysis(tree_, shared_).run(tree_.functions[callee], arguments, levels_[inputs.back()]));
        }
        return shared_.calls.at(key);
    }

    exits visit_control(id each, cell control) {
        const ir::node& n = tree_[each];
        switch (n.kind) {
            case op::choose: return visit_choice(each, control);
            case op::branch: return visit_branch(n, control);
            case op::count_loop:
            case op::while_loop: return visit_loop(n, control);
            case op::return_: result_ = join(result_, of_operands(n)); return {.returned = blamed_on(n, control)};
            default: break;
        }
        const cell jumped = blamed_on(n, control);
        if (n.kind == op::break_) levels_.flow(jumped, loop_);
        return {.left_round = jumped};
    }

    exits visit_choice(id each, cell control) {
        const ir::node& n = tree_[each];
        values_[each] = values_[n.operands[0]];
        control = join(control, blamed_on(n, values_[each]));
        exits all;
        for (const ir::block& side : n.blocks) {
            all = join(all, visit(side, control));
            values_[each] = join(values_[each], values_[side.result]);
        }
        return all;
    }

    exits visit_branch(const ir::node& n, cell control) {
        exits all;
        for (const ir::block& part : n.blocks) {
            const exits left = visit(part, control);
            all = join(all, left);
            if (part.result == ir::none) continue;
            control = join(join(control, blamed_on(n, values_[part.result])), join(left.returned, left.left_round));
        }
        return all;
    }

    exits visit_loop(const ir::node& n, cell control) {
        if (loop_ == uniform) ++outermost_loops_;
        const cell outer = std::exchange(loop_, levels_.add());
        levels_.flow(join(control, blamed_on(n, of_operands(n))), loop_);
        if (n.kind == op::count_loop)
            values_[tree_.counter_of(n)] = join(values_[n.operands[0]], values_[n.operands[2]]);
        cell returned = uniform;
        for (const ir::block& part : n.blocks) {
            returned = join(returned, visit(part, loop_).returned);
            if (part.result != ir::none) levels_.flow(blamed_on(n, values_[part.result]), loop_);
        }
        levels_.flow(returned, loop_);
        loop_ = outer;
        return {.returned = returned};
    }

    // A group operation starts with subgroup operations, which the user did not write, so a barrier is reported first.
    void require(const meeting& of) {
        const level& control = levels_[of.control];
        if (control.same_in <= of.needed) return;
        if (of.needed == scope::group) refuse({of.needed, of.where, control.cause});
        if (!shared_.split_subgroup) shared_.split_subgroup = {of.needed, of.where, control.cause};
    }

    const ir::tree& tree_;
    findings& shared_;
    ir::node_map<cell>& values_;
    level_graph levels_;
    std::unordered_map<int, storage> stored_;
    std::vector<meeting> meetings_;
    cell result_ = uniform;
    cell loop_ = uniform;  ///< The control of the innermost loop's rounds, if there is one.
    int outermost_loops_ = 0;
};

}  // namespace

void check_convergence(const ir::tree& kernel) {
    bool collective = false;
    for (std::size_t i = 0; i < kernel.nodes.size(); ++i)
        collective = collective || ir::tree::is_collective(kernel.nodes[i]);
    if (!collective) return;
    findings found{ir::node_map<cell>(kernel, uniform)};
    analysis(kernel, found).run(kernel.kernel, {}, {});
    if (found.split_subgroup) refuse(*found.split_subgroup);
}

}  // namespace quoth::detail::codegen
