// The driver puts barriers of its own into loops that it takes for uniform, and it takes some for uniform that are not.
// And where the optimiser finds that a loop cannot come round, it may leave one behind that never ends or is never
// entered, beside which the driver misplaces the kernel's barriers.
#include "codegen/analysis/passes.hpp"
#include "codegen/analysis/waits.hpp"
#include "codegen/targets/pocl.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <fmt/core.h>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

class loop_hiding : public ir::rewriter {
public:
    loop_hiding(lowered_kernel& kernel, const wait_map& waits)
        : rewriter(kernel.tree),
          helpers_(kernel.helpers),
          waits_(waits),
          has_barriers_(waits.effects_of(from.kernel.body).waits) {}

private:
    id rewrite(id old) override {
        if (!ir::is_loop(from[old].kind)) return copy(old);
        if (is_guarded_ || waits_.effects_of(old).waits) return add_loop(old);
        const char* name = helpers_.use("by_itself", "#define by_itself() (get_local_id(0) < get_local_size(0))\n");
        is_guarded_ = true;
        out.when(out.intrinsic(name, ir::boolean_type(), {}), [&] { add_loop(old); });
        is_guarded_ = false;
        return ir::none;
    }

    id add_loop(id old) {
        if (!has_barriers_) return copy(old);
        ir::node loop = translated(old);
        if (loop.kind == op::count_loop && !(out.known(loop.operands[0]) && out.known(loop.operands[1])))
            loop.operands[1] = unknown(loop.operands[1]);
        for (const ir::block& part : from[old].blocks)
            loop.blocks.push_back(out.nest([&] {
                const id test = splice(part);
                return test != ir::none ? unknown(test) : test;
            }));
        return out.add(std::move(loop));
    }

    id unknown(id value) {
        const ir::type_ref type = out.type_of(value);
        const std::string name = "unknown_" + type->name;
        const std::string text =
            fmt::format("{0} {1}({0} x)\n{{\n    volatile {0} held = x;\n    return held;\n}}\n", type->name, name);
        return out.intrinsic(helpers_.use(name, text), type, {value});
    }

    helper_set& helpers_;
    const wait_map& waits_;
    bool has_barriers_;
    bool is_guarded_ = false;
};

}  // namespace

void hide_loops(lowered_kernel& kernel, const compiler_quirks& quirks) {
    if (!quirks.adds_barriers_beside_others && !quirks.adds_barriers_anywhere) return;
    const wait_map waits(kernel.tree);
    if (!quirks.adds_barriers_anywhere && !waits.effects_of(kernel.tree.kernel.body).waits) return;
    kernel.tree = loop_hiding(kernel, waits).rewrite_all();
    prune(kernel.tree);
}

}  // namespace quoth::detail::codegen
