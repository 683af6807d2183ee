#include "runtime/algorithm/histogram.hpp"

#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/sweep.hpp"

#include <quoth/algorithm/histogram.hpp>

#include <bit>

namespace quoth::detail::algorithms {
namespace {

void count_globally(const _1D& r, sweep pass, const reader& in, const position& n, const any_array& counts) {
    pass.elements(r, in, n, [&](const any_val& x) {
        const val<std::uint64_t> bin = cast<std::uint64_t>(x);
        if_(bin < cast<std::uint64_t>(counts.size()), [&] { atomic_add(counts[bin], 1); });
    });
}

/// `x` if it is a bin, and otherwise `bins`. A negative index becomes a large one.
val<std::uint32_t> bin_or_spare(const any_val& x, const val<int>& bins) {
    if (x.type()->size == 8) return min(cast<std::uint64_t>(x), cast<std::uint64_t>(bins));
    return min(cast<std::uint32_t>(x), cast<std::uint32_t>(bins));
}

/// For at most `room` bins.
void count_locally(const _1D& r, sweep pass, int room, const reader& in, const position& n, const any_array& counts) {
    // A spare bin takes what is out of range, which is cheaper than a branch.
    const val<int> bins = counts.size();
    const local_array<std::uint32_t> own(room + 1);
    for (auto b : loop(r.local_id(), bins, pass.group)) own[b] = 0U;
    barrier();
    pass.elements(r, in, n, [&](const any_val& x) { count_one(pass.group, own[bin_or_spare(x, bins)]); });
    barrier();
    for (auto b : loop(r.local_id(), bins, pass.group)) if_(own[b] != 0, [&] { atomic_add(counts[b], own[b]); });
}

}  // namespace

void count_elements(job& work, const any_view& in, const typed_buffer& counts) {
    // Two sizes of table, and so two kernels: one that leaves room for several groups on a core, and the largest.
    constexpr std::size_t small_table = 1024;
    const std::size_t large_table = std::bit_floor(local_room(work.device()) / sizeof(std::uint32_t) - 1);
    const std::size_t n = in.size(), bins = counts.size(), room = bins <= small_table ? small_table : large_table;
    const bool fits = bins <= room;
    const sweep_plan plan = plan_sweep(work, in, fits ? static_cast<int>(bins) : 0);
    work.fill(counts.elements, nullptr);
    if (fits)
        work.launch({"histogram", plan.range()}, count_locally, plan.pass, static_cast<int>(room), in, wide(n),
                    counts.flat());
    else
        work.launch({"histogram", plan.range()}, count_globally, plan.pass, in, wide(n), counts.flat());
}

event histogram(const any_view& in, const typed_buffer& counts, const call_site& site) {
    job work("histogram", in, site);
    work.separate(in, counts);
    work.fit([&] { count_elements(work, in, counts); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
