#include "runtime/algorithm/search/bounds.hpp"

#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// An item searches for `ways` values, a group's width apart, among `count` elements, of which there is at least one.
template <class Index>
void search_in_step(const _1D& r, int group, int ways, bound wanted, const operation& less, const reader& sorted,
                    const val<Index>& count, const reader& values, const any_array& out) {
    r.require_local_size(group);
    const position first = group_of(r) * (group * ways) + r.local_id();
    const any_private_array value(values.type(), ways);
    const private_array<Index> low(ways);
    const auto lies_before = [&](const val<Index>& i, const val<int>& k) {
        return wanted == bound::lower ? less.sorts_before(sorted[i], value[k])
                                      : !less.sorts_before(value[k], sorted[i]);
    };
    // An item that is past the end must read nothing that another writes.
    if_(first < out.size(), [&] {
        for (auto k : unrolled(ways)) value[k] = values[cond(first + k * group < out.size(), first + k * group, first)];
        var<Index> length = count;
        const auto halve = [&] {
            const val<Index> half = length >> 1;
            for (auto k : unrolled(ways)) low[k] += half & -cast<Index>(lies_before(low[k] + half, k));
            length -= half;
        };
        while_([&] { return length > 1; }, halve);
        for (auto k : unrolled(ways)) low[k] += lies_before(low[k], k);
        for (auto k : unrolled(ways)) if_(first + k * group < out.size(), [&] { out[first + k * group] = low[k]; });
    });
}

}  // namespace

void find_bounds(job& work, bound wanted, const any_view& sorted, const any_view& values, const typed_buffer& out,
                 const operation& less) {
    if (sorted.size() == 0) return work.fill(out, nullptr);
    const strategy& chosen = work.strategy();
    // A GPU first needs enough items.
    const bool fills_device = out.size() >= work.device().cores * std::size_t{8192};
    const int ways = fitting(values.type(), 64, !chosen.cooperates ? 16 : fills_device ? 4 : 1);
    const int group = chosen.cooperates ? group_within(work.device(), 256, 0) : 1;
    const launch_site<1> site{"search_sorted", groups_of(group, divide_up(out.size(), group * ways))};
    if (sorted.size() <= INT32_MAX)
        work.launch(site, search_in_step<int>, group, ways, wanted, less, sorted, static_cast<int>(sorted.size()),
                    values, out.flat());
    else
        work.launch(site, search_in_step<std::int64_t>, group, ways, wanted, less, sorted, wide(sorted.size()), values,
                    out.flat());
}

event search_sorted(bound wanted, const any_view& sorted, const any_view& values, const typed_buffer& out,
                    const any_function& less, const call_site& site) {
    job work(wanted == bound::lower ? "lower_bound" : "upper_bound", sorted, site);
    work.accept(values);
    const operation order = work.accept(less);
    work.separate(sorted, out);
    work.separate(values, out, aliasing::same_elements);
    work.match(values.shape(), out.shape());
    work.require_range(out, sorted.size());
    work.fit([&] { find_bounds(work, wanted, sorted, values, out, order); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
