// llvmpipe was made for shaders, and passes its limits without a word: it ignores conditions that are nested more than
// 80 deep, ends all loops once an item has gone round 65,535 times, and rounds private and local addresses down.
#include "codegen/analysis/passes.hpp"
#include "codegen/lower/lower.hpp"
#include "codegen/lower/primitives.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <fmt/core.h>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// Leaves room for the branches inside built-in functions.
constexpr int deepest_nesting = 64;
/// To the driver each `else if` is a level, so a longer chain becomes a row of `if`s.
constexpr std::size_t longest_chain = 8;

/// Finds a bound on the nesting that the driver sees, where functions are inlined, each part of a condition is a level,
/// and all that follows a jump is in an `else`.
class nesting_gauge {
public:
    explicit nesting_gauge(const ir::tree& kernel) : tree_(kernel), tests_(kernel) {
        for (const ir::function& f : kernel.functions) functions_.push_back(measure(f.body).depth);
    }

    int depth() { return measure(tree_.kernel.body).depth; }

private:
    struct reach {
        int depth = 0;
        bool returns = false, leaves_loop = false;
    };

    int tests_in(id condition) { return condition == ir::none ? 0 : tests_[condition]; }

    reach measure(const ir::block& body) {
        reach all;
        int jumps = 0;
        for (const id each : body.nodes) {
            const reach one = measure(each);
            all = {std::max(all.depth, jumps + one.depth), all.returns || one.returns,
                   all.leaves_loop || one.leaves_loop};
            jumps += one.returns || one.leaves_loop ? 1 : 0;
        }
        return all;
    }

    reach measure(id each) {
        const ir::node& n = tree_[each];
        reach found{n.kind == op::call ? functions_[n.number] : 0, n.kind == op::return_,
                    n.kind == op::break_ || n.kind == op::continue_};
        const bool loops = n.kind == op::count_loop || n.kind == op::while_loop;
        int level = n.kind == op::logical_not ? tests_in(n.operands[0])
                    : n.kind == op::choose    ? tests_in(n.operands[0]) + 1
                                              : static_cast<int>(loops);
        for (const ir::block& inner : n.blocks) {
            const reach inside = measure(inner);
            found = {std::max(found.depth, level + inside.depth), found.returns || inside.returns,
                     !loops && (found.leaves_loop || inside.leaves_loop)};
            if (inner.result != ir::none) level += tests_in(inner.result) + (n.kind == op::choose ? 0 : 1);
        }
        if (n.type == ir::boolean_type()) tests_[each] = std::min(level, deepest_nesting);
        return found;
    }

    const ir::tree& tree_;
    ir::node_map<int> tests_;  ///< For a condition, how many more than one it is made of.
    std::vector<int> functions_;
};

bool holds_packed(ir::type_ref type) {
    if (type->element != nullptr) return holds_packed(type->element);
    return ir::is_packed(type) || std::ranges::any_of(type->fields, holds_packed, &ir::field::type);
}

class guarding : public ir::rewriter {
public:
    explicit guarding(lowered_kernel& kernel) : rewriter(kernel.tree), kernel_(kernel) {}

    ir::tree run() && {
        ir::tree made = rewrite_all();
        if (!may_have_looped_) return made;
        out.built = std::move(made);
        const ir::block last = out.nest([&] { check_loops(); });
        std::vector<id>& body = out.built.kernel.body.nodes;
        body.insert(body.end(), last.nodes.begin(), last.nodes.end());
        const ir::block first = out.nest([&] { return out.array(record_); });
        body.insert(body.begin(), first.result);
        out.built.kernel.parameters.push_back({"record", first.result});
        kernel_.bindings.push_back({binding::source::faults, 0, 0, ir::long_type()});
        return std::move(out.built);
    }

private:
    id rewrite(id old) override {
        const ir::node& n = from[old];
        if (n.type != nullptr && n.type->is_aggregate() && !is_in_buffer(old) && holds_packed(n.type))
            fail(failure::device,
                 fmt::format("kernel \"{}\" copies a packed struct, {}, whose members llvmpipe would misplace",
                             from.kernel.name, n.type->name),
                 from.where, "Use its members one by one where it lies in a buffer, or leave it unpacked.");
        may_have_looped_ = may_have_looped_ || n.kind == op::count_loop || n.kind == op::while_loop ||
                           (n.kind == op::call && !from.functions[n.number].imported.empty());
        if (n.kind == op::return_ && in_kernel && may_have_looped_) check_loops();
        // It would be taken for a barrier. Atomics order all memory here, and what is volatile stays in its place.
        if (n.kind == op::fence) return ir::none;
        if (n.kind == op::branch && n.blocks.size() > 2 * longest_chain) return flatten(n), ir::none;
        if (is_real_arithmetic(n)) return with_hidden_operands(translated(old));
        return copy(old);
    }

    static bool is_real_arithmetic(const ir::node& n) {
        return n.kind >= op::add && n.kind <= op::divide && n.type->lane()->is_floating();
    }

    // It would fold an operand that it finds to be zero as if that were an integer's, so that NaN * 0 is 0.
    id with_hidden_operands(ir::node operation) {
        for (id& x : operation.operands) {
            const bool nonzero_constant = out[x].kind == op::constant && out[x].number != 0;
            if (!nonzero_constant && !is_real_arithmetic(out[x])) x = opaque(out, kernel_.helpers, x);
        }
        return out.add(std::move(operation));
    }

    [[nodiscard]] bool is_in_buffer(id each) const {
        const ir::node& n = from[each];
        if (n.kind == op::array) return from.memory_at(n.memory).space == ir::space::global;
        return n.place && from.space_of(each) == ir::space::global;
    }

    void flatten(const ir::node& chain) {
        const id open = out.variable(out.boolean(true));
        for (std::size_t arm = 0; arm < chain.blocks.size(); arm += 2)
            out.when(out.load(open), [&] {
                const id test = splice(chain.blocks[arm]);
                if (arm + 1 == chain.blocks.size()) return;
                out.when(test, [&] { out.store(open, out.boolean(false)), splice(chain.blocks[arm + 1]); });
            });
    }

    // A loop that should go round twice finds out whether any rounds are left.
    void check_loops() {
        static_assert(offsetof(fault_record, loops_cut) == 8 * sizeof(std::int64_t));
        const char* helper = kernel_.helpers.use("check_loops", R"(void check_loops(volatile global long* record)
{
    long rounds = 0;
    while (rounds < 2 + record[8]) ++rounds;
    if (rounds < 2) record[8] = 1;
}
)");
        out.intrinsic(helper, nullptr, {out.array(record_)}, true);
    }

    lowered_kernel& kernel_;
    int record_ = out.add_memory({.name = "record", .element = ir::long_type()});
    bool may_have_looped_ = false;
};

}  // namespace

void adapt_to_llvmpipe(lowered_kernel& kernel) {
    kernel.tree = guarding(kernel).run();
    prune(kernel.tree);
    if (const int depth = nesting_gauge(kernel.tree).depth(); depth > deepest_nesting)
        fail(failure::device,
             fmt::format("kernel \"{}\" nests {} deep, counting each early exit, but the limit on llvmpipe is {}",
                         kernel.tree.kernel.name, depth, deepest_nesting),
             kernel.tree.where, "Nest less, or use another driver, such as PoCL.");
}

}  // namespace quoth::detail::codegen
