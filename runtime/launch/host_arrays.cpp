#include "runtime/launch/host_arrays.hpp"

namespace quoth::detail {

void host_arrays::arrange(const kernel_state& kernel, std::span<const argument> given, resolved_list& arguments,
                          location where) {
    std::vector<member> all;
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (given[i].is != argument::kind::host || arguments[i].count == 0) continue;
        const kernel_parameter& parameter = kernel.parameters[i];
        const bool used = parameter.read || parameter.written;
        all.push_back({i, static_cast<std::byte*>(given[i].value.host->current().data),
                       arguments[i].count * parameter.type.type->size,
                       used && parameter.type.kind != parameter_kind::out_array, parameter.written});
    }
    std::ranges::sort(all, std::less{}, &member::start);
    clusters_.clear();
    for (const member& each : all) {
        if (clusters_.empty() || !std::less{}(each.start, clusters_.back().start + clusters_.back().bytes))
            clusters_.push_back({each.start, 0, {}, kernel.provider.device.is_cpu});
        cluster& joined = clusters_.back();
        const auto skipped = static_cast<std::size_t>(each.start - joined.start);
        const kernel_parameter& parameter = kernel.parameters[each.argument];
        if (skipped % parameter.type.type->size != 0)
            kernel.refuse(each.argument, "it overlaps another container, but not by whole elements", where,
                          "Pass a copy of one of them.");
        joined.bytes = std::max(joined.bytes, skipped + each.bytes);
        joined.in_place = joined.in_place && reinterpret_cast<std::uintptr_t>(each.start) % parameter.alignment == 0;
        joined.members.push_back(each);
        arguments[each.argument].storage = joined.start;
        arguments[each.argument].offset = skipped / parameter.type.type->size;
    }
}

void host_arrays::upload(submission& commands, resolved_list& arguments) {
    staging_.resize(clusters_.size());
    for (std::size_t c = 0; c < clusters_.size(); ++c) {
        cluster& each = clusters_[c];
        if (each.in_place) {
            const bool written = std::ranges::any_of(each.members, &member::downloads);
            const cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (written ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
            each.memory = commands.provider.create_buffer(each.bytes, flags, each.start, commands.where);
        } else {
            if (staging_[c].first != each.bytes)
                staging_[c] = {each.bytes,
                               commands.provider.create_buffer(each.bytes, CL_MEM_READ_WRITE, nullptr, commands.where)};
            each.memory = staging_[c].second;
            if (std::ranges::any_of(each.members, &member::uploads))
                enqueue_write(commands, each.memory(), 0, each.bytes, each.start, false);
        }
        for (const member& m : each.members) arguments[m.argument].memory = each.memory();
    }
}

// Reading a buffer into the memory that it uses is how OpenCL is asked to bring that up to date.
void host_arrays::download(submission& commands) {
    for (const cluster& each : clusters_)
        for (const member& m : each.members)
            if (m.downloads)
                enqueue_read(commands, each.memory(), static_cast<std::size_t>(m.start - each.start), m.bytes, m.start,
                             false);
    clusters_.clear();
}

}  // namespace quoth::detail
