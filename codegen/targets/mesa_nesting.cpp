#include "codegen/targets/mesa_nesting.hpp"

#include <algorithm>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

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
        reach found{n.kind == op::call ? functions_[n.callee()] : 0, n.kind == op::return_,
                    n.kind == op::break_ || n.kind == op::continue_};
        const bool loops = n.kind == op::count_loop || n.kind == op::while_loop;
        int level = loops ? 1 : 0;
        if (n.kind == op::logical_not) level = tests_in(n.operands[0]);
        if (n.kind == op::choose) level = tests_in(n.operands[0]) + 1;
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

}  // namespace

int nesting_seen(const ir::tree& kernel) { return nesting_gauge(kernel).depth(); }

}  // namespace quoth::detail::codegen
