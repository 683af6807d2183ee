#include "runtime/algorithm/histogram.hpp"

#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/sweep.hpp"

#include <quoth/algorithm/histogram.hpp>

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// For many more bins than fit local memory. Each of its `slots` goes to the first bin that asks for it, so that the
/// bins which a group meets most often are likely to be counted there.
void count_through_cache(const _1D& r, sweep pass, int slots, const reader& in, const position& n,
                         const any_array& counts) {
    constexpr std::uint32_t vacant = UINT32_MAX;
    const int slot_bits = std::countr_zero(static_cast<unsigned>(slots));
    const local_array<std::uint32_t> owners(slots), own(slots);
    for (auto slot : loop(r.local_id(), slots, pass.group)) owners[slot] = vacant, own[slot] = 0U;
    barrier();
    pass.elements(r, in, n, [&](const any_val& x) {
        if_(is_within(x, counts.size()), [&] {
            const val<std::uint64_t> bin = cast<std::uint64_t>(x);
            const val<std::uint32_t> tag = bin >> slot_bits, slot = bin & static_cast<unsigned>(slots - 1);
            var<std::uint32_t> owner;
            if (pass.group > 1) {
                owner = atomic_compare_exchange(owners[slot], vacant, tag);
            } else {
                owner = owners[slot];
                if_(owner == vacant, [&] { owners[slot] = tag; });
            }
            if_((owner == vacant) | (owner == tag), [&] { count_one(pass.group, own[slot]); }).else_([&] {
                atomic_add(counts[bin], 1);
            });
        });
    });
    barrier();
    for (auto slot : loop(r.local_id(), slots, pass.group))
        if_(own[slot] != 0, [&] { atomic_add(counts[position(owners[slot]) << slot_bits | slot], own[slot]); });
}

/// `x` less `first` if that is a bin, and otherwise `bins`. A negative index becomes a large one.
val<std::uint32_t> bin_or_spare(const any_val& x, const val<int>& first, const val<int>& bins) {
    if (x.type()->size == 8) return min(cast<std::uint64_t>(x) - cast<std::uint64_t>(first), cast<std::uint64_t>(bins));
    return min(cast<std::uint32_t>(x) - cast<std::uint32_t>(first), cast<std::uint32_t>(bins));
}

/// For at most `room` bins: all there are, or those from `first` on.
void count_locally(const _1D& r, sweep pass, int room, const std::optional<val<int>>& first, const reader& in,
                   const position& n, const any_array& counts) {
    const val<int> bins = counts.size();
    const local_array<std::uint32_t> own(room + 1);
    for (auto b : loop(r.local_id(), bins, pass.group)) own[b] = 0U;
    barrier();
    pass.elements(r, in, n, [&](const any_val& x) {
        // A spare bin takes what is out of range, which is cheaper than a branch unless most is.
        const val<std::uint32_t> bin = bin_or_spare(x, first.value_or(0), bins);
        if_(first && pass.group > 1 ? bin < bins : val<bool>(true), [&] { count_one(pass.group, own[bin]); });
    });
    barrier();
    for (auto b : loop(r.local_id(), bins, pass.group)) if_(own[b] != 0, [&] { atomic_add(counts[b], own[b]); });
}

}  // namespace

void count_elements(job& work, const any_view& in, const typed_buffer& counts) {
    // Two sizes of table, and so two kernels: one that leaves room for several groups on a core, and the largest.
    constexpr std::size_t small_table = 1024, largest_on_cpu = 1 << 20;
    const bool cooperates = work.strategy().cooperates;
    const std::size_t table_bytes =
        cooperates ? local_room(work.device()) : std::min(work.device().local_memory, largest_on_cpu) - 1024;
    const std::size_t n = in.size(), bins = counts.size();
    const std::size_t room = bins <= small_table ? small_table : table_bytes / sizeof(std::uint32_t) - 1;
    // Reading the input this often is still quicker than an atomic addition to global memory for each element.
    const std::size_t windows = divide_up(bins, room), most_windows = cooperates ? 8 : 2;
    work.fill(counts.elements, nullptr);
    if (windows > most_windows) {
        const sweep_plan plan = plan_sweep(work, in, static_cast<int>(room));
        const auto slots = static_cast<int>(std::bit_floor(local_room(work.device()) / sizeof(uint2)));
        return work.launch({"histogram", plan.range()}, count_through_cache, plan.pass, slots, in, wide(n),
                           counts.flat());
    }
    for (std::size_t window = 0; window < windows; ++window) {
        const std::size_t first = bins * window / windows, count = bins * (window + 1) / windows - first;
        const sweep_plan plan = plan_sweep(work, in, static_cast<int>(count));
        work.launch({"histogram", plan.range()}, count_locally, plan.pass, static_cast<int>(room),
                    windows > 1 ? std::optional(static_cast<int>(first)) : std::nullopt, in, wide(n),
                    counts.slice(first, count));
    }
}

event histogram(const any_view& in, const typed_buffer& counts, const call_site& site) {
    job work("histogram", in, site);
    work.separate(in, counts);
    work.fit([&] { count_elements(work, in, counts); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
