// The driver puts barriers of its own into loops that it takes for uniform, and it takes some for uniform that are not.
#include "codegen/analysis/passes.hpp"
#include "codegen/analysis/waits.hpp"
#include "codegen/targets/pocl.hpp"

#include <quoth/ir/detail/rewriter.hpp>

namespace quoth::detail::codegen {
namespace {

using ir::id;

class loop_hiding : public ir::rewriter {
public:
    loop_hiding(lowered_kernel& kernel, const wait_map& waits)
        : rewriter(kernel.tree), helpers_(kernel.helpers), waits_(waits) {}

private:
    id rewrite(id old) override {
        if (hidden_ || !ir::is_loop(from[old].kind) || waits_.effects_of(old).waits) return copy(old);
        const char* name = helpers_.use("by_itself", "#define by_itself() (get_local_id(0) < get_local_size(0))\n");
        hidden_ = true;
        out.when(out.intrinsic(name, ir::boolean_type(), {}), [&] { copy(old); });
        hidden_ = false;
        return ir::none;
    }

    helper_set& helpers_;
    const wait_map& waits_;
    bool hidden_ = false;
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
