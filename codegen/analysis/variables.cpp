// A class over `var`s declares a variable for each member of each temporary. Where all stores to a variable lie in
// one straight run, each load has a known value, and the variable can go.
#include "codegen/analysis/passes.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <algorithm>
#include <unordered_map>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

struct variable_use {
    const ir::block* declared_in = nullptr;
    id first_value = ir::none;  ///< The declaration, or the last store that replaces its value before anything sees it.
    int first_stretch = 0, last_stretch = 0;
    bool is_copy = false;  ///< Its first value takes no computing.
    bool seen = false;
    bool changes = false;
    bool needs_storage = false;  ///< It is stored to in part or in a nested block, or its address is taken.

    /// Without it, what is computed for it could sink past a barrier or a loop, and keep all its operands alive.
    [[nodiscard]] bool stays() const {
        return needs_storage || (first_stretch != last_stretch && (changes || !is_copy));
    }
};

class variable_survey {
public:
    explicit variable_survey(const ir::tree& kernel) : tree_(kernel) {
        for (const ir::function& f : kernel.functions) survey(f.body);
        survey(kernel.kernel.body);
    }

    std::unordered_map<id, variable_use> uses;

private:
    void survey(const ir::block& body) {
        for (const id each : body.nodes) {
            const ir::node& n = tree_[each];
            if (n.kind == op::variable) uses.emplace(each, starting_at(each, body));
            for (const id operand : n.operands)
                if (tree_[operand].place) note_use(each, operand, body);
            if (ends_stretch(n)) ++stretch_;
            for (const ir::block& inner : n.blocks) survey(inner);
        }
    }

    [[nodiscard]] variable_use starting_at(id definition, const ir::block& body) const {
        const op source = tree_[tree_.root_of(tree_[definition].operands.back())].kind;
        return {&body, definition, stretch_, stretch_, source == op::load || ir::is_leaf(source)};
    }

    void note_use(id user, id place, const ir::block& body) {
        const auto found = uses.find(tree_.root_of(place));
        if (found == uses.end()) return;
        variable_use& use = found->second;
        const bool replaces = tree_[user].kind == op::store && place == found->first && use.declared_in == &body;
        if (replaces && !use.seen) {
            use = starting_at(user, body);
            return;
        }
        use.seen = true;
        use.last_stretch = stretch_;
        use.changes = use.changes || replaces;
        use.needs_storage =
            use.needs_storage || (!replaces && tree_[user].kind != op::load && tree_[user].kind != op::member);
    }

    [[nodiscard]] bool ends_stretch(const ir::node& n) const {
        if (n.kind == op::store) return tree_[tree_.root_of(n.operands[0])].kind != op::variable;
        return ir::is_loop(n.kind) || (ir::is_call(n.kind) && n.effect) ||
               (ir::is_interaction(n.kind) && n.kind != op::check);
    }

    const ir::tree& tree_;
    int stretch_ = 0;  ///< Counts the loops, and what may write to memory or wait.
};

class variable_remover : public ir::rewriter {
public:
    variable_remover(const ir::tree& kernel, const std::unordered_map<id, variable_use>& uses)
        : rewriter(kernel), uses_(uses) {}

private:
    id rewrite(id old) override {
        const ir::node& n = from[old];
        const bool accesses = n.kind == op::load || n.kind == op::store;
        const id variable = from.root_of(accesses ? n.operands[0] : old);
        const auto found = uses_.find(variable);
        if (found == uses_.end()) return copy(old);
        const bool stays = found->second.stays();
        if (n.kind == op::load) return stays ? copy(old) : value_now(n.operands[0]);
        const bool has_started = mapped(variable) != ir::none;
        if (old == found->second.first_value || (n.kind == op::store && has_started && !stays)) {
            const id value = mapped(n.operands.back());
            remap(variable, stays ? out.variable(value) : value);
            return mapped(variable);
        }
        return stays && has_started ? copy(old) : ir::none;
    }

    /// Of a variable that has gone, or of a part of one.
    id value_now(id place) {
        const ir::node& n = from[place];
        return n.kind == op::member ? out.member(value_now(n.operands[0]), n.part()) : mapped(place);
    }

    const std::unordered_map<id, variable_use>& uses_;
};

}  // namespace

bool remove_idle_variables(ir::tree& kernel) {
    const variable_survey found(kernel);
    const auto is_as_written = [](const auto& each) {
        return each.second.stays() && each.second.first_value == each.first;
    };
    if (std::ranges::all_of(found.uses, is_as_written)) return false;
    kernel = variable_remover(kernel, found.uses).rewrite_all();
    return true;
}

}  // namespace quoth::detail::codegen
