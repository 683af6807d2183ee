#include "runtime/algorithm/sort/methods.hpp"

#include <quoth/algorithm/sort.hpp>

namespace quoth::detail::algorithms {
namespace {

bool has_room_for_onesweep(const job& work) {
    const int group = work.strategy().gpu.onesweep.subgroups * work.device().subgroup_size;
    return group_within(work.device(), group, 0) == group;
}

// After any pass, the caller's buffers hold all elements, with equal ones in their order. So it can start again.
void sort_elements(job& work, const typed_buffer& keys, const std::optional<typed_buffer>& values,
                   const operation& less) {
    if (keys.size() < 2) return;
    sort_buffers data(work, keys, values);
    const sort_direction direction =
        less.known() == known_function::greater ? sort_direction::descending : sort_direction::ascending;
    if (less.known() == known_function::none)
        merge_sort(work, data, less);
    else if (work.strategy().looks_back && !keys.type->is_boolean() && has_room_for_onesweep(work))
        onesweep(work, data, direction);
    else
        radix_sort_blocks(work, data, direction);
    data.settle(work);
}

}  // namespace

event sort(const typed_buffer& keys, const any_function& less, const call_site& site) {
    job work("sort", keys.elements.owner(site.where), site);
    work.claim(keys.elements);
    work.fit([&] { sort_elements(work, keys.flat(), std::nullopt, work.accept(less)); });
    return work.finish();
}

event sort_by_key(const typed_buffer& keys, const typed_buffer& values, const any_function& less,
                  const call_site& site) {
    job work("sort_by_key", keys.elements.owner(site.where), site);
    work.separate(keys, values);
    work.require_value_for_each_key(keys.size(), values.size());
    work.fit([&] { sort_elements(work, keys.flat(), values.flat(), work.accept(less)); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
