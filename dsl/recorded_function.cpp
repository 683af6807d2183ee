// The function is kept as a kernel, whose last statement declares a variable that starts as its result.
#include "dsl/recorder.hpp"

#include <quoth/dsl/detail/recorded_function.hpp>
#include <quoth/ir/detail/fingerprint.hpp>

#include <algorithm>

namespace quoth::detail {
namespace {

/// Copies nodes of one tree to the recorder, with the arrays, texts and functions that they name.
class transplanter {
public:
    transplanter(const ir::tree& from, recorder& into)
        : from_(from), into_(into), nodes_(from, ir::none), memories_(from.memories.size(), ir::none) {}

    ir::id call(const ref* arguments) {
        for (const ir::parameter& each : from_.kernel.parameters) {
            const ir::node& leaf = from_[each.node];
            if (leaf.memory != ir::none) memories_[static_cast<std::size_t>(leaf.memory)] = into_.memory_of(*arguments);
            nodes_[each.node] = into_.read({leaf.type, *arguments++});
        }
        for (const ir::function& each : from_.functions) callees_.push_back(copy(each));
        const std::vector<ir::id>& body = from_.kernel.body.nodes;
        for (std::size_t i = 0; i + 1 < body.size(); ++i)
            if (nodes_[body[i]] == ir::none) copy(body[i]);
        return nodes_[from_[body.back()].operands[0]];
    }

private:
    std::size_t copy(const ir::function& old) {
        const auto first_own_memory = static_cast<int>(into_.built.memories.size());
        ir::function made{old.name, old.parameters, copy(old.body), old.result, old.effect, old.imported};
        for (ir::parameter& each : made.parameters) each.node = nodes_[each.node];
        const auto [kept, is_new] = into_.functions_by_fingerprint.try_emplace(
            ir::fingerprint(into_.built, made, first_own_memory), into_.built.functions.size());
        if (is_new) into_.built.functions.push_back(std::move(made));
        return kept->second;
    }

    ir::block copy(const ir::block& old) {
        return into_.nest([&] {
            for (const ir::id each : old.nodes) copy(each);
            return old.result == ir::none ? ir::none : nodes_[old.result];
        });
    }

    void copy(ir::id old) {
        ir::node made = from_[old];
        for (ir::id& each : made.operands) each = nodes_[each];
        for (ir::block& each : made.blocks) each = copy(each);
        if (made.memory != ir::none) made.memory = memory_for(made.memory);
        if (made.kind == ir::op::call) made.attribute = ir::attribute::callee(callees_[made.callee()]);
        if (made.kind == ir::op::print || made.kind == ir::op::check)
            made.attribute = into_.add_text(from_.texts[made.text()]);
        nodes_[old] = into_.add(std::move(made));
    }

    int memory_for(int old) {
        int& known = memories_[static_cast<std::size_t>(old)];
        if (known != ir::none) return known;
        ir::memory made = from_.memory_at(old);
        if (made.base != ir::none) made.base = memory_for(made.base);
        // A kernel may hold many copies of the function, and has little room for tables.
        const auto& all = into_.built.memories;
        const auto twin = std::ranges::find_if(all, [&](const ir::memory& each) {
            return !made.contents.empty() && each.element == made.element && each.contents == made.contents;
        });
        return known = twin != all.end() ? static_cast<int>(twin - all.begin()) : into_.add_memory(std::move(made));
    }

    const ir::tree& from_;
    recorder& into_;
    ir::node_map<ir::id> nodes_;
    std::vector<int> memories_;
    std::vector<std::size_t> callees_;
};

}  // namespace

recorded_function::recorded_function(std::span<const parameter_type> parameters, ir::type_ref result,
                                     callback<ref(const ref*)> body, location where)
    : tree_(trace_kernel({{}, {}, 1, parameters, where},
                         [&](const range_spec&, const ref* arguments) {
                             record_variable({result, body(arguments)});
                         })),
      fingerprint_(ir::fingerprint(*tree_)) {
    tree_->walk(tree_->kernel.body, [&](ir::id each) {
        const ir::node& n = (*tree_)[each];
        if (n.kind == ir::op::return_ || ir::tree::is_collective(n))
            fail(failure::trace, "a function of elements ends its work-item, or waits for other items",
                 n.where.line() != 0 ? n.where : where,
                 "Give it one result, with cond or a var, and leave groups to a kernel of your own.");
    });
}

std::size_t recorded_function::size() const { return tree_->nodes.size(); }

ref recorded_function::replay(const ref* arguments) const {
    recorder& into = recorder::active();
    return into.value(transplanter(*tree_, into).call(arguments));
}

}  // namespace quoth::detail
