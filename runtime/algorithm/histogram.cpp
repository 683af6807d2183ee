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

/// `x` if that is one of the `bins`, and otherwise their number. A negative index becomes a large one.
val<std::uint32_t> bin_or_spare(const any_val& x, const val<int>& bins) {
    if (x.type()->size == 8) return min(cast<std::uint64_t>(x), cast<std::uint64_t>(bins));
    return min(cast<std::uint32_t>(x), cast<std::uint32_t>(bins));
}

/// Lets `count` add to a group's `own` counters, and adds the first `bins` of them to `counts` from `first` on.
void with_own_counters(const _1D& r, int group, const local_array<std::uint32_t>& own, const val<int>& first,
                       const val<int>& bins, const any_array& counts, callback<void()> count) {
    for (auto b : loop(r.local_id(), bins, group)) own[b] = 0U;
    barrier();
    count();
    barrier();
    for (auto b : loop(r.local_id(), bins, group)) if_(own[b] != 0, [&] { atomic_add(counts[first + b], own[b]); });
}

/// For at most `room` bins. A spare one takes what is out of range, which is cheaper than a branch.
void count_locally(const _1D& r, sweep pass, int room, const reader& in, const position& n, const any_array& counts) {
    const local_array<std::uint32_t> own(room + 1);
    with_own_counters(r, pass.group, own, 0, counts.size(), counts, [&] {
        pass.elements(r, in, n, [&](const any_val& x) { count_one(pass.group, own[bin_or_spare(x, counts.size())]); });
    });
}

/// For several windows of `room` bins. A group reads its stretch of the input once for each window in its range of
/// values, beginning with that of its first. So data that are sorted, or all alike, are read just once.
void count_in_windows(const _1D& r, sweep pass, int room, const reader& in, const position& n,
                      const any_array& counts) {
    const val<int> bins = counts.size(), windows = (bins + (room - 1)) / room;
    const local_array<std::uint32_t> own(room + 1), least(1), most(1);
    const sweep::stretch part = pass.own_stretch(r, n);
    const val<std::uint32_t> first_bin = bin_or_spare(in[min(part.first, n - 1)], bins - 1);
    if_(r.local_id() == 0, [&] { least[0] = first_bin, most[0] = first_bin; });
    barrier();
    for (auto turn : loop(windows)) {
        const val<int> first = (cast<int>(first_bin) / room + turn) % windows * room, end = min(first + room, bins);
        const val<bool> is_met = (cast<int>(least[0]) < end) & (cast<int>(most[0]) >= first);
        const val<std::uint32_t> width = cond(is_met, end - first, 0);
        with_own_counters(r, pass.group, own, first, width, counts, [&] {
            var<std::uint32_t> own_least = first_bin, own_most = first_bin;
            pass.elements(r, in, {part.first, cond(is_met, part.end, part.first)}, [&](const any_val& x) {
                const val<std::uint32_t> bin = bin_or_spare(x, bins), place = bin - cast<std::uint32_t>(first);
                own_least = min(own_least, bin);
                own_most = max(own_most, bin);
                if_(pass.group > 1 ? place < width : val<bool>(true),
                    [&] { count_one(pass.group, own[min(place, width)]); });
            });
            if_(turn == 0, [&] { atomic_min(least[0], own_least), atomic_max(most[0], own_most); });
        });
    }
}

}  // namespace

void count_elements(job& work, const any_view& in, const typed_buffer& counts) {
    // Two sizes of table, and so two kernels: one that leaves room for several groups on a core, and the largest.
    constexpr std::size_t small_table = 1024, largest_on_cpu = 1 << 20;
    const bool cooperates = work.strategy().cooperates;
    const std::size_t table_bytes =
        cooperates ? local_room(work.device()) : std::min(work.device().local_memory, largest_on_cpu) - 1024;
    const std::size_t n = in.size(), bins = counts.size();
    const std::size_t room = bins <= small_table ? small_table : table_bytes / sizeof(std::uint32_t) - 3;
    // Reading the input this often is still quicker than an atomic addition to global memory for each element.
    const std::size_t windows = divide_up(bins, room), most_windows = cooperates ? 8 : 2;
    work.fill(counts.elements, nullptr);
    if (bins == 0 || n == 0) return;
    const sweep_plan plan = plan_sweep(work, in, static_cast<int>(windows > most_windows ? room : bins));
    const launch_site<1> site{"histogram", plan.range()};
    const auto slots = static_cast<int>(std::bit_floor(local_room(work.device()) / sizeof(uint2)));
    if (windows > most_windows)
        work.launch(site, count_through_cache, plan.pass, slots, in, wide(n), counts.flat());
    else
        work.launch(site, windows > 1 ? count_in_windows : count_locally, plan.pass, static_cast<int>(room), in,
                    wide(n), counts.flat());
}

event histogram(const any_view& in, const typed_buffer& counts, const call_site& site) {
    job work("histogram", in, site);
    work.separate(in, counts);
    work.fit([&] { count_elements(work, in, counts); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
