#pragma once

#include "runtime/cli/commands.hpp"
#include "runtime/program/loaded.hpp"

namespace quoth::detail::cli {

inline load_options options_of(const source_options& source) {
    load_options options{.include_dirs = source.include_dirs, .flags = source.flags};
    for (const std::string& each : source.defines) {
        const std::size_t equals = each.find('=');
        options.defines.emplace_back(each.substr(0, equals),
                                     equals == std::string::npos ? "1" : each.substr(equals + 1));
    }
    return options;
}

/// Errors name no line, since the command's own would mean nothing to its user.
inline program load(const source_options& source) {
    const provider on(source.device.empty() ? default_device() : choose_device(source.device, "", {}), {});
    program built = on.load_file(source.file, options_of(source), {});
    if (on.device().state().quirks.finishes_builds_late) (void)built.binary({});
    return built;
}

}  // namespace quoth::detail::cli
