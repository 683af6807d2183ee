#include <quoth/codegen/detail/codegen.hpp>
#include <quoth/dsl/language.hpp>
#include <quoth/quotation.hpp>

namespace quoth::detail::codegen {

std::shared_ptr<const analysed_kernel> subgroup_check_kernel(int items) {
    const auto check_lanes = [items](_1D r, array<int> verdicts) {
        r.require_local_size(items);
        const val<int> item = r.local_id(), lane = r.lane_id(), first = item - lane;
        const val<int> lanes = min(items - first, r.subgroup_size()), opposite = lanes - 1 - lane;
        const auto mask_where = [&](const auto& holds) {
            var<std::uint64_t> mask;
            for (auto other : loop(lanes)) mask |= cast<std::uint64_t>(holds(first + other)) << other;
            return val<std::uint64_t>(mask);
        };
        const auto token_of = [](const val<int>& of) { return cast<std::uint64_t>(of) * 0x9E3779B97F4A7C15U; };
        var<bool> right = subgroup_shuffle(token_of(item), opposite) == token_of(first + opposite);
        right &= subgroup_shuffle_up(item, 3) == cond(lane >= 3, item - 3, item);
        right &= subgroup_ballot(item % 3 == 0) == mask_where([](const val<int>& of) { return of % 3 == 0; });
        right &= subgroup_match(cast<std::uint8_t>(item % 5)) ==
                 mask_where([&](const val<int>& of) { return of % 5 == item % 5; });
        right &= subgroup_inclusive_scan(lane + 1, std::plus<>{}) == (lane + 1) * (lane + 2) / 2;
        const local_array<int> shared(items);
        shared[item] = item;
        subgroup_barrier();
        right &= shared[first + opposite] == first + opposite;
        verdicts[item] = right;
    };
    return quote("check_subgroups", check_lanes).kernel();
}

}  // namespace quoth::detail::codegen
