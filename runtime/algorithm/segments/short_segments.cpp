// Sorts of segments so short that an element's place is best found by counting those that come before it.
#include "runtime/algorithm/merge/merge_pass.hpp"
#include "runtime/algorithm/segments/segments.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Each item sorts one segment of up to `most`, and the group moves them all through local memory.
void rank_in_registers(const _1D& r, int group, int most, const operation& less, const segment_bounds& of,
                       const sort_input& in, const sort_output& out) {
    r.require_local_size(group);
    const position first_segment = group_of(r) * group, start = of.begin(first_segment);
    const auto place_of = [&](const val<int>& own) {
        return cast<int>(of.begin(min(first_segment + own, of.count)) - start);
    };
    const val<int> count = place_of(group), first = place_of(r.local_id()), length = place_of(r.local_id() + 1) - first;
    const any_local_array staged(in.element_type(), group * most + group * most / 32);
    // Keeps even segments in different banks.
    const auto at = [&](const val<int>& i) { return staged[i + (i >> 5)]; };
    const auto for_each_own = [&](callback<void(const val<int>& k, const val<int>& i)> visit) {
        for (auto k : unrolled(most))
            if_(k * group + r.local_id() < count, [&] { visit(k, k * group + r.local_id()); });
    };
    const any_private_array held(in.element_type(), most);
    for_each_own([&](const val<int>& k, const val<int>& i) { held[k] = in[start + i]; });
    for_each_own([&](const val<int>& k, const val<int>& i) { at(i) = held[k]; });
    barrier();
    if_(length > 1, [&] {
        rank_few(
            most, length, in, less, [&](const val<int>& k) { return any_val(at(first + k)); },
            [&](const val<int>& rank, const any_val& x) { at(first + rank) = x; });
    });
    barrier();
    for_each_own([&](const val<int>&, const val<int>& i) { out.store(start + i, at(i)); });
}

/// For a CPU: each item sorts `count` segments, of up to `most`.
void rank_in_blocks(const _1D& r, int count, int most, const operation& less, const segment_bounds& of,
                    const sort_input& in, const sort_output& out) {
    r.require_local_size(1);
    for (auto segment : loop(group_of(r) * count, min((group_of(r) + 1) * count, of.count)).unroll(1)) {
        const position first = of.begin(segment);
        const val<int> length = of.end(segment) - first;
        if_(length > 0, [&] {
            rank_few(
                most, length, in, less, [&](const val<int>& k) { return in[first + k]; },
                [&](const val<int>& rank, const any_val& x) { out.store(first + rank, x); });
        });
    }
}

}  // namespace

bool sort_short_segments(job& work, const keyed_views& source, const segments& of, const keyed_buffers& target,
                         const operation& less) {
    if (!work.strategy().cooperates) {
        constexpr int count = 1024;
        if (of.longest > 8) return false;
        work.launch({"sort_segments", groups_of(1, divide_up(of.count(), count))}, rank_in_blocks, count,
                    of.longest <= 4 ? 4 : 8, less, of.given(), source.given(), target.given());
        return true;
    }
    const std::size_t most = std::max<std::size_t>(4 * divide_up(of.longest, 4), 8),
                      bytes = source.element_type()->size * most;
    if (most > 32 || bytes > 128) return false;
    const int group = group_within(work.device(), most > 16 ? 128 : 256, bytes + bytes / 32 + 1);
    work.launch({"sort_segments", groups_of(group, divide_up(of.count(), group))}, rank_in_registers, group,
                static_cast<int>(most), less, of.given(), source.given(), target.given());
    return true;
}

}  // namespace quoth::detail::algorithms
