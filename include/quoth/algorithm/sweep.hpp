// One pass over an input by a fixed number of groups, in no particular order.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth::detail {

/// An item's elements: `loads` of them, `step` apart, from `first`. Those past the end repeat the last.
template <class T>
struct batch {
    array<T> elements;
    int loads, step;
    position first, n;
    bool whole;

    val<T> operator[](const val<int>& k) const { return elements[k]; }

    /// Calls `visit(element)` on those from the `skipped`-th on that exist.
    template <class Visit>
    void for_each(int skipped, const Visit& visit) const {
        for (auto k : loop(skipped, loads).unroll())
            if_(whole ? val<bool>(true) : first + k * step < n, [&] { visit((*this)[k]); });
    }
};

/// Calls `take(batch)` for the batches from `start` on, `stride` apart. A batch is fetched in one round of the loop and
/// taken in the next, since NVIDIA's compiler would otherwise keep only five of its loads in flight.
template <class T, class In, class Take>
void for_each_batch(const In& in, const position& n, const position& start, const position& stride, int step, int loads,
                    const Take& take) {
    const private_array<T> x(loads);
    var<std::int64_t> next = start;
    var<bool> whole;
    const auto fetch_next = [&] {
        whole = next + (loads - 1) * step < n;
        if_(whole, [&] { fetch(x, loads, in, next, step); });
    };
    fetch_next();
    while_([&] { return val<bool>(whole); },
           [&] {
               take(batch<T>{x, loads, step, next, n, true});
               next += stride;
               fetch_next();
           });
    if_(next < n, [&] {
        fetch_near_end(x, loads, in, next, step, n);
        take(batch<T>{x, loads, step, next, n, false});
    });
}

/// The shape of such a pass, in which no group meets 2^32 elements. On a CPU, each item takes one block. A group ends
/// by combining `results` values, which limits how many groups pay.
struct sweep {
    sweep(const sequence& work, std::size_t n, std::size_t element_bytes, int results) {
        const bool cpu = work.kind() == device_kind::cpu;
        const gpu_tuning& tuned = gpu_tuning_of(work);
        group = cpu ? 1 : group_within(work.device(), tuned.group, element_bytes + 8);
        loads = cpu ? 1 : std::clamp(tuned.sweep_bytes / static_cast<int>(element_bytes), 1, 16);
        const int per_core = cpu ? any_cpu_tuning.blocks_per_core : tuned.groups_per_core;
        const std::size_t wave = work.device().cores * static_cast<std::size_t>(per_core);
        const std::size_t worth_a_wave =
            wave * static_cast<std::size_t>(tuned.elements_per_result * std::max(results, 1));
        const std::size_t waves = cpu ? 1 : std::clamp<std::size_t>(n / worth_a_wave, 1, tuned.sweep_waves);
        const std::size_t most = std::max(wave * waves, (n >> 31) + 1);
        groups = std::min(divide_up(n, cpu ? any_cpu_tuning.block : group * loads), most);
    }

    [[nodiscard]] _1D range() const { return groups_of(group, groups); }

    /// In the kernel: calls `take(batch)` for each of this item's batches of `in`.
    template <class In, class Take>
    void batches(const _1D& r, const In& in, const position& n, const Take& take) const {
        using T = value_t<decltype(in[0])>;
        r.require_local_size(group);
        const position count = r.num_groups<std::int64_t>();
        if (group > 1)
            return for_each_batch<T>(in, n, group_of(r) * (group * loads) + r.local_id(), count * (group * loads),
                                     group, loads, take);
        const position block = (n + count - 1) / count;
        const private_array<T> x(1);
        for (auto i : loop(group_of(r) * block, min((group_of(r) + 1) * block, n))) {
            x[0] = in[i];
            take(batch<T>{x, 1, 1, i, n, true});
        }
    }

    /// In the kernel: calls `visit(element)` for each of this item's elements.
    template <class In, class Visit>
    void elements(const _1D& r, const In& in, const position& n, const Visit& visit) const {
        batches(r, in, n, [&](const auto& some) { some.for_each(0, visit); });
    }

    /// In the kernel: orders the indices that one group meets, in 32 bits.
    [[nodiscard]] val<std::uint32_t> turn_of(const _1D& r, const position& index) const {
        const int tile = group * loads;
        return cast<std::uint32_t>(index / tile / r.num_groups<std::int64_t>() * tile + index % tile);
    }

    int group, loads;
    std::size_t groups;
};

}  // namespace quoth::detail
