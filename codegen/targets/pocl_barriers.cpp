#include "codegen/analysis/loop_steps.hpp"
#include "codegen/analysis/passes.hpp"
#include "codegen/analysis/waits.hpp"
#include "codegen/targets/pocl.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

class barrier_lifting : public ir::rewriter {
public:
    barrier_lifting(const ir::tree& kernel, const wait_map& waits) : rewriter(kernel), waits_(waits) {}

    ir::tree run() && {
        for (std::size_t i = 0; i < from.functions.size(); ++i) {
            const ir::function& f = from.functions[i];
            out.built.functions.push_back(waits_.function_waits(i) ? lift_function(f)
                                                                   : with_body(f, rewrite_block(f.body)));
        }
        out.built.kernel = with_body(from.kernel, out.nest([&] { return lift_body(from.kernel, out.boolean(true)); }));
        return std::move(out.built);
    }

private:
    /// Stands for a function's body, a loop, a round of one or an arm: code in it runs while `variable` holds.
    struct flag {
        enum class of { body, loop, round, arm };
        of what;
        id variable;   ///< `none` if nothing clears it.
        bool certain;  ///< That it holds here.
    };

    /// A function that waits is called whatever the flags are, and is told whether to do anything else.
    ir::function lift_function(const ir::function& f) {
        id active = ir::none;
        ir::function made = with_body(f, out.nest([&] {
            active = out.add({.kind = op::parameter, .type = ir::boolean_type()});
            return lift_body(f, active);
        }));
        made.parameters.push_back({"active", active});
        return made;
    }

    id lift_body(const ir::function& f, id active) {
        const std::span<const id> nodes = f.body.nodes;
        std::size_t tail = nodes.size();
        while (tail > 0 && !waits_.effects_of(nodes[tail - 1]).waits) --tail;
        const bool returns = std::ranges::any_of(nodes.first(tail), [&](id n) { return waits_.effects_of(n).returns; });
        result_ = returns && f.result != nullptr ? out.variable(out.zero(f.result)) : ir::none;
        open_flag(flag::of::body, active, returns || !out.known(active), "running");
        lift(nodes.first(tail));
        guard(nodes.subspan(tail));
        if (result_ != ir::none) when_active([&] { out.store(result_, mapped(f.body.result)); });
        flags_.pop_back();
        return result_ != ir::none ? out.load(result_) : mapped(f.body.result);
    }

    id new_flag(id holds, const char* name) {
        return out.add({.kind = op::variable, .type = ir::boolean_type(), .name = name, .operands = {holds}});
    }
    void open_flag(flag::of what, id holds, bool needs_variable, const char* name) {
        flags_.push_back({what, needs_variable ? new_flag(holds, name) : ir::none, out.known(holds) == 1});
    }
    id active() { return flags_.back().certain ? out.boolean(true) : out.load(flags_.back().variable); }
    id active_and(id test) { return flags_.back().certain ? test : out.both(active(), test); }

    template <class Fill>
    void when_active(const Fill& fill) {
        flags_.back().certain ? fill() : out.when(active(), fill);
    }

    /// Clears the flags from the innermost to that of `target`.
    void jump_out_of(flag::of target) {
        for (auto each = flags_.rbegin();; ++each) {
            if (each->variable != ir::none) out.store(each->variable, out.boolean(false));
            each->certain = false;
            if (each->what == target) return;
        }
    }

    id lift(const ir::block& body) { return lift(body.nodes), mapped(body.result); }

    void lift(std::span<const id> nodes) {
        std::size_t plain = 0;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const control_effects& effects = waits_.effects_of(nodes[i]);
            if (!effects.waits && !effects.jumps()) continue;
            guard(nodes.subspan(plain, i - plain));
            remap(nodes[i], lift(nodes[i]));
            plain = i + 1;
        }
        guard(nodes.subspan(plain));
    }

    id lift(id old) {
        const ir::node& n = from[old];
        switch (n.kind) {
            case op::barrier: return copy(old);
            case op::call: {
                ir::node call = translated(old);
                call.operands.push_back(active());
                return out.add(std::move(call));
            }
            case op::branch: return can_stay(old) ? keep_branch(n) : lift_branch(n), ir::none;
            case op::choose: return lift_choice(n);
            case op::count_loop: return lift_count_loop(old), ir::none;
            case op::while_loop: return lift_while_loop(old), ir::none;
            default: return lift_jump(n), ir::none;
        }
    }

    void lift_jump(const ir::node& jump) {
        when_active([&] {
            if (!jump.operands.empty()) out.store(result_, mapped(jump.operands[0]));
            jump_out_of(jump.kind == op::return_  ? flag::of::body
                        : jump.kind == op::break_ ? flag::of::loop
                                                  : flag::of::round);
        });
    }

    /// Runs `fill` under a flag of its own if `test` holds, and then leaves the present flag only if it did not.
    template <class Fill>
    void lift_arm(id test, bool is_last, const Fill& fill) {
        const id taken = active_and(test);
        if (!is_last) {
            out.store(flags_.back().variable, active_and(out.unary(op::logical_not, test)));
            flags_.back().certain = false;
        }
        open_flag(flag::of::arm, taken, true, "taken");
        fill();
        flags_.pop_back();
    }

    /// Whether a branch has only jumps to lift, and those in its arms.
    [[nodiscard]] bool can_stay(id branch) const {
        const auto test_jumps = [&](const ir::block& part) {
            return part.result != ir::none && waits_.effects_of(part).jumps();
        };
        return !waits_.effects_of(branch).waits && std::ranges::none_of(from[branch].blocks, test_jumps);
    }

    void keep_branch(const ir::node& n) {
        when_active([&] {
            ir::node made{.kind = op::branch};
            for (const ir::block& part : n.blocks) {
                flags_.back().certain = true;
                made.blocks.push_back(out.nest([&] { return lift(part); }));
            }
            out.add(std::move(made));
        });
        flags_.back().certain = false;
    }

    void lift_branch(const ir::node& n) {
        const std::vector<ir::block>& parts = n.blocks;
        if (parts.size() == 2) return lift_arm(lift(parts[0]), true, [&] { lift(parts[1]); });
        open_flag(flag::of::arm, active(), true, "otherwise");
        for (std::size_t arm = 0; arm + 1 < parts.size(); arm += 2)
            lift_arm(lift(parts[arm]), arm + 2 == parts.size(), [&] { lift(parts[arm + 1]); });
        if (parts.size() % 2 == 1) lift(parts.back());
        flags_.pop_back();
    }

    id lift_choice(const ir::node& n) {
        const id chosen = out.variable(out.zero(n.type));
        const auto side = [&](const ir::block& body) {
            const id value = lift(body);
            when_active([&] { out.store(chosen, value); });
        };
        open_flag(flag::of::arm, active(), true, "otherwise");
        lift_arm(mapped(n.operands[0]), false, [&] { side(n.blocks[0]); });
        side(n.blocks[1]);
        flags_.pop_back();
        return out.load(chosen);
    }

    void lift_round(const ir::block& body) {
        const bool continues = waits_.effects_of(body).continues;
        if (continues) open_flag(flag::of::round, active(), true, "in_round");
        lift(body);
        if (continues) flags_.pop_back();
    }

    /// Ends what comes before a loop that waits, and each of its rounds. Without a barrier there, the optimiser merges
    /// the loop's test with those of guards, which gives it further entries and exits.
    void seal(id loop) {
        const std::vector<id>& so_far = out.current();
        const auto last = std::find_if(so_far.rbegin(), so_far.rend(), [&](id each) { return out[each].effect; });
        const bool is_sealed = last != so_far.rend() && out[*last].kind == op::barrier;
        if (waits_.effects_of(loop).waits && !is_sealed) out.statement(op::barrier);
    }

    /// Stands for `loop`: repeats what `round` adds, until its flag is clear at the end of a round.
    template <class Fill>
    void repeat(id loop, id enters, const Fill& round) {
        flags_.push_back({flag::of::loop, new_flag(enters, "looping"), false});
        seal(loop);
        ir::block whole = out.nest([&] {
            round();
            seal(loop);
            return active();
        });
        flags_.pop_back();
        out.add({.kind = op::while_loop, .blocks = {std::move(whole), ir::block{}}});
    }
    void go_on_if(id test) { out.store(flags_.back().variable, active_and(test)); }

    void lift_while_loop(id old) {
        const ir::node& n = from[old];
        repeat(old, active(), [&] {
            go_on_if(lift(n.blocks[0]));
            lift_round(n.blocks[1]);
        });
    }

    void lift_count_loop(id old) {
        ir::node loop = translated(old);
        const ir::block& body = from[old].blocks[0];
        const control_effects effects = waits_.effects_of(body);
        const id enters = active_and(is_in_bounds(loop, loop.operands[0]));
        if (out.known(enters) == 1 && !effects.breaks && !effects.returns) {
            seal(old);
            loop.blocks.push_back(out.nest([&] { lift_round(body), seal(old); }));
            out.add(std::move(loop));
            return;
        }
        const id counter = out.variable(loop.operands[0]);
        counters_.emplace(from.counter_of(from[old]), counter);
        repeat(old, enters, [&] {
            lift_round(body);
            when_active([&] { out.store(counter, stepped(loop, out.load(counter))); });
            go_on_if(is_in_bounds(loop, out.load(counter)));
        });
    }

    id is_in_bounds(const ir::node& loop, id k) {
        const id step = loop.operands[2];
        const auto is = [&](op order, id a, id b) { return out.binary(order, a, b); };
        const id below = is(op::less, k, loop.operands[1]), above = is(op::greater, k, loop.operands[1]);
        switch (step_of(out.built, loop).goes) {
            case loop_step::direction::nowhere: return out.boolean(false);
            case loop_step::direction::up: return below;
            case loop_step::direction::down: return above;
            case loop_step::direction::by_sign: break;
        }
        return out.select(is(op::greater, step, out.integer(0)), below,
                          out.both(is(op::less, step, out.integer(0)), above));
    }

    id stepped(const ir::node& loop, id k) {
        const ir::type_ref type = out.type_of(k);
        const id step = out.convert(loop.operands[2], type);
        if (!step_of(out.built, loop).may_overflow) return out.binary(op::add, k, step);
        const id raised = out.call(ir::builtin::add_sat, type, {k, step});
        if (type->is_signed) return raised;
        const id lowered = out.call(ir::builtin::sub_sat, type, {k, out.unary(op::negate, step)});
        return out.select(out.binary(op::greater, loop.operands[2], out.integer(0)), raised, lowered);
    }

    id rewrite(id old) override {
        const auto counter = counters_.find(old);
        return counter != counters_.end() ? out.load(counter->second) : copy(old);
    }
    void rewrite_each(std::span<const id> nodes) {
        for (const id each : nodes) remap(each, rewrite(each));
    }

    /// Whether it may run where its guard fails: it is cheap, reads no memory and cannot trap.
    [[nodiscard]] bool needs_no_guard(id each) const {
        const ir::node& n = from[each];
        const bool asks_driver =
            n.kind == op::intrinsic && !n.effect && n.operands.size() == 1 && from[n.operands[0]].kind == op::constant;
        return ir::is_leaf(n.kind) || asks_driver || n.kind == op::reference || n.kind == op::named ||
               n.kind == op::convert;
    }

    /// Adds nodes that neither wait nor jump, under the present flag. What later code uses of them is passed on in
    /// variables.
    void guard(std::span<const id> nodes) {
        if (flags_.back().certain) return rewrite_each(nodes);
        for (; !nodes.empty() && needs_no_guard(nodes.front()); nodes = nodes.subspan(1)) rewrite_each(nodes.first(1));
        if (nodes.empty()) return;

        const std::unordered_set<id> kept = used_later(nodes);
        std::unordered_map<id, id> carriers;
        for (const id each : nodes) {
            const ir::node& n = from[each];
            if (n.kind == op::declare || n.kind == op::reference || ir::is_leaf(n.kind))
                rewrite_each({&each, 1});
            else if (kept.contains(each) && (!n.place || n.kind == op::variable))
                carriers.emplace(each, out.variable(out.zero(n.type)));
        }
        out.when(active(), [&] {
            for (const id each : nodes) add_guarded(each, carriers);
        });
        for (const id each : nodes) {
            const ir::node& n = from[each];
            if (!kept.contains(each) || n.kind == op::variable || n.kind == op::reference) continue;
            if (n.place)
                rewrite_each({&each, 1});
            else if (carriers.contains(each))
                remap(each, out.load(carriers.at(each)));
        }
    }

    void add_guarded(id each, const std::unordered_map<id, id>& carriers) {
        const ir::node& n = from[each];
        if (n.kind == op::declare || n.kind == op::reference || ir::is_leaf(n.kind)) return;
        const auto carrier = carriers.find(each);
        if (carrier == carriers.end()) return remap(each, rewrite(each));
        const id value = n.kind == op::variable ? mapped(n.operands[0]) : rewrite(each);
        out.store(carrier->second, value);
        remap(each, n.kind == op::variable ? carrier->second : value);
    }

    /// A place is spelled out again after the guard, so its operands are needed too.
    [[nodiscard]] std::unordered_set<id> used_later(std::span<const id> nodes) const {
        std::unordered_set<id> used;
        for (auto each = nodes.rbegin(); each != nodes.rend(); ++each) {
            const ir::node& n = from[*each];
            if (waits_.is_used_after(*each, nodes.back())) used.insert(*each);
            if (n.place && n.kind != op::variable && used.contains(*each))
                used.insert(n.operands.begin(), n.operands.end());
        }
        return used;
    }

    const wait_map& waits_;
    std::vector<flag> flags_;
    std::unordered_map<id, id> counters_;  ///< The variables that stand for those of lifted loops.
    id result_ = ir::none;                 ///< Holds what a function will return, if it has returned early.
};

}  // namespace

void lift_barriers(lowered_kernel& kernel, const compiler_quirks& quirks) {
    if (!quirks.miscompiles_conditional_barriers) return;
    const wait_map waits(kernel.tree);
    if (!waits.effects_of(kernel.tree.kernel.body).waits) return;
    kernel.tree = barrier_lifting(kernel.tree, waits).run();
    prune(kernel.tree);
}

}  // namespace quoth::detail::codegen
