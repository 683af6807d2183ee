#include "dsl/derivative/plain_form.hpp"

#include "dsl/derivative/spelled_out.hpp"

#include <algorithm>

namespace quoth::detail::derivative {
namespace {

/// A side of a choice with up to this many operations is computed whether it is chosen or not.
constexpr std::size_t longest_cheap_side = 8;

ir::type_ref unsigned_like(ir::type_ref type) { return ir::integer_type(type->size, false); }

/// Whether `body` has a jump of this kind that leaves it.
bool has_jump(const ir::tree& within, const ir::block& body, op kind) {
    return std::ranges::any_of(body.nodes, [&](id each) {
        const ir::node& n = within[each];
        if (ir::is_loop(n.kind) && kind != op::return_) return false;
        return n.kind == kind ||
               std::ranges::any_of(n.blocks, [&](const ir::block& inner) { return has_jump(within, inner, kind); });
    });
}

/// Copies one function, or one call of it.
class flattener {
public:
    flattener(recorder& into, renaming& names) : into_(into), tree_(into.built), names_(names) {}

    id function(const ir::block& body, ir::type_ref result) {
        if (has_jump(tree_, body, op::return_)) {
            returned_ = flag("returned");
            if (result != nullptr) result_ = into_.variable(into_.zero(result));
        }
        run(body, [&] {
            if (result_ != ir::none) into_.store(result_, names_.node(body.result));
        });
        return result_ != ir::none ? into_.load(result_) : names_.node(body.result);
    }

private:
    /// Variables that jumps set. A loop that needs none has `none`.
    struct loop_flags {
        id stops = ir::none, skips = ir::none;
    };

    id flag(const char* name) {
        return into_.add(
            {.kind = op::variable, .type = ir::boolean_type(), .name = name, .operands = {into_.boolean(false)}});
    }
    id is_clear(id flag) { return into_.unary(op::logical_not, into_.load(flag)); }
    void set(id flag) {
        if (flag != ir::none) into_.store(flag, into_.boolean(true));
    }

    void when(id test, callback<void()> then, callback<void()> otherwise) {
        if (const auto known = into_.known(test)) return *known != 0 ? then() : otherwise();
        if (into_.depth() > max_nesting) into_.check_nesting(ir::none, {});
        into_.when(test, then, otherwise);
    }

    /// `finish` comes where the end of the block is reached.
    void run(const ir::block& body, callback<void()> finish, std::size_t first = 0) {
        for (std::size_t i = first; i < body.nodes.size(); ++i) {
            const ir::node& n = tree_[body.nodes[i]];
            if (ir::is_jump(n.kind)) return jump(n);
            if (!names_.nodes.contains(body.nodes[i]) ||
                (n.kind != op::parameter && n.kind != op::reference && n.kind != op::counter))
                names_.nodes[body.nodes[i]] = copy(n);
            if (!jumps_out(tree_, n)) continue;
            return when(
                is_clear(loops_.empty() ? returned_ : loops_.back().skips), [&] { run(body, finish, i + 1); }, [] {});
        }
        finish();
    }
    void run(const ir::block& body) {
        run(body, [] {});
    }

    void jump(const ir::node& n) {
        if (!n.operands.empty()) into_.store(result_, names_.node(n.operands[0]));
        if (n.kind == op::return_) set(returned_);
        for (const loop_flags& each : std::span(loops_).last(n.kind == op::return_ ? loops_.size() : 1)) {
            set(each.skips);
            if (n.kind != op::continue_ && each.stops != each.skips) set(each.stops);
        }
    }

    id copy(const ir::node& n) {
        ir::node made{n.kind, n.detail, n.place, n.effect, n.memory, n.type, n.attribute, n.name, n.where, n.operands};
        for (id& each : made.operands) each = names_.node(each);
        switch (n.kind) {
            case op::named: return made.operands[0];
            case op::branch: return arms(n, 0), ir::none;
            case op::choose: return choice(n, made.operands[0]);
            case op::count_loop: return counted_loop(n, made.operands), ir::none;
            case op::while_loop: return tested_loop(n), ir::none;
            case op::builtin: return spell_out(into_, std::move(made));
            case op::call: return is_opaque(n.callee()) ? into_.add(std::move(made)) : inline_call(made);
            case op::declare: {
                const ir::memory declared = tree_.memory_at(n.memory);
                names_.memories[n.memory] = add_private_array(into_, declared.name, declared.element, declared.extents);
                break;
            }
            default: break;
        }
        if (n.memory != ir::none) made.memory = names_.memory(into_, n.memory);
        return into_.add(std::move(made));
    }

    void arms(const ir::node& branch, std::size_t first) {
        if (first == branch.blocks.size()) return;
        if (first + 1 == branch.blocks.size()) return run(branch.blocks[first]);
        run(branch.blocks[first], [&] {
            when(
                names_.node(branch.blocks[first].result), [&] { run(branch.blocks[first + 1]); },
                [&] { arms(branch, first + 2); });
        });
    }

    [[nodiscard]] bool is_cheap(const ir::block& side) const {
        std::size_t operations = 0;
        const auto is_harmless = [&](id each) {
            const ir::node& n = tree_[each];
            operations += ir::is_leaf(n.kind) ? 0 : 1;
            const bool computes = ir::is_arithmetic(n.kind) || n.kind == op::builtin || n.kind == op::negate;
            return ir::is_leaf(n.kind) || n.kind == op::member || n.kind == op::compose || n.kind == op::convert ||
                   (computes && !n.effect && n.type->lane()->is_floating()) ||
                   (n.kind == op::load && tree_[n.operands[0]].kind == op::variable);
        };
        return std::ranges::all_of(side.nodes, is_harmless) && operations <= longest_cheap_side;
    }

    id choice(const ir::node& n, id test) {
        const auto value_of = [&](std::size_t side) { return run(n.blocks[side]), names_.node(n.blocks[side].result); };
        if (const auto known = into_.known(test); known && !jumps_out(tree_, n)) return value_of(*known != 0 ? 0 : 1);
        if (is_cheap(n.blocks[0]) && is_cheap(n.blocks[1])) {
            const id first = value_of(0);
            return into_.select(test, first, value_of(1));
        }
        if (n.type->is_boolean() && !n.effect) {
            ir::block first = into_.nest([&] { return value_of(0); });
            return into_.choose(test, std::move(first), into_.nest([&] { return value_of(1); }));
        }
        const id chosen = into_.variable(into_.zero(n.type));
        const auto side = [&](std::size_t i) {
            run(n.blocks[i], [&] { into_.store(chosen, names_.node(n.blocks[i].result)); });
        };
        when(
            test, [&] { side(0); }, [&] { side(1); });
        return into_.load(chosen);
    }

    [[nodiscard]] bool may_stop(const ir::block& body) const {
        return has_jump(tree_, body, op::break_) || has_jump(tree_, body, op::return_);
    }

    void round(const ir::block& body, id stops) {
        loops_.push_back({stops, has_jump(tree_, body, op::continue_) ? flag("skips") : stops});
        run(body);
        loops_.pop_back();
    }

    void repeat_while(callback<id()> test, callback<void()> body, location where) {
        ir::block first = into_.nest(test);
        into_.add({.kind = op::while_loop, .where = where, .blocks = {std::move(first), into_.nest(body)}});
    }

    void tested_loop(const ir::node& n) {
        const ir::block &test = n.blocks[0], &body = n.blocks[1];
        const bool is_pure = std::ranges::none_of(test.nodes, [&](id each) { return tree_[each].effect; });
        const id stops = may_stop(body) || !is_pure ? flag("stops") : ir::none;
        const auto holds = [&] { return run(test), names_.node(test.result); };
        const auto goes_on = [&] {
            if (stops == ir::none) return holds();
            const id is_running = is_clear(stops);
            return is_pure ? into_.choose(is_running, into_.nest(holds), {{}, into_.boolean(false)}) : is_running;
        };
        const auto tested_round = [&] {
            loops_.push_back({stops, stops});
            run(test, [&] {
                when(
                    names_.node(test.result), [&] { round(body, stops); }, [&] { set(stops); });
            });
            loops_.pop_back();
        };
        repeat_while(
            goes_on, [&] { is_pure ? round(body, stops) : tested_round(); }, n.where);
    }

    id rounds_of(id first, id last, id step) {
        const ir::type_ref type = unsigned_like(into_.type_of(first));
        const auto going = [&](id from, id to, id by) {
            const id distance = rounds_between(into_, from, to), one = into_.integer(type, 1);
            const id has_any = into_.binary(op::not_equal, distance, into_.zero(type));
            const id stride = into_.call(ir::builtin::max, type, {into_.convert(by, type), one});
            return into_.select(
                has_any,
                into_.binary(op::add, into_.binary(op::divide, into_.binary(op::subtract, distance, one), stride), one),
                distance);
        };
        const id ascends = into_.binary(op::greater, step, into_.integer(0)),
                 descends = into_.binary(op::less, step, into_.integer(0));
        const id down = going(last, first, into_.unary(op::negate, into_.convert(step, type)));
        return into_.select(ascends, going(first, last, step), into_.select(descends, down, into_.zero(type)));
    }

    void counted_loop(const ir::node& n, const ids& bounds) {
        const ir::block& body = n.blocks[0];
        const ir::type_ref type = into_.type_of(bounds[0]);
        const bool is_unit = into_.known(bounds[2]) == 1;
        const id last = is_unit ? bounds[1] : rounds_of(bounds[0], bounds[1], bounds[2]);
        const id first = is_unit ? bounds[0] : into_.zero(into_.type_of(last));
        const id stops = may_stop(body) ? flag("stops") : ir::none;
        const auto counted_round = [&](id k) {
            const auto wrapping = [&](id x) { return into_.convert(x, into_.type_of(k)); };
            names_.nodes[tree_.counter_of(n)] =
                is_unit ? k
                        : into_.convert(into_.binary(op::add, wrapping(bounds[0]),
                                                     into_.binary(op::multiply, k, wrapping(bounds[2]))),
                                        type);
            round(body, stops);
        };
        if (stops == ir::none) return into_.count(first, last, counted_round, n.unrolling());
        const id next = into_.variable(first);
        const auto goes_on = [&] {
            const id is_running = is_clear(stops);
            return into_.both(is_running, into_.binary(op::less, into_.load(next), last));
        };
        const auto next_round = [&] {
            const id k = into_.load(next);
            into_.store(next, into_.binary(op::add, k, into_.integer(1)));
            counted_round(k);
        };
        repeat_while(goes_on, next_round, n.where);
    }

    /// Whether its body cannot be seen, or no real can reach it.
    bool is_opaque(std::size_t callee) {
        const ir::function& f = tree_.functions[callee];
        if (!f.imported.empty()) return true;
        if (const auto known = opaque_.find(callee); known != opaque_.end()) return known->second;
        bool is_closed = !f.effect && std::ranges::all_of(f.parameters, [&](const ir::parameter& each) {
            return tree_[each.node].kind == op::parameter && leaf_count(tree_[each.node].type) == 0;
        });
        tree_.walk(f.body, [&](id each) {
            const ir::node& n = tree_[each];
            if (n.kind == op::call) is_closed = is_closed && is_opaque(n.callee());
            if (n.memory != ir::none)
                is_closed = is_closed && (tree_.memory_at(n.memory).of_function ||
                                          tree_.memory_at(n.memory).space == ir::space::constant);
        });
        return opaque_[callee] = is_closed;
    }

    id inline_call(const ir::node& call) {
        recorder::active();  // It refuses a tree that has grown too large.
        const ir::function& f = tree_.functions[call.callee()];
        renaming own;
        for (const auto& [old, now] : names_.memories)
            if (!tree_.memory_at(old).of_function) own.memories[old] = now;
        for (std::size_t i = 0; i < f.parameters.size(); ++i) {
            const id leaf = f.parameters[i].node;
            if (tree_[leaf].kind == op::array)
                own.memories[tree_[leaf].memory] = tree_[call.operands[i]].memory;
            else
                own.nodes[leaf] = call.operands[i];
        }
        return flattener(into_, own).function(f.body, f.result);
    }

    recorder& into_;
    const ir::tree& tree_;
    renaming& names_;
    std::vector<loop_flags> loops_;
    id returned_ = ir::none, result_ = ir::none;
    std::unordered_map<std::size_t, bool> opaque_;
};

}  // namespace

id renaming::node(id old) const {
    const auto found = nodes.find(old);
    return found != nodes.end() ? found->second : old;
}

int renaming::memory(ir::builder& into, int old) {
    const int base = into.built.storage_of(old);
    const auto found = memories.find(base);
    if (found == memories.end() || found->second == base) return old;
    if (base == old) return found->second;
    ir::memory view = into.built.memory_at(old);
    view.base = into.built.storage_of(found->second);
    view.of_function = into.built.memory_at(view.base).of_function;
    return into.add_memory(std::move(view));
}

int add_private_array(recorder& into, std::string name, ir::type_ref element, std::vector<std::int64_t> extents) {
    const auto rank = static_cast<int>(extents.size());
    return into.add_memory({.name = std::move(name),
                            .element = element,
                            .rank = rank,
                            .space = ir::space::private_,
                            .sizing = ir::sizing::fixed,
                            .of_function = into.frames.size() > 1,
                            .extents = std::move(extents)});
}

ir::block in_plain_form(recorder& into, const ir::block& body, renaming& names) {
    return into.nest([&] { return flattener(into, names).function(body, nullptr); });
}

bool jumps_out(const ir::tree& within, const ir::node& n) {
    return ir::is_jump(n.kind) || (n.effect && std::ranges::any_of(n.blocks, [&](const ir::block& inner) {
                                       return has_jump(within, inner, op::return_) ||
                                              (!ir::is_loop(n.kind) && (has_jump(within, inner, op::break_) ||
                                                                        has_jump(within, inner, op::continue_)));
                                   }));
}

id rounds_between(ir::builder& into, id first, id last) {
    const ir::type_ref type = unsigned_like(into.type_of(first));
    const id has_any = into.binary(op::less, first, last);
    const id distance = into.binary(op::subtract, into.convert(last, type), into.convert(first, type));
    if (const auto known = into.known(has_any)) return *known != 0 ? distance : into.zero(type);
    return into.select(has_any, distance, into.zero(type));
}

}  // namespace quoth::detail::derivative
