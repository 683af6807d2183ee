#include "runtime/algorithm/sort/sort.hpp"

#include "runtime/algorithm/sort/methods.hpp"
#include "runtime/algorithm/transform.hpp"

#include <quoth/algorithm/sort.hpp>

namespace quoth::detail::algorithms {
namespace {

bool has_room_for_onesweep(const job& work) {
    const int group = onesweep_group(work.device(), work.strategy().gpu.onesweep);
    return group_within(work.device(), group, 0) == group;
}

void sort_in_place(job& work, const keyed_buffers& data, const any_function& less) {
    if (data.keys.size() > 1) work.fit([&] { sort_into(work, data.views(), data, work.accept(less)); });
}

}  // namespace

// After any pass, a source that is the target holds all elements, with equal ones in their order.
void sort_into(job& work, const keyed_views& source, const keyed_buffers& target, const operation& less) {
    if (source.size() < 2) {
        copy_elements(work, source.keys, target.keys);
        if (source.values && target.values) copy_elements(work, *source.values, *target.values);
        return;
    }

    const sort_direction direction =
        less.known() == known_function::greater ? sort_direction::descending : sort_direction::ascending;
    if (less.known() != known_function::none && can_sort_by_counting(source))
        return sort_by_counting(work, source.keys, target.keys, direction);
    sort_buffers data(work, source, target);
    if (less.known() == known_function::none)
        merge_sort(work, data, less);
    else if (work.strategy().looks_back && !target.keys.type->is_boolean() && has_room_for_onesweep(work))
        onesweep(work, data, direction);
    else
        radix_sort_blocks(work, data, direction);
    data.settle(work);
}

event sort(const typed_buffer& keys, const any_function& less, const call_site& site) {
    job work("sort", keys.elements.owner(site.where), site);
    work.claim(keys);
    work.explain({meaning::work::sort, &less});
    sort_in_place(work, {keys.flat()}, less);
    return work.finish();
}

event sort_by_key(const typed_buffer& keys, const typed_buffer& values, const any_function& less,
                  const call_site& site) {
    job work("sort_by_key", keys.elements.owner(site.where), site);
    work.separate(keys, values);
    work.require_value_for_each_key(keys.size(), values.size());
    work.explain({meaning::work::sort, &less});
    sort_in_place(work, {keys.flat(), values.flat()}, less);
    return work.finish();
}

}  // namespace quoth::detail::algorithms
