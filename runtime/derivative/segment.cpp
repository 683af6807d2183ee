#include "runtime/derivative/segment.hpp"

#include "runtime/arrays/run/memory.hpp"
#include "runtime/arrays/run/runner.hpp"

namespace quoth::detail::derivative {

any_strided moved_to(std::shared_ptr<allocation> memory, any_strided view) {
    view.memory = std::move(memory);
    return view;
}

any_expression segment::stand_in_for(const arrays::node& leaf, const scratch& source) {
    auto blank =
        std::make_shared<arrays::node>(arrays::node{leaf.type, leaf.shape, leaf.owner, leaf.where, arrays::counting{}});
    blank->widest = leaf.size();
    arrays::stored held = std::get<arrays::stored>(leaf.is);
    held.at.memory.reset();
    add_step([wanted = std::weak_ptr(blank), held, source] {
        if (const any_expression node = wanted.lock()) {
            const arrays::graph_guard guard(node->owner->graph_lock);
            arrays::settle(node, {moved_to(*source, held.at), held.as_whole});
        }
    });
    return blank;
}

// A copy is not among the users of its inputs, or a write to those could have it computed too early.
any_expression segment::recipe_for(const any_expression& value) {
    if (!value->owner) return value;
    const arrays::graph_guard guard(value->owner->graph_lock);
    if (const any_strided* at = value->memory()) {
        const scratch source = scratch_of(*at->memory);
        return source ? stand_in_for(*value, source) : value;
    }
    if (const auto known = recipes_.find(value.get()); known != recipes_.end())
        return known->second.second ? known->second.second : value;
    arrays::node made{value->type, value->shape, value->owner,  value->where, value->is,
                      {},          {},           value->weight, value->widest};
    for (const any_expression& each : value->inputs) made.inputs.push_back(recipe_for(each));
    const any_expression copy =
        made.inputs == value->inputs ? nullptr : std::make_shared<arrays::node>(std::move(made));
    recipes_[value.get()] = {value, copy};
    return copy ? copy : value;
}

segment::scratch segment::enrol(const any_strided& written, bool covers_all, location where) {
    if (scratch known = scratch_of(*written.memory)) return known;
    const observing hidden;
    const std::shared_ptr<provider_state> owner = written.memory->owner;
    const ir::type_ref type =
        written.memory->bytes % written.element->size == 0 ? written.element : ir::integer_type(1, false);
    const dims all{static_cast<std::int64_t>(written.memory->bytes / type->size)};
    const any_expression before =
        covers_all ? nullptr : arrays::graph_of(arrays::dense_layout(written.memory, type, all), where);
    auto made = std::make_shared<std::shared_ptr<allocation>>();
    add_step([=] {
        arrays::runner work(owner, where);
        *made = (before ? work.copy_of(before) : work.allocate(type, all)).memory;
    });
    scratches_[written.memory->watch] = {written.memory.get(), made};
    return made;
}

segment::scratch segment::scratch_of(const allocation& memory) const {
    const auto found = scratches_.find(memory.watch);
    return found != scratches_.end() && found->second.first == &memory ? found->second.second : nullptr;
}

std::function<void()> segment::close() {
    return [steps = std::move(steps_)]() mutable {
        for (std::function<void()>& each : steps) std::exchange(each, nullptr)();
    };
}

}  // namespace quoth::detail::derivative
