#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {
namespace {

bool same_range(const range_spec& a, const range_spec& b) {
    return a.rank == b.rank && a.size == b.size && a.group == b.group && a.offset == b.offset && a.padded == b.padded;
}

bool same_shape(const shape* given, const shape& kept) {
    if (given == nullptr) return kept.rank == 0;
    bool same = given->rank == kept.rank;
    for (std::size_t d = 0; d < static_cast<std::size_t>(kept.rank); ++d)
        same = same && given->extents[d] == kept.extents[d] && given->lbounds[d] == kept.lbounds[d];
    return same;
}

std::size_t first_sharer(const resolved_list& arguments, std::size_t i) {
    std::size_t first = 0;
    while (arguments[first].storage != arguments[i].storage) ++first;
    return first;
}

}  // namespace

bool plan_memo::recall(const range_spec& range, const resolved_list& arguments, launch_plan& plan) {
    const std::lock_guard guard(lock_);
    if (plan_.program == nullptr || !same_range(range, range_)) return false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const resolved& given = arguments[i];
        const placement& kept = placements_[i];
        if (given.count != kept.count || given.offset != kept.offset || given.storage_offset != kept.storage_offset ||
            !same_shape(given.shape, kept.shape) || first_sharer(arguments, i) != kept.first_sharer)
            return false;
    }
    plan = plan_;
    return true;
}

void plan_memo::keep(const range_spec& range, const resolved_list& arguments, const launch_plan& plan) {
    const std::lock_guard guard(lock_);
    placements_.resize(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const resolved& each = arguments[i];
        placements_[i] = {each.count, each.offset, each.storage_offset, first_sharer(arguments, i),
                          each.shape != nullptr ? *each.shape : shape{}};
    }
    range_ = range;
    plan_ = plan;
}

}  // namespace quoth::detail
