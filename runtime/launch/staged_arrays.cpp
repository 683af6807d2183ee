#include "runtime/launch/staged_arrays.hpp"

#include <fmt/format.h>

#include <utility>

namespace quoth::detail {

staged_arrays::staged_arrays(const kernel_state& kernel, std::span<const argument> given, resolved_list& arguments,
                             location where) {
    const auto buffer_at = [&](std::size_t i) {
        return given[i].is == argument::kind::buffer ? given[i].value.buffer : nullptr;
    };
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (buffer_at(i) == nullptr || !buffer_at(i)->memory->stands_for) continue;
        const staging& view = *buffer_at(i)->memory->stands_for;
        bool written = kernel.parameters[i].written, is_first = true;
        for (std::size_t other = 0; other < given.size(); ++other) {
            if (other == i || buffer_at(other) == nullptr) continue;
            const staging* twin = buffer_at(other)->memory->stands_for.get();
            if (twin != nullptr && view.equals(*twin)) {
                written = written || kernel.parameters[other].written;
                if (other > i || !std::exchange(is_first, false)) continue;
                arguments[i].memory = arguments[other].memory;
                arguments[i].storage = arguments[other].storage;
            } else if ((kernel.parameters[i].written || kernel.parameters[other].written) &&
                       view.meets(*buffer_at(other))) {
                kernel.refuse(
                    i,
                    fmt::format("the strided view shares elements with argument {}, and one of them is written",
                                other + 1),
                    where, "Pass a copy of one, eval(view), or the whole buffer, and index it in the kernel.");
            }
        }
        if (is_first) all_.push_back({buffer_at(i), written});
    }
}

void staged_arrays::gather(submission& commands) const {
    for (const staged& each : all_) each.dense->memory->stands_for->gather(commands, *each.dense);
}

void staged_arrays::scatter(submission& commands) const {
    for (const staged& each : all_)
        if (each.written) each.dense->memory->stands_for->scatter(commands, *each.dense);
}

}  // namespace quoth::detail
