// The driver works out which branches and loops are uniform, to add barriers of its own and to keep one copy of a
// value. It gets that wrong where the optimiser has led a uniform and a divergent branch to one block. It also fails
// beside two kinds of loop that the optimiser makes: one with two entries, and one that never ends.
#include "codegen/analysis/passes.hpp"
#include "codegen/analysis/waits.hpp"
#include "codegen/targets/pocl.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <fmt/format.h>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

class control_hiding : public ir::rewriter {
public:
    control_hiding(lowered_kernel& kernel, const wait_map& waits)
        : rewriter(kernel.tree),
          helpers_(kernel.helpers),
          waits_(waits),
          has_barriers_(waits.effects_of(from.kernel.body).waits) {}

private:
    id rewrite(id old) override {
        const ir::node& n = from[old];
        if (n.blocks.empty()) return copy(old);
        if (is_hidden_ || waits_.effects_of(old).waits) return ir::is_loop(n.kind) ? add_loop(old) : copy(old);
        if (!ir::is_loop(n.kind) && !has_barriers_) return copy(old);
        if (n.kind == op::choose) return hide_choice(old);
        out.when(by_itself(), [&] {
            is_hidden_ = true;
            ir::is_loop(n.kind) ? add_loop(old) : copy(old);
            is_hidden_ = false;
        });
        return ir::none;
    }

    /// Always holds, but seems to differ between items.
    id by_itself() {
        const char* text = "#define by_itself() (get_local_id(0) < get_local_size(0))\n";
        return out.intrinsic(helpers_.use("by_itself", text), ir::boolean_type(), {});
    }

    id hide_choice(id old) {
        ir::node made = translated(old);
        made.operands[0] = out.both(by_itself(), made.operands[0]);
        is_hidden_ = true;
        for (const ir::block& side : from[old].blocks) made.blocks.push_back(rewrite_block(side));
        is_hidden_ = false;
        return out.add(std::move(made));
    }

    id add_loop(id old) {
        if (!has_barriers_) return copy(old);
        ir::node loop = translated(old);
        if (loop.kind == op::count_loop && !(out.known(loop.operands[0]) && out.known(loop.operands[1])))
            loop.operands[1] = unknown(loop.operands[1]);
        else if (is_hidden_)
            mark_entry();
        for (const ir::block& part : from[old].blocks)
            loop.blocks.push_back(out.nest([&] {
                const id test = splice(part);
                return test != ir::none ? unknown(test) : test;
            }));
        return out.add(std::move(loop));
    }

    /// `value`, of which the optimiser knows nothing, so that it cannot find that a loop never comes round.
    id unknown(id value) {
        const ir::type_ref type = out.type_of(value);
        const std::string name = "unknown_" + type->name;
        const std::string text =
            fmt::format("{0} {1}({0} x)\n{{\n    volatile {0} held = x;\n    return held;\n}}\n", type->name, name);
        return out.intrinsic(helpers_.use(name, text), type, {value}, true);
    }

    /// Keeps the code before a loop from being merged with its last statements.
    void mark_entry() {
        out.intrinsic(helpers_.use("enter_loop", "void enter_loop(void)\n{\n    volatile int entered = 1;\n}\n"),
                      nullptr, {}, true);
    }

    helper_set& helpers_;
    const wait_map& waits_;
    bool has_barriers_;
    bool is_hidden_ = false;
};

}  // namespace

void hide_control(lowered_kernel& kernel, const compiler_quirks& quirks) {
    if (!quirks.adds_barriers_beside_others && !quirks.adds_barriers_anywhere) return;
    const wait_map waits(kernel.tree);
    if (!quirks.adds_barriers_anywhere && !waits.effects_of(kernel.tree.kernel.body).waits) return;
    kernel.tree = control_hiding(kernel, waits).rewrite_all();
    prune(kernel.tree);
}

}  // namespace quoth::detail::codegen
