// Contract: `counts[b]` becomes the number of elements equal to b; other elements are skipped. The elements are
// integers, and the counts have 32 or 64 bits.
//
// Method: each group counts in local memory and adds its bins to the result. With more bins than fit there, items add
// straight to the result.
//
// Scratch: none.
#pragma once

#include <quoth/algorithm/sweep.hpp>

namespace quoth {
namespace detail {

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
        std::size_t room = counts.size() <= 1024 ? 1024 : std::bit_floor(local_room(work.device()) / 4 - 1);
        if (counts.size() > room) room = 0;
        const sweep shape(work, n, sizeof(T), static_cast<int>(std::min(counts.size(), room)));
        const auto kernel = [&](const _1D& r, const auto& from, const position& size, const array<Count>& to) {
            if (room == 0)
                return shape.elements(r, from, size, [&](const val<T>& x) {
                    const auto bin = cast<std::uint64_t>(x);
                    if_(bin < to.template size<std::uint64_t>(), [&] { atomic_add(to[bin], 1); });
                });
            // A spare bin takes what is out of range, which is cheaper than a branch.
            const val<int> bins = to.size();
            const local_array<std::uint32_t> own(room + 1);
            for (auto b : loop(r.local_id(), bins, shape.group)) own[b] = 0U;
            barrier();
            shape.elements(r, from, size, [&](const val<T>& x) {
                count_one(shape.group, own[min(cast<index>(x), cast<index>(bins))]);
            });
            barrier();
            for (auto b : loop(r.local_id(), bins, shape.group)) if_(own[b] != 0, [&] { atomic_add(to[b], own[b]); });
        };
        work.fill(flat(counts), Count{0});
        work.launch("histogram", shape.range(), {shape.group, shape.loads, static_cast<int>(room)}, kernel, viewed,
                    wide(n), flat(counts));
        return conclude<Order>(work);
    }
};

}  // namespace detail

/// `histogram(bin_indices, counts)` overwrites `counts` with how often each index occurs.
inline constexpr detail::histogram_function histogram{};

}  // namespace quoth
