#include "runtime/cli/load.hpp"
#include "runtime/program/disk_cache.hpp"

#include <fmt/format.h>

namespace quoth::detail::cli {

void describe_device(const device& each) {
    fmt::print("     {}, driver {}\n", each.platform, each.driver);
    fmt::print("     {} cores at {} MHz, {} of memory, {} local, groups of up to {}, {}\n", each.cores, each.clock,
               byte_size(static_cast<double>(each.memory)), byte_size(static_cast<double>(each.local_memory)),
               each.max_group_size, each.has_double ? "has double" : "no double");
    fmt::print("     subgroups of {}, {}, {}, {}\n", each.subgroup_size,
               each.groups_progress ? "groups progress" : "no progress between groups",
               each.has_tensor_cores ? "has matrix units" : "no matrix units",
               each.has_images ? "has images" : "no images");
    if (const std::string& note = each.state().subgroup_note; !note.empty()) fmt::print("     subgroups: {}\n", note);
    if (!each.has_subnormals) fmt::print("     floats below 2^-126 may count as 0\n");
    if (!each.state().has_compiler || !each.state().takes_our_language)
        fmt::print("     cannot build kernels: it has no compiler for OpenCL C 1.2\n");
}

void list_devices() {
    const device chosen = default_device();
    std::size_t index = 0;
    for (const device& each : devices()) {
        fmt::print("{} {}: {} ({}){}\n", each == chosen ? '*' : ' ', index++, each.name, to_string(each.type),
                   each == chosen ? ", the default" : "");
        describe_device(each);
    }
    if (const std::string withheld = environment("QUOTH_WITHOUT"); !withheld.empty())
        fmt::print("QUOTH_WITHOUT={} applies to each.\n", withheld);
}

void show_cache(bool clear) {
    if (disk_cache::folder().empty()) return fmt::print("The cache is off. QUOTH_CACHE=folder turns it on.\n");
    if (clear)
        for (const disk_cache::entry_file& each : disk_cache::entries()) std::filesystem::remove(each.path);
    const std::vector<disk_cache::entry_file> all = disk_cache::entries();
    std::uintmax_t bytes = 0;
    for (const disk_cache::entry_file& each : all) bytes += each.bytes;
    fmt::print("{}: {} program{}, {} of at most {}\n", disk_cache::folder().string(), all.size(),
               all.size() == 1 ? "" : "s", byte_size(static_cast<double>(bytes)),
               byte_size(static_cast<double>(disk_cache::limit())));
}

void check_file(const source_options& source) {
    const program built = load(source);
    if (!built.build_log().empty()) fmt::print("{}\n", built.build_log());
    fmt::print("{} builds on {}\n", source.file, built.state().owner->device.described.name);
    for (const kernel_description& each : built.kernels()) fmt::print("  {}\n", declaration_of(each));
}

}  // namespace quoth::detail::cli
