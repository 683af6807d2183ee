// llvmpipe was made for shaders, and passes its limits without a word: it ignores conditions that are nested more than
// 80 deep, ends all loops once an item has gone round 65,535 times, and rounds private and local addresses down.
#include "codegen/analysis/passes.hpp"
#include "codegen/targets/mesa.hpp"
#include "codegen/targets/mesa_nesting.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <fmt/format.h>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// To the driver each `else if` is a level, so a longer chain becomes a row of `if`s.
constexpr std::size_t longest_chain = 8;

bool holds_packed(ir::type_ref type) {
    if (type->element != nullptr) return holds_packed(type->element);
    return ir::is_packed(type) || std::ranges::any_of(type->fields, holds_packed, &ir::field::type);
}

class guarding : public ir::rewriter {
public:
    guarding(lowered_kernel& kernel, const compiler_quirks& quirks)
        : rewriter(kernel.tree), kernel_(kernel), quirks_(quirks) {}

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
        if (quirks_.misplaces_packed_copies) refuse_packed_copy(old);
        if (quirks_.cuts_long_loops && may_loop(n)) may_have_looped_ = true;
        if (n.kind == op::return_ && in_kernel && may_have_looped_) check_loops();
        // Atomics order all memory here, and what is volatile stays in its place.
        if (quirks_.takes_fence_for_barrier && n.kind == op::fence) return ir::none;
        if (quirks_.ignores_deep_conditions && n.kind == op::branch && n.blocks.size() > 2 * longest_chain) {
            flatten(n);
            return ir::none;
        }
        if (quirks_.folds_real_zero_as_integer && is_real_arithmetic(n)) return with_hidden_operands(translated(old));
        return copy(old);
    }

    void refuse_packed_copy(id old) const {
        const ir::type_ref type = from[old].type;
        if (type != nullptr && type->is_aggregate() && !is_in_buffer(old) && holds_packed(type))
            fail(failure::device,
                 fmt::format("kernel \"{}\" copies a packed struct, {}, whose members llvmpipe would misplace",
                             from.kernel.name, type->name),
                 from.where, "Use its members one by one where it lies in a buffer, or leave it unpacked.");
    }

    [[nodiscard]] bool may_loop(const ir::node& n) const {
        if (n.kind == op::call) return !from.functions[n.callee()].imported.empty();
        return n.kind == op::count_loop || n.kind == op::while_loop;
    }

    static bool is_real_arithmetic(const ir::node& n) {
        return ir::is_arithmetic(n.kind) && n.type->lane()->is_floating();
    }

    // It would fold an operand that it finds to be zero as if that were an integer's, so that NaN * 0 is 0.
    id with_hidden_operands(ir::node operation) {
        for (id& x : operation.operands) {
            const bool nonzero_constant = out[x].kind == op::constant && out[x].bits() != 0;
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
                out.when(test, [&] {
                    out.store(open, out.boolean(false));
                    splice(chain.blocks[arm + 1]);
                });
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
    const compiler_quirks& quirks_;
    int record_ = out.add_memory({.name = "record", .element = ir::long_type()});
    bool may_have_looped_ = false;
};

}  // namespace

void guard_shader_limits(lowered_kernel& kernel, const compiler_quirks& quirks) {
    const bool needed = quirks.misplaces_packed_copies || quirks.cuts_long_loops || quirks.takes_fence_for_barrier ||
                        quirks.ignores_deep_conditions || quirks.folds_real_zero_as_integer;
    if (!needed) return;
    kernel.tree = guarding(kernel, quirks).run();
    prune(kernel.tree);
    if (!quirks.ignores_deep_conditions) return;
    if (const int depth = nesting_seen(kernel.tree); depth > deepest_nesting)
        fail(failure::device,
             fmt::format("kernel \"{}\" nests {} deep, counting each early exit, but the limit on llvmpipe is {}",
                         kernel.tree.kernel.name, depth, deepest_nesting),
             kernel.tree.where, "Nest less, or use another driver, such as PoCL.");
}

}  // namespace quoth::detail::codegen
