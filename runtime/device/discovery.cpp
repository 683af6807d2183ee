// Finds the devices, and chooses among them.
#include "runtime/device/driver.hpp"

#include <fmt/format.h>

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

namespace quoth {
namespace detail {
namespace {

bool matches(const std::string& pattern, const std::string& name) {
    return pattern.empty() || pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

// The loader that comes with CUDA cuts its list of drivers short in the environment itself, so that a child process
// would find only the first.
cl_int count_platforms(cl_uint& count) {
    char* drivers = std::getenv("OCL_ICD_FILENAMES");
    const std::string whole = drivers != nullptr ? drivers : "";
    const cl_int status = clGetPlatformIDs(0, nullptr, &count);
    if (drivers != nullptr && whole != drivers) std::ranges::copy(whole, drivers);
    return status;
}

std::vector<const device_state*> discover() {
    watch_for_forks();
    std::vector<const device_state*> found;
    cl_uint count = 0;
    if (count_platforms(count) != CL_SUCCESS) return found;
    std::vector<cl_platform_id> platforms(count);
    clGetPlatformIDs(count, platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
        std::vector<cl_device_id> ids(count);
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr) != CL_SUCCESS) continue;
        for (cl_device_id id : ids) found.push_back(&unchecked_state_of(id));
    }
    return found;
}

// Threads that ask PoCL for its devices together are told that it has none, so this runs once.
const std::vector<const device_state*>& discovered() {
    static const auto* const all = new std::vector(discover());
    return *all;
}

/// The higher, the better. An integrated GPU counts many small units as cores, so has a tier of its own.
int tier_of(const device& of) {
    if (of.type == device_type::cpu) return 0;
    if (of.type == device_type::accelerator) return 1;
    return of.state().is_integrated ? 2 : 3;
}

/// Likewise, and it counts before any order.
int fitness_of(const device_state& of) {
    if (!of.has_compiler || !of.takes_our_language) return 0;
    return of.quirks.is_emulator ? 1 : 2;
}

std::tuple<int, int, std::size_t> merit(const device& of, device_order order) {
    const int fitness = fitness_of(of.state());
    if (order == device_order::cores) return {fitness, 0, of.cores};
    if (order == device_order::memory) return {fitness, 0, of.memory};
    if (order == device_order::clock) return {fitness, 0, of.clock};
    return {fitness, tier_of(of), of.cores * of.clock};
}

/// Devices whose subgroups may not have been checked. That is left to those that the caller gets.
using device_list = std::vector<const device*>;

device checked(const device* listed) { return state_of(listed->state().id).described; }

std::vector<device> all_checked(const device_list& listed) {
    std::vector<device> all;
    std::ranges::transform(listed, std::back_inserter(all), checked);
    return all;
}

device_list ranked(const device_filter& filter = {}) {
    device_list found;
    for (const device_state* state : discovered()) {
        const device& each = state->described;
        if (matches(filter.platform, each.platform) && matches(filter.name, each.name) &&
            (filter.type == device_type::any || filter.type == each.type) &&
            std::ranges::all_of(filter.extensions, [&](const std::string& e) { return has_extension(each, e); }))
            found.push_back(&each);
    }
    std::ranges::stable_sort(found, std::greater{}, [&](const device* each) { return merit(*each, filter.sort_by); });
    return found;
}

device_list named(std::string_view wanted) {
    const std::string text = trimmed(std::string(wanted));
    std::size_t index = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), index);
    const bool is_index = parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size();
    const auto is_type = [&](device_type type) { return strcasecmp(text.c_str(), to_string(type)) == 0; };
    const bool by_type = is_type(device_type::gpu) || is_type(device_type::cpu) || is_type(device_type::accelerator);
    const auto is_wanted = [&](const device& each, std::size_t position) {
        if (is_index) return position == index;
        if (by_type) return is_type(each.type);
        return matches(text, each.platform) || matches(text, each.name);
    };
    const device_list all = ranked();
    device_list found;
    for (std::size_t i = 0; i < all.size(); ++i)
        if (is_wanted(*all[i], i)) found.push_back(all[i]);
    return found;
}

device first_or_fail(const device_list& found, std::string_view wanted, location where) {
    if (!found.empty()) return checked(found.front());
    const device_list all = ranked();
    if (all.empty())
        fail(failure::device, "no OpenCL driver with a device is installed", where,
             "Install your GPU's OpenCL driver, or PoCL to run on the CPU (Debian and Ubuntu: pocl-opencl-icd).");
    std::string choices = "Choose one of these, by index or by a pattern such as \"NVIDIA*\":";
    for (std::size_t i = 0; i < all.size(); ++i)
        choices += fmt::format("\n  {}: {} ({}, on {})", i, all[i]->name, to_string(all[i]->type), all[i]->platform);
    fail(failure::device, fmt::format("no device matches {}", wanted), where, choices);
}

}  // namespace

std::vector<device> devices_named(std::string_view wanted) { return all_checked(named(wanted)); }

device choose_device(std::string_view wanted, std::string_view origin, location where) {
    return first_or_fail(named(wanted), fmt::format("{}\"{}\"", origin, wanted), where);
}

device choose_device(const device_filter& filter, location where) {
    std::string wanted =
        fmt::format(R"(platform "{}", type {}, name "{}")", filter.platform, to_string(filter.type), filter.name);
    for (const std::string& each : filter.extensions) wanted += ", extension " + each;
    return first_or_fail(ranked(filter), wanted, where);
}

device choose_default_device(location where) {
    return choose_device(environment("QUOTH_DEVICE"), "QUOTH_DEVICE=", where);
}

}  // namespace detail

std::vector<device> devices(const device_filter& filter) { return detail::all_checked(detail::ranked(filter)); }

device default_device() { return detail::choose_default_device({}); }

const char* to_string(device_type type) {
    switch (type) {
        case device_type::gpu: return "gpu";
        case device_type::cpu: return "cpu";
        case device_type::accelerator: return "accelerator";
        case device_type::any: break;
    }
    return "any";
}

}  // namespace quoth
