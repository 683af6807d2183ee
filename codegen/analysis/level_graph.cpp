#include "codegen/analysis/level_graph.hpp"

#include <utility>

namespace quoth::detail::codegen {

level_graph::cell level_graph::add(level first, location cause) {
    cells_.push_back({first, cause});
    return cells_.size() - 1;
}

level_graph::cell level_graph::join(cell a, cell b) {
    if (a == uniform || a == b) return b;
    if (b == uniform) return a;
    const cell both = add();
    flow(a, both);
    flow(b, both);
    return both;
}

void level_graph::flow(cell from, cell to) {
    if (from == uniform) return;
    cells_[from].targets.push_back(to);
    raise(to, cells_[from].now);
}

void level_graph::watch(const std::vector<cell>& inputs, std::function<void()> rule) {
    for (const cell each : inputs) cells_[each].rules.push_back(rules_.size());
    due_.push_back(rules_.size());
    rules_.push_back({std::move(rule)});
}

void level_graph::raise(cell which, const level& to) {
    entry& raised = cells_[which];
    if (to.same_in <= raised.now.same_in) return;
    raised.now = {to.same_in, raised.cause.line() != 0 ? raised.cause : to.cause};
    risen_.push_back(which);
}

void level_graph::settle() {
    for (std::size_t next_rule = 0; !risen_.empty() || next_rule < due_.size();) {
        if (risen_.empty()) {
            watcher& due = rules_[due_[next_rule++]];
            due.is_due = false;
            due.rule();
            continue;
        }
        const entry& source = cells_[risen_.back()];
        risen_.pop_back();
        for (const cell target : source.targets) raise(target, source.now);
        for (const std::size_t rule : source.rules)
            if (!std::exchange(rules_[rule].is_due, true)) due_.push_back(rule);
    }
    due_.clear();
}

}  // namespace quoth::detail::codegen
