#include "runtime/algorithm/tuning/file.hpp"

#include "runtime/algorithm/tuning/settings.hpp"
#include "runtime/device/state.hpp"
#include "runtime/program/disk_cache.hpp"

#include <fmt/format.h>
#include <boost/crc.hpp>
#include <boost/property_tree/ini_parser.hpp>

#include <unistd.h>

#include <cstring>
#include <set>

namespace quoth::detail::algorithms {
namespace {

namespace fs = std::filesystem;
using boost::property_tree::ptree;

constexpr std::string_view tuning_format = "quoth-tuning 1";
constexpr std::size_t longest_tuning_file = 64 << 10;

/// All that decides which methods a device takes.
std::string methods_of(const device_state& device) {
    return fmt::format("subgroups of {}, {}", device.can.subgroup_size,
                       device.can.groups_progress ? "progress" : "no progress");
}

ptree parse_tuning(const fs::path& file) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const std::optional<std::string> bytes = read_file(file, longest_tuning_file + 1);
    if (!bytes) throw std::runtime_error(fmt::format("it cannot be read: {}", std::strerror(errno)));
    if (bytes->size() > longest_tuning_file) throw std::runtime_error("it is longer than 64 KiB");
    if (bytes->find('\0') != std::string::npos) throw std::runtime_error("it is not UTF-8 text");
    std::istringstream text(bytes->substr(bytes->starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
    ptree parsed;
    try {
        read_ini(text, parsed);
    } catch (const boost::property_tree::ini_parser_error& e) {
        throw std::runtime_error(fmt::format("line {} is damaged: {}", e.line(), e.message()));
    }
    return parsed;
}

void warn_once(const fs::path& file, std::string_view why) {
    static auto* const lock = new std::mutex;
    static auto* const warned = new std::set<fs::path>;
    const std::lock_guard guard(*lock);
    if (warned->insert(file).second)
        fmt::print(stderr, "quoth: the tuning in {} is ignored, since {}. Run quoth tune, or set QUOTH_TUNING=off.\n",
                   file.string(), why);
}

}  // namespace

fs::path tuning_file_for(const device_state& device) {
    if (const std::string chosen = environment("QUOTH_TUNING"); !chosen.empty()) return chosen == "off" ? "" : chosen;
    const fs::path shared = environment("XDG_CONFIG_HOME"), home = environment("HOME");
    if (!shared.is_absolute() && home.empty()) return {};
    const std::string key = device.identity + methods_of(device);
    boost::crc_32_type checksum;
    checksum.process_bytes(key.data(), key.size());
    return (shared.is_absolute() ? shared : home / ".config") / "quoth" /
           fmt::format("tuning-{:08x}.ini", checksum.checksum());
}

tuning read_tuning(const fs::path& file, const device_state& device) {
    const ptree parsed = parse_tuning(file);
    const auto require = [&](const char* key, std::string_view wanted) {
        if (const std::string found = parsed.get(key, ""); found != wanted)
            throw std::runtime_error(fmt::format(R"(its {} is "{}", and not "{}")", key, found, wanted));
    };
    require("format", tuning_format);
    require("device", device.identity);
    require("methods", methods_of(device));

    tuning values = built_in_tuning(device.can);
    const std::vector<setting> known = settings_for(device.can);
    const auto section = parsed.get_child_optional("values");
    if (!section) throw std::runtime_error("it has no [values]");
    for (const auto& [name, given] : *section) {
        const auto found = std::ranges::find(known, name, &setting::name);
        if (found == known.end()) throw std::runtime_error(fmt::format("\"{}\" is no setting of this device", name));
        found->in(values) = given.get_value(0);
        if (std::ranges::count(found->candidates, found->in(values)) == 0)
            throw std::runtime_error(
                fmt::format("{} is \"{}\", and not one of {}", name, given.data(), fmt::join(found->candidates, ", ")));
    }
    return values;
}

void write_tuning(const fs::path& file, const device_state& device, const tuning& values) {
    ptree all;
    all.put("format", tuning_format);
    all.put("device", device.identity);
    all.put("methods", methods_of(device));
    for (const setting& each : settings_for(device.can)) all.put(fmt::format("values.{}", each.name), each.of(values));
    if (file.has_parent_path()) fs::create_directories(file.parent_path());
    const fs::path partial = fmt::format("{}.{}", file.string(), getpid());
    write_ini(partial.string(), all);
    fs::rename(partial, file);
}

const tuning& tuning_of(provider_state& provider) {
    std::call_once(provider.tuning_read, [&] {
        const fs::path file = tuning_file_for(provider.device);
        std::error_code ignored;
        if (file.empty() || (environment("QUOTH_TUNING").empty() && !fs::exists(file, ignored))) return;
        try {
            provider.tuned = std::make_shared<const tuning>(read_tuning(file, provider.device));
        } catch (const std::runtime_error& e) {
            warn_once(file, e.what());
        }
    });
    return provider.tuned && provider.planned_for == provider.device.can ? *provider.tuned
                                                                         : built_in_tuning(provider.planned_for);
}

}  // namespace quoth::detail::algorithms
