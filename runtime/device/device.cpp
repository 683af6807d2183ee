#include "runtime/device/driver.hpp"

#include <fmt/core.h>

#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <iterator>
#include <mutex>
#include <sstream>

namespace quoth {
namespace detail {
namespace {

std::string trimmed(const std::string& text) {
    const std::string_view blanks(" \t\r\n\0", 5);
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

bool has_extension(const device& of, std::string_view name) { return std::ranges::count(of.extensions, name) != 0; }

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

// Threads that ask PoCL for its devices together are told that it has none, so this runs once.
const std::vector<const device_state*>& discovered() {
    static const auto* const all = [] {
        auto* found = new std::vector<const device_state*>;
        cl_uint count = 0;
        if (count_platforms(count) != CL_SUCCESS) return found;
        std::vector<cl_platform_id> platforms(count);
        clGetPlatformIDs(count, platforms.data(), nullptr);
        for (cl_platform_id platform : platforms) {
            if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
            std::vector<cl_device_id> ids(count);
            if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr) != CL_SUCCESS) continue;
            for (cl_device_id id : ids) found->push_back(&state_of(id));
        }
        return found;
    }();
    return *all;
}

std::pair<int, std::size_t> merit(const device& of, device_order order) {
    if (order == device_order::cores) return {0, of.cores};
    if (order == device_order::memory) return {0, of.memory};
    if (order == device_order::clock) return {0, of.clock};
    // An integrated GPU counts many small units as cores.
    const bool integrated = cl::Device(of.state().id, true).getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;
    const int tier = of.type == device_type::gpu ? (integrated ? 2 : 3) : of.type == device_type::accelerator ? 1 : 0;
    return {tier, of.cores * of.clock};
}

device first_or_fail(const std::vector<device>& found, std::string_view wanted, location where) {
    if (!found.empty()) return found.front();
    const std::vector<device> all = devices();
    if (all.empty())
        fail(failure::device, "no OpenCL driver with a device is installed", where,
             "Install your GPU's OpenCL driver, or PoCL to run on the CPU (Debian and Ubuntu: pocl-opencl-icd).");
    std::string listing = "Choose one of these, by index or by a pattern such as \"NVIDIA*\":";
    for (std::size_t i = 0; i < all.size(); ++i)
        listing += fmt::format("\n  {}: {} ({}, on {})", i, all[i].name, to_string(all[i].type), all[i].platform);
    fail(failure::device, fmt::format("no device matches {}", wanted), where, listing);
}

}  // namespace

device_state::device_state(cl_device_id handle) : id(handle), described(*this) {
    const cl::Device native(handle, true);
    const cl::Platform platform(native.getInfo<CL_DEVICE_PLATFORM>());
    const cl_device_type kinds = native.getInfo<CL_DEVICE_TYPE>();
    device& d = described;
    d.name = trimmed(native.getInfo<CL_DEVICE_NAME>());
    d.platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
    d.vendor = trimmed(native.getInfo<CL_DEVICE_VENDOR>());
    d.driver = trimmed(native.getInfo<CL_DRIVER_VERSION>());
    d.type = (kinds & CL_DEVICE_TYPE_GPU) != 0   ? device_type::gpu
             : (kinds & CL_DEVICE_TYPE_CPU) != 0 ? device_type::cpu
                                                 : device_type::accelerator;
    d.cores = native.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    d.clock = native.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
    d.memory = native.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    d.max_buffer = native.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    d.local_memory = native.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
    d.max_group_size = native.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
    std::istringstream words(trimmed(native.getInfo<CL_DEVICE_EXTENSIONS>()));
    d.extensions.assign(std::istream_iterator<std::string>(words), {});
    d.has_double = has_extension(d, "cl_khr_fp64");
    d.has_atomics64 =
        has_extension(d, "cl_khr_int64_base_atomics") && has_extension(d, "cl_khr_int64_extended_atomics");

    is_cpu = d.type == device_type::cpu;
    usable_at_exit = d.platform != "Oclgrind";
    target.rusticl = d.platform == "rusticl";
    target.llvmpipe = target.rusticl && is_cpu;
    target.saturates_nan = target.rusticl || d.platform == "Oclgrind";
    is_nvidia = d.platform == "NVIDIA CUDA" && has_extension(d, "cl_nv_device_attribute_query");
    if (is_nvidia) {
        const auto capability = static_cast<int>(10 * native.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() +
                                                 native.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>());
        target = {.ptx = capability >= 70 ? capability : 0, .misplaces_triples = true};
    }
    if (has_extension(d, "cl_nv_create_buffer"))
        create_on_host = reinterpret_cast<decltype(create_on_host)>(
            clGetExtensionFunctionAddressForPlatform(platform(), "clCreateBufferNV"));
    d.subgroup_size = target.subgroup_size();
    d.has_tensor_cores = target.ptx >= 80;
    d.groups_progress = target.ptx != 0;

    const std::vector<std::size_t> extents = native.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    std::copy_n(extents.begin(), std::min(extents.size(), max_group_extent.size()), max_group_extent.begin());
    constant_memory = native.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
    argument_bytes = native.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>();
    sub_buffer_alignment = std::max<std::size_t>(native.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, 1);
    rounds_division = (native.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    out_of_order = (native.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    identity = fmt::format("{} | {} | {} | {}", d.name, trimmed(native.getInfo<CL_DEVICE_VERSION>()), d.driver,
                           trimmed(platform.getInfo<CL_PLATFORM_VERSION>()));
}

// Rusticl's clFinish waits only for what was queued since the last flush.
cl_int device_state::finish(const cl::CommandQueue& queue) const {
    const cl_int status = target.rusticl ? clEnqueueMarkerWithWaitList(queue(), 0, nullptr, nullptr) : CL_SUCCESS;
    return status == CL_SUCCESS ? clFinish(queue()) : status;
}

const device_state& state_of(cl_device_id handle) {
    static auto* const lock = new std::mutex;
    static auto* const known = new std::deque<device_state>;
    const std::lock_guard guard(*lock);
    const auto found = std::ranges::find(*known, handle, &device_state::id);
    return found != known->end() ? *found : known->emplace_back(handle);
}

std::vector<device> devices_named(std::string_view wanted) {
    const std::string text = trimmed(std::string(wanted));
    std::size_t index = 0, position = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), index);
    const bool is_index = parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size();
    const auto is_type = [&](device_type type) { return strcasecmp(text.c_str(), to_string(type)) == 0; };
    const bool by_type = is_type(device_type::gpu) || is_type(device_type::cpu) || is_type(device_type::accelerator);
    std::vector<device> found;
    for (const device& each : devices())
        if (is_index  ? position++ == index
            : by_type ? is_type(each.type)
                      : matches(text, each.platform) || matches(text, each.name))
            found.push_back(each);
    return found;
}

device choose_device(std::string_view wanted, std::string_view origin, location where) {
    return first_or_fail(devices_named(wanted), fmt::format("{}\"{}\"", origin, wanted), where);
}

device choose_device(const device_filter& filter, location where) {
    std::string wanted =
        fmt::format(R"(platform "{}", type {}, name "{}")", filter.platform, to_string(filter.type), filter.name);
    for (const std::string& each : filter.extensions) wanted += ", extension " + each;
    return first_or_fail(devices(filter), wanted, where);
}

device choose_default_device(location where) {
    return choose_device(environment("QUOTH_DEVICE"), "QUOTH_DEVICE=", where);
}

}  // namespace detail

std::vector<device> devices(const device_filter& filter) {
    std::vector<device> found;
    for (const detail::device_state* state : detail::discovered()) {
        const device& each = state->described;
        if (detail::matches(filter.platform, each.platform) && detail::matches(filter.name, each.name) &&
            (filter.type == device_type::any || filter.type == each.type) &&
            std::ranges::all_of(filter.extensions,
                                [&](const std::string& e) { return detail::has_extension(each, e); }))
            found.push_back(each);
    }
    std::ranges::stable_sort(found, std::greater{},
                             [&](const device& each) { return detail::merit(each, filter.sort_by); });
    return found;
}

device default_device() { return detail::choose_default_device({}); }

const char* to_string(device_type type) {
    constexpr std::array names{"any", "gpu", "cpu", "accelerator"};
    return names.at(static_cast<std::size_t>(type));
}

}  // namespace quoth
