#include "runtime/launch/requirements.hpp"

#include "runtime/launch/groups.hpp"

#include <fmt/format.h>

namespace quoth::detail {

void require_room(const std::string& kernel, const device_state& device, const memory_need& need, location where) {
    if (need.bytes > need.room)
        fail(failure::device,
             fmt::format("kernel \"{}\" needs {} of {}, but the limit on {} is {}", kernel,
                         byte_size(static_cast<double>(need.bytes)), need.what, device.described.name,
                         byte_size(static_cast<double>(need.room))),
             where, "Make it smaller, or keep the data in a buffer.");
}

void check_requirements(const codegen::analysed_kernel& kernel, const device_state& device, location where) {
    const std::string& name = kernel.tree.kernel.name;
    const codegen::facts& facts = kernel.facts;
    const quoth::device& on = device.described;
    const auto refuse = [&](std::string_view needs, std::string_view remedy) {
        fail(failure::device, fmt::format("kernel \"{}\" needs {}, which {} lacks", name, needs, on.name), where,
             remedy);
    };
    if (facts.needs_double && !on.has_double)
        refuse("double (cl_khr_fp64)", "Use float, also in literals (0.5f) and as the arguments of math functions, or "
                                       "choose with with_precision.");
    if (facts.needs_atomics64 && !on.has_atomics64)
        refuse("64-bit atomics (cl_khr_int64_base_atomics and _extended_atomics)", "Use atomics of 32 bits.");
    if (facts.needs_images && !on.has_images) refuse("images", "Pass the pixels in an array.");
    if (facts.needs_3d_image_writes && !has_extension(on, "cl_khr_3d_image_writes"))
        refuse("writes to 3-dimensional images (cl_khr_3d_image_writes)",
               "Write to an array, and copy that to the image.");
    if (facts.needs_matrix_units && !device.can.matrix_units)
        refuse("tensor cores",
               "Make its subgroup_matrices with device().has_tensor_cores, which follows QUOTH_WITHOUT.");

    if (facts.has_narrow_masks && on.subgroup_size > 32)
        refuse("subgroups that fit its masks of 32 bits",
               "Ask for masks of std::uint64_t, or set QUOTH_SUBGROUP to 32 or less.");

    const std::size_t items = std::max<std::size_t>(items_in(kernel.tree.required_group, kernel.tree.rank), 1);
    if (items > on.max_group_size)
        refuse(fmt::format("groups of {} items", items), fmt::format("Require at most {}.", on.max_group_size));

    const auto lanes = static_cast<std::size_t>(device.can.subgroup_size);
    const std::size_t subgroups = (items + lanes - 1) / lanes;
    const std::size_t local_bytes = facts.local_bytes + subgroups * facts.local_bytes_per_subgroup;
    require_room(name, device, {local_bytes, on.local_memory, "local memory"}, where);
    // A compiler can often do without what is not declared, and one that cannot says so. Only a stack overflows.
    require_room(name, device, {facts.declared_private_bytes, device.can.private_bytes, "private memory"}, where);
    require_room(name, device, {facts.private_bytes, private_budget(device) / items, "private memory"}, where);
    require_room(name, device, {facts.constant_bytes, device.constant_memory, "constant memory"}, where);
}

}  // namespace quoth::detail
