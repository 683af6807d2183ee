#include "runtime/derivative/slot.hpp"

#include "runtime/arrays/run/runner.hpp"

namespace quoth::detail::derivative {

slot::slot(std::shared_ptr<provider_state> on, ir::type_ref element, const dims& extents, location at)
    : owner(std::move(on)), type(element), shape(extents), where(at) {
    for (const leaf& each : leaves_in(type)) leaves_.push_back({each.type});
}

bool slot::is_zero() const {
    return std::ranges::none_of(leaves_, [](const adjoint& each) { return each.sum || each.memory; });
}

void slot::add(std::size_t leaf, flow more) {
    if (!more.value) return;
    adjoint& own = leaves_[leaf];
    more.value = arrays::convert(std::move(more.value), own.type, where);
    own.has = is_zero(leaf) ? more.has : std::min(own.has, more.has);
    own.sum = own.sum ? combined(op::add, std::move(own.sum), std::move(more.value)) : std::move(more.value);
}

void slot::add_whole(const flow& more) {
    for (std::size_t i = 0; i < leaves(); ++i) add(i, {leaf_of(more.value, i), more.has});
}

void slot::absorb(slot& other) {
    for (std::size_t i = 0; i < leaves(); ++i) {
        if (std::optional<any_strided>& theirs = other.leaves_[i].memory; theirs && !leaves_[i].memory) {
            leaves_[i].memory = arrays::dense_layout(theirs->memory, theirs->type, shape);
            leaves_[i].has = voids::unselected;
            theirs.reset();
        }
        if (flow rest = other.take(i); rest.value)
            add(i, {arrays::reshape(std::move(rest.value), shape, where), rest.has});
    }
}

flow slot::take(std::size_t leaf) {
    adjoint& own = leaves_[leaf];
    if (const std::optional<any_strided> held = std::exchange(own.memory, std::nullopt))
        add(leaf, {arrays::graph_of(*held, where), voids::unselected});
    // A loop's gradient would otherwise be one long graph.
    arrays::limit_growth(own.sum);
    return {std::exchange(own.sum, nullptr), own.has};
}

flow slot::take_or_zeros(std::size_t leaf) {
    return is_zero(leaf) ? flow{zeros(owner, leaves_[leaf].type, shape, where), voids::some} : take(leaf);
}

flow slot::take_whole(const any_expression& like) {
    if (leaves_.empty()) return {zeros(owner, type, shape, where)};
    flow whole;
    std::vector<any_expression> all;
    for (std::size_t i = 0; i < leaves(); ++i) {
        flow one = take_or_zeros(i);
        whole.has = std::max(whole.has, one.has);
        all.push_back(std::move(one.value));
    }
    whole.value = from_leaves(type, std::move(all), like);
    return whole;
}

const any_strided& slot::memory(std::size_t leaf) {
    adjoint& own = leaves_[leaf];
    own.has = voids::unselected;
    if (!own.memory)
        own.memory = arrays::runner(owner, where).copy_of(take_or_zeros(leaf).value);
    else if (own.sum)
        arrays::assign(*own.memory,
                       combined(op::add, arrays::graph_of(*own.memory, where), std::exchange(own.sum, nullptr)), where);
    return own.memory.value();
}

}  // namespace quoth::detail::derivative
