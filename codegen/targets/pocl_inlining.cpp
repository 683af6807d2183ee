#include "codegen/targets/pocl.hpp"

#include <algorithm>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// The most nodes that the copies of one function may add to a program, which bounds the time to build it.
constexpr std::size_t most_copied_nodes = 4000, never = most_copied_nodes + 1;

class inlining {
public:
    explicit inlining(const ir::tree& tree) : tree_(tree), sizes_(tree.functions.size()) {}

    /// The nodes of a function and of all that it calls, or `never` if it could not be vectorised anyway.
    std::size_t size_of(std::size_t function) {
        if (sizes_[function] != 0) return sizes_[function];
        const ir::function& f = tree_.functions[function];
        std::size_t size = f.imported.empty() ? 1 : never;
        tree_.walk(f.body, [&](id each) {
            const ir::node& n = tree_[each];
            const bool is_unrolled = n.kind == op::count_loop && n.unrolling() == ir::unroll_fully;
            if (size >= never || (ir::is_loop(n.kind) && !is_unrolled))
                size = never;
            else
                size += n.kind == op::call ? size_of(n.callee()) : 1;
        });
        return sizes_[function] = std::min(size, never);
    }

private:
    const ir::tree& tree_;
    std::vector<std::size_t> sizes_;
};

}  // namespace

void inline_functions(lowered_kernel& kernel, const compiler_quirks& quirks) {
    if (!quirks.keeps_math_scalar) return;
    const ir::tree& tree = kernel.tree;
    std::vector<std::size_t> calls(tree.functions.size());
    const auto count_call = [&](id each) {
        if (tree[each].kind == op::call) ++calls[tree[each].callee()];
    };
    tree.walk(tree.kernel.body, count_call);
    for (const ir::function& f : tree.functions) tree.walk(f.body, count_call);
    inlining sizes(tree);
    for (std::size_t f = 0; f < calls.size(); ++f)
        if (calls[f] * sizes.size_of(f) <= most_copied_nodes) kernel.inlined.insert(f);
}

}  // namespace quoth::detail::codegen
