#include "runtime/algorithm/search/bounds.hpp"

#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// Layer j, from 1, has the last of each 2^(bits j) sorted elements. A search of a large table would fetch a cache line
/// for each halving; in the layers, one line serves for `bits` of them.
struct layers {
    using parts = bundle<any_array, int, val<int>>;
    any_array all;
    int bits;
    val<int> count;
};

/// An item for each element of the first layer.
void fill_layers(const _1D& r, const reader& sorted, const position& n, const layers& out) {
    const position end = (r.global_id<std::int64_t>() + 1) << out.bits;
    const any_val x = sorted[end - 1];
    var<std::int64_t> start;
    for (auto shift : loop(out.bits, (out.count + 1) * out.bits, out.bits)) {
        if_((end >> shift << shift) == end, [&] { out.all[start + (end >> shift) - 1] = x; });
        start += n >> shift;
    }
}

/// An item searches for `ways` values at a time, a group's width apart, among `count` elements, of which there is at
/// least one.
template <class Index>
void search_in_step(const _1D& r, int group, int ways, int rounds, bound wanted, const operation& less,
                    const reader& sorted, const val<Index>& count, const std::optional<layers>& above,
                    const reader& values, const any_array& out) {
    r.require_local_size(group);
    const position own = group_of(r) * (group * ways * rounds) + r.local_id();
    const any_private_array value(values.type(), ways);
    const private_array<Index> low(ways);
    const auto lies_before = [&](const any_val& element, const val<int>& k) {
        return wanted == bound::lower ? less.sorts_before(element, value[k]) : !less.sorts_before(value[k], element);
    };
    const auto by_halving = [&] {
        var<Index> length = count;
        const auto halve = [&] {
            const val<Index> half = length >> 1;
            for (auto k : unrolled(ways)) low[k] += half & -cast<Index>(lies_before(sorted[low[k] + half], k));
            length -= half;
        };
        while_([&] { return length > 1; }, halve);
        for (auto k : unrolled(ways)) low[k] += lies_before(sorted[low[k]], k);
    };
    const auto descend = [&](const val<Index>& length, callback<any_val(const val<Index>&)> element) {
        for (auto k : unrolled(ways)) low[k] <<= above->bits;
        for (auto bit : loop(above->bits).unroll(1))
            for (auto k : unrolled(ways)) {
                const val<Index> step = Index{1} << (above->bits - 1 - bit), next = low[k] + step;
                low[k] += step & -cast<Index>((next <= length) & lies_before(element(min(next, length) - 1), k));
            }
    };
    const auto by_layers = [&] {
        var<Index> start = above->all.size();
        for (auto level : loop(above->count)) {
            const val<Index> length = count >> (above->count - level) * above->bits;
            start -= length;
            descend(length, [&](const val<Index>& i) { return any_val(above->all[start + i]); });
        }
        descend(count, [&](const val<Index>& i) { return sorted[i]; });
    };
    // An item that is past the end must read nothing that another writes.
    const auto load_from = [&](const position& first) {
        for (auto k : unrolled(ways)) value[k] = values[cond(first + k * group < out.size(), first + k * group, first)];
    };
    const auto search = [&] {
        for (auto k : unrolled(ways)) low[k] = 0;
        above ? by_layers() : by_halving();
    };
    const auto store_from = [&](const position& first) {
        for (auto k : unrolled(ways)) if_(first + k * group < out.size(), [&] { out[first + k * group] = low[k]; });
    };
    if (rounds == 1) {
        if_(own < out.size(), [&] { load_from(own), search(), store_from(own); });
        return;
    }
    // Values that are sorted, or alike, mostly have the answer of the one before.
    const auto all_lie_at = [&](const val<Index>& place) {
        const any_val below = sorted[max(place - 1, 0)], next = sorted[min(place, count - 1)];
        const auto fits = [&](const val<int>& k) {
            return ((place == 0) | lies_before(below, k)) & ((place == count) | !lies_before(next, k));
        };
        var<bool> all = fits(ways - 1);
        if_(all, [&] {
            for (auto k : unrolled(ways - 1)) all &= fits(k);
        });
        return val<bool>(all);
    };
    for (auto first : loop(own, min(own + group * ways * rounds, out.size()), group * ways).unroll(1)) {
        const val<Index> latest = low[ways - 1];
        load_from(first);
        if_(all_lie_at(latest), [&] {
            for (auto k : unrolled(ways)) low[k] = latest;
        }).else_(search);
        store_from(first);
    }
}

/// None for a table that stays in the first-level cache, or that too few values are sought in.
std::optional<given_t<layers>> layers_for(job& work, const any_view& sorted, std::size_t values) {
    constexpr std::size_t cached_bytes = 128 << 10;
    const std::size_t n = sorted.size(), bytes = sorted.type()->size, line = work.strategy().cooperates ? 32 : 64;
    if (n * bytes <= cached_bytes || values < std::max(n / 8, cached_bytes) || 4 * bytes > line) return std::nullopt;
    const int bits = static_cast<int>(std::bit_width(line / bytes)) - 1,
              count = (static_cast<int>(std::bit_width(n)) - 1) / bits;
    std::size_t total = 0;
    for (int level = 1; level <= count; ++level) total += n >> level * bits;
    const given_t<layers> made{work.scratch(sorted.type(), total), bits, count};
    work.launch({"search_layers", _1D(n >> bits)}, fill_layers, sorted, wide(n), made);
    return made;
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
    const std::optional<given_t<layers>> above = layers_for(work, sorted, out.size());
    const int rounds = chosen.cooperates ? 1 : 64;
    const launch_site<1> site{"search_sorted", groups_of(group, divide_up(out.size(), group * ways * rounds))};
    if (sorted.size() <= INT32_MAX / 2)
        work.launch(site, search_in_step<int>, group, ways, rounds, wanted, less, sorted,
                    static_cast<int>(sorted.size()), above, values, out.flat());
    else
        work.launch(site, search_in_step<std::int64_t>, group, ways, rounds, wanted, less, sorted, wide(sorted.size()),
                    above, values, out.flat());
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
