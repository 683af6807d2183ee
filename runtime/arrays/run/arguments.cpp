#include "runtime/arrays/run/arguments.hpp"

namespace quoth::detail::arrays {

program_arguments::program_arguments(const program& code, const snapshot& graph, std::span<const any_strided> results,
                                     std::size_t items) {
    using source = kernel_input::source;
    using kind = argument::kind;
    buffers_.reserve(code.inputs.size());
    for (const kernel_input& each : code.inputs) {
        const auto id = static_cast<std::size_t>(each.id);
        if (each.from == source::size) {
            all_.push_back({kind::signed_number, {.signed_number = each.value}});
        } else if (each.from == source::number) {
            all_.push_back({kind::bytes, {.bytes = std::get<host_number>(graph[each.id].get().is).bytes.data()}});
        } else if (each.from == source::whole) {
            const stored& held = std::get<stored>(graph[each.id].get().is);
            buffers_.emplace_back(reach_of(held.at)).shape = *held.as_whole;
        } else {
            const any_strided& all = id < graph.arrays.size() ? *graph.arrays[id] : results[id - graph.arrays.size()];
            const std::size_t count = each.from == source::slice ? items : all.memory->bytes / all.element->size;
            buffers_.push_back({all.memory, static_cast<std::size_t>(each.value), all.element->size, {1, {count}}});
        }
        if (each.type.kind == parameter_kind::array) all_.push_back({kind::buffer, {.buffer = &buffers_.back()}});
    }
}

}  // namespace quoth::detail::arrays
