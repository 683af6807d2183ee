// Contract: `counts[b]` becomes the number of elements equal to b; other elements are skipped. The elements are
// integers, and the counts have 32 or 64 bits.
//
// Method: each group counts in local memory and adds its bins to the result. With more bins than fit there, items add
// straight to the result.
//
// Scratch: none.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth {
namespace detail {

/// Calls `visit` on all `n` elements, shared out over all groups: strided with `loads` in flight, or in blocks.
template <class In, class Visit>
void visit_all(const _1D& r, int group, int loads, const In& in, const position& n, const Visit& visit) {
    const position groups = r.num_groups<std::int64_t>();
    if (group == 1) {
        const position block = (n + groups - 1) / groups;
        for (auto i : loop(group_of(r) * block, min((group_of(r) + 1) * block, n))) visit(in[i]);
        return;
    }
    var<std::int64_t> next = group_of(r) * (group * loads) + r.local_id();
    while_([&] { return next + (loads - 1) * group < n; },
           [&] {
               const private_array<value_t<decltype(in[0])>> x(loads);
               for (auto k : unrolled(loads)) x[k] = in[next + k * group];
               for (auto k : unrolled(loads)) visit(x[k]);
               next += groups * (group * loads);
           });
    for (auto i : loop(next, n, group)) visit(in[i]);
}

/// The shape of a launch of `visit_all`, in which no group meets 2^32 elements.
struct sweep {
    sweep(const sequence& work, std::size_t n, std::size_t element_bytes) {
        const bool cpu = work.kind() == device_kind::cpu;
        const gpu_tuning& tuned = gpu_tuning_of(work);
        group = cpu ? 1 : group_within(work.device(), tuned.histogram_group, 0);
        loads = std::clamp(tuned.reduce_bytes / static_cast<int>(element_bytes), 1, 16);
        const int per_core =
            cpu ? any_cpu_tuning.blocks_per_core : tuned.groups_per_core * tuned.group / tuned.histogram_group;
        const std::size_t most = std::max(work.device().cores * static_cast<std::size_t>(per_core), (n >> 31) + 1);
        groups = std::min(divide_up(n, cpu ? any_cpu_tuning.block : group * loads), most);
    }

    int group, loads;
    std::size_t groups;
};

/// Adds one to a counter in local memory.
inline void count_one(int group, basic_element<std::uint32_t>&& counter) {
    if (group == 1)
        std::move(counter) += 1U;
    else
        atomic_add(std::move(counter), 1U);
}

struct histogram_function {
    template <input In, class Count, int Rank, ordering Order = unordered>
    auto operator()(const In& in, const buffer<Count, Rank>& counts, const Order& order = {},
                    location where = location::current()) const {
        using T = element_t<In>;
        static_assert(std::is_integral_v<T> || std::is_enum_v<T>,
                      "histogram takes the integer index of each element's bin: compute it with mapped");
        static_assert(std::is_integral_v<Count> && sizeof(Count) >= 4,
                      "the counts of a histogram are integers of 32 or 64 bits");
        using index = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
        job work("histogram", owner_of(in, where), order_among(order), where);
        const auto viewed = work.accept(in);
        work.separate(viewed, counts);
        const std::size_t n = viewed.shape().size();
        const sweep shape(work, n, sizeof(T));
        std::size_t room = counts.size() <= 1024 ? 1024 : std::bit_floor(local_room(work.device()) / 4 - 1);
        if (counts.size() > room) room = 0;
        const auto kernel = [&](const _1D& r, const auto& from, const position& size, const array<Count>& to) {
            r.require_local_size(shape.group);
            if (room == 0)
                return visit_all(r, shape.group, shape.loads, from, size, [&](const val<T>& x) {
                    const auto bin = cast<std::uint64_t>(x);
                    if_(bin < to.template size<std::uint64_t>(), [&] { atomic_add(to[bin], 1); });
                });
            // A spare bin takes what is out of range, which is cheaper than a branch.
            const val<int> bins = to.size();
            const local_array<std::uint32_t> own(room + 1);
            for (auto b : loop(r.local_id(), bins, shape.group)) own[b] = 0U;
            barrier();
            visit_all(r, shape.group, shape.loads, from, size,
                      [&](const val<T>& x) { count_one(shape.group, own[min(cast<index>(x), cast<index>(bins))]); });
            barrier();
            for (auto b : loop(r.local_id(), bins, shape.group)) if_(own[b] != 0, [&] { atomic_add(to[b], own[b]); });
        };
        work.fill(flat(counts), Count{0});
        work.launch("histogram", groups_of(shape.group, shape.groups),
                    {shape.group, shape.loads, static_cast<int>(room)}, kernel, viewed, wide(n), flat(counts));
        return conclude<Order>(work);
    }
};

}  // namespace detail

/// `histogram(bin_indices, counts)` overwrites `counts` with how often each index occurs.
inline constexpr detail::histogram_function histogram{};

}  // namespace quoth
