#include "runtime/launch/groups.hpp"

#include <fmt/format.h>

#include <bit>

namespace quoth::detail {
namespace {

/// Enough for a GPU to hide latency at little cost in registers. A CPU shares out work by the group, so has less.
constexpr std::size_t usual_gpu_group = 256, usual_cpu_group = 64;

std::size_t local_bytes_for(const group_limits& limits, std::size_t items, const device& on) {
    const auto lanes = static_cast<std::size_t>(on.subgroup_size);
    return limits.local_bytes + (items + lanes - 1) / lanes * limits.local_bytes_per_subgroup;
}

std::size_t dividing(std::size_t size, std::size_t most, const device_state& device) {
    const std::size_t power = std::min(size & (~size + 1), most);
    if (device.is_cpu || power >= 64 || size == 0) return std::max<std::size_t>(power, 1);
    while (size % most != 0) --most;
    return most;
}

void choose_group(range_spec& range, const group_limits& limits, const device_state& device) {
    std::size_t most = std::bit_floor(std::min(device.is_cpu ? usual_cpu_group : usual_gpu_group, limits.max_items));
    while (most > 1 && (local_bytes_for(limits, most, device.described) > device.described.local_memory ||
                        most * limits.private_bytes > private_budget(device)))
        most /= 2;
    const auto rank = static_cast<std::size_t>(range.rank);
    for (std::size_t d = rank; d-- > 0;) {
        const std::size_t room = std::bit_floor(std::min(most, device.max_group_extent.at(rank - 1 - d))),
                          size = range.size.at(d);
        if (limits.must_divide && !range.padded)
            range.group.at(d) = dividing(size, room, device);
        else if (size >= room || (rank == 1 && !range.padded))
            range.group.at(d) = room;
        else
            range.group.at(d) = std::bit_ceil(size);
        most /= range.group.at(d);
    }
}

}  // namespace

std::size_t items_in(const std::array<std::size_t, 3>& sizes, int rank) {
    std::size_t items = 1;
    bool overflows = false;
    for (std::size_t d = 0; d < static_cast<std::size_t>(rank); ++d) {
        if (sizes[d] == 0) return 0;
        overflows = __builtin_mul_overflow(items, sizes[d], &items) || overflows;
    }
    return overflows ? SIZE_MAX : items;
}

std::size_t private_budget(const device_state& device) { return std::size_t{device.is_cpu ? 4U : 32U} << 20; }

void settle_group(const kernel_state& kernel, range_spec& range, const group_limits& limits, location where) {
    const device_state& device = kernel.provider.device;
    const auto rank = static_cast<std::size_t>(range.rank);
    const auto refuse = [&](std::string_view why, std::string_view remedy) {
        kernel.refuse(fmt::format("a group of {} {}", describe(range.group, range.rank), why), where, remedy);
    };
    if (limits.required[0] != 0 && range.group[0] != 0 && range.group != limits.required)
        refuse("is asked for, but the kernel requires " + describe(limits.required, range.rank),
               "Leave the group's size out.");
    if (limits.required[0] != 0) range.group = limits.required;
    if (range.group[0] == 0) choose_group(range, limits, device);

    const std::size_t items = items_in(range.group, range.rank);
    if (items > limits.max_items)
        refuse(fmt::format("is more than the {} items that the device allows it", limits.max_items),
               "Use a smaller one.");
    for (std::size_t d = 0; d < rank; ++d) {
        if (range.group[d] > device.max_group_extent[rank - 1 - d])
            refuse(
                fmt::format("is more than the device's {} in dimension {}", device.max_group_extent[rank - 1 - d], d),
                "Use a smaller one.");
        if (limits.must_divide && !range.padded && range.size[d] % range.group[d] != 0)
            refuse("does not divide the range, " + describe(range.size, range.rank),
                   "Choose one that does; or launch with .padded(), and keep the extra items from the arrays.");
    }
    if (const std::size_t bytes = local_bytes_for(limits, items, device.described);
        bytes > device.described.local_memory)
        refuse(fmt::format("needs {} of local memory, but the device has {}", byte_size(static_cast<double>(bytes)),
                           byte_size(static_cast<double>(device.described.local_memory))),
               "Use less local memory, or a smaller group.");
    if (items * limits.private_bytes > private_budget(device))
        refuse(fmt::format("needs {} of private memory, but the limit is {}",
                           byte_size(static_cast<double>(items * limits.private_bytes)),
                           byte_size(static_cast<double>(private_budget(device)))),
               "Use smaller private arrays, or a smaller group.");
    // Drivers count groups in 32 bits.
    std::array<std::size_t, 3> groups{};
    for (std::size_t d = 0; d < rank; ++d) groups[d] = (range.size[d] + range.group[d] - 1) / range.group[d];
    if (items_in(groups, range.rank) > INT32_MAX)
        refuse("cuts the range, " + describe(range.size, range.rank) + ", into more than 2^31 - 1 groups",
               "Use a larger group, or a loop in the kernel.");
}

grid grid_of(const range_spec& range) {
    const auto rank = static_cast<std::size_t>(range.rank);
    grid made{static_cast<cl_uint>(rank)};
    for (std::size_t d = 0; d < rank; ++d) {
        made.local[rank - 1 - d] = range.group[d];
        made.global[rank - 1 - d] = (range.size[d] + range.group[d] - 1) / range.group[d] * range.group[d];
    }
    return made;
}

void require_countable(const kernel_state& kernel, const grid& items, location where) {
    const std::size_t longest = std::ranges::max(items.global);
    if (kernel.provider.device.quirks.counts_items_in_32_bits && longest > UINT32_MAX)
        kernel.refuse(
            fmt::format("it takes {} work-items in one dimension, but the driver's limit is 2^32 - 1", longest), where,
            "Launch it on slices, use a range of two dimensions, or loop in the kernel.");
}

std::size_t local_argument_bytes(const kernel_state& kernel, const resolved_list& arguments) {
    constexpr std::size_t absurd = std::size_t{1} << 40;
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const parameter_type& type = kernel.parameters[i].type;
        if (type.kind == parameter_kind::local_array) bytes += std::min(arguments[i].count, absurd) * type.type->size;
    }
    return bytes;
}

}  // namespace quoth::detail
