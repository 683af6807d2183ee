#include "runtime/algorithm/launch/strategy.hpp"

#include "runtime/device/driver.hpp"

#include <algorithm>

namespace quoth::detail::algorithms {

strategy strategy_for(const capabilities& can, const tuning& values) {
    const bool cooperates = !can.runs_items_in_turn;
    const bool has_subgroups = cooperates && can.subgroup_size > 1;
    return {.cooperates = cooperates,
            // A single item would look back one tile at a time, which costs more than the pass that it saves.
            .looks_back = can.groups_progress && has_subgroups,
            .multiplies_by_subgroups = can.fast_matrix_units && has_subgroups,
            .multiplies_small_reals_by_subgroups = can.matrix_units && has_subgroups,
            .multiplies_doubles_by_subgroups = can.double_matrix_units && has_subgroups,
            .gpu = values.gpu,
            .cpu = values.cpu};
}

tiling tiling_for(const device& on, const tile_tuning& tuned, std::size_t bytes, int most_per_item, bool odd,
                  std::size_t spare_bytes) {
    const int lanes = on.subgroup_size;
    const int fits = std::clamp(tuned.bytes / static_cast<int>(bytes), 1, most_per_item);
    const int per_item = odd ? (fits - 1) | 1 : fits;
    // The subgroups' totals need a little, or much where each item is one.
    const std::size_t for_totals = lanes == 1 ? 2 * bytes + 32 : bytes / 16;
    const int group =
        group_within(on, tuned.items, bytes * static_cast<std::size_t>(per_item) + for_totals + spare_bytes);
    return {lanes, std::max(group / lanes, 1), per_item};
}

int fitting(ir::type_ref element, int bytes, int most) {
    return std::clamp(bytes / static_cast<int>(element->size), 1, most);
}

std::size_t local_room(const device& on) { return std::min<std::size_t>(on.local_memory, 48 << 10) - 256; }

int group_within(const device& on, int wanted, std::size_t bytes_per_item) {
    const std::size_t most = std::min(local_room(on) / std::max<std::size_t>(bytes_per_item, 1), on.max_group_size);
    while (wanted > 1 && static_cast<std::size_t>(wanted) > most) wanted /= 2;
    return wanted;
}

}  // namespace quoth::detail::algorithms
