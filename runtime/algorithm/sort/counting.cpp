// Equal bytes cannot be told apart, so it is enough to count them, and write each as often.
#include "runtime/algorithm/histogram.hpp"
#include "runtime/algorithm/sort/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

constexpr int different_bytes = 256, counted_tile = 16384;

/// The k-th byte in order is `k ^ flips`.
void write_counted(const _1D& r, int group, const val<int>& flips, const array<const std::uint32_t>& counts,
                   const any_array& out) {
    r.require_local_size(group);
    const local_array<std::uint32_t> ends(different_bytes);
    var<std::uint32_t> before;
    for (auto first : loop(0, different_bytes, group)) {
        const val<std::uint32_t> upto =
            before + group_inclusive_scan(counts[(first + r.local_id()) ^ flips], std::plus<>{});
        ends[first + r.local_id()] = upto;
        before = group_broadcast(upto, group - 1);
    }
    barrier();
    var<std::int64_t> next = group_of(r) * counted_tile;
    const position end = min(next + counted_tile, out.size());
    var<int> k = partition_point(different_bytes, [&](const position& i) { return ends[i] <= next; });
    while_([&] { return next < end; },
           [&] {
               const position stop = min(cast<std::int64_t>(ends[k]), end);
               for (auto i : loop(next + r.local_id(), stop, group)) out[i] = k ^ flips;
               next = stop;
               k += 1;
           });
}

}  // namespace

bool can_sort_by_counting(const keyed_views& source) {
    return !source.values && source.keys.type()->is_integer() && source.keys.type()->size == 1 &&
           source.size() <= UINT32_MAX;
}

void sort_by_counting(job& work, const any_view& keys, const typed_buffer& out, sort_direction direction) {
    const buffer<std::uint32_t> counts = work.scratch<std::uint32_t>(different_bytes);
    count_elements(work, converted(keys, type_of<std::uint8_t>()), erase_input(counts));
    const int flips = (out.type->is_signed ? 0x80 : 0) ^ (direction == sort_direction::descending ? 0xff : 0);
    const int group = work.strategy().cooperates ? group_within(work.device(), different_bytes, 8) : 1;
    work.launch({"sort_counted", groups_of(group, divide_up(out.size(), counted_tile))}, write_counted, group, flips,
                counts, out);
}

}  // namespace quoth::detail::algorithms
