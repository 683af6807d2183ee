#include "codegen/analysis/waits.hpp"

namespace quoth::detail::codegen {

using ir::id;
using ir::op;

control_effects& control_effects::operator|=(const control_effects& other) {
    waits = waits || other.waits;
    breaks = breaks || other.breaks;
    continues = continues || other.continues;
    returns = returns || other.returns;
    return *this;
}

wait_map::wait_map(const ir::tree& kernel) : tree_(kernel), entries_(kernel) {
    const auto survey = [&](const ir::function& f) {
        find_effects(f.body);
        place(f.body);
        functions_wait_.push_back(effects_of(f.body).waits);
    };
    for (const ir::function& f : kernel.functions) survey(f);
    survey(kernel.kernel);
}

control_effects wait_map::effects_of(const ir::block& body) const {
    control_effects all;
    for (const id each : body.nodes) all |= effects_of(each);
    return all;
}

void wait_map::find_effects(const ir::block& body) {
    for (const id each : body.nodes) {
        const ir::node& n = tree_[each];
        control_effects found{.waits = n.kind == op::barrier || (n.kind == op::call && function_waits(n.callee())),
                              .breaks = n.kind == op::break_,
                              .continues = n.kind == op::continue_,
                              .returns = n.kind == op::return_};
        for (const ir::block& inner : n.blocks) {
            find_effects(inner);
            found |= effects_of(inner);
        }
        if (ir::is_loop(n.kind)) found.breaks = found.continues = false;
        entries_[each].effects = found;
    }
}

void wait_map::place(const ir::block& body) {
    for (const id each : body.nodes) {
        ++position_;
        for (const id operand : tree_[each].operands) entries_[operand].last_use = position_;
        for (const ir::block& inner : tree_[each].blocks) place(inner);
        entries_[each].end = position_;
    }
    ++position_;
    if (body.result != ir::none) entries_[body.result].last_use = position_;
}

}  // namespace quoth::detail::codegen
