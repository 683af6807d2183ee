// Asks a driver about one of its devices.
#include "runtime/device/driver.hpp"
#include "runtime/device/driver_table.hpp"
#include "runtime/device/epilogues.hpp"
#include "runtime/device/subgroup_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <iterator>
#include <mutex>
#include <sstream>

namespace quoth::detail {
namespace {

device_type type_of_device(const cl::Device& native) {
    const cl_device_type kinds = native.getInfo<CL_DEVICE_TYPE>();
    if ((kinds & CL_DEVICE_TYPE_GPU) != 0) return device_type::gpu;
    return (kinds & CL_DEVICE_TYPE_CPU) != 0 ? device_type::cpu : device_type::accelerator;
}

/// Fills in all that the driver itself tells.
void describe_device(device& d, const cl::Device& native, const cl::Platform& platform) {
    d.name = trimmed(native.getInfo<CL_DEVICE_NAME>());
    d.platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
    d.vendor = trimmed(native.getInfo<CL_DEVICE_VENDOR>());
    d.driver = trimmed(native.getInfo<CL_DRIVER_VERSION>());
    d.type = type_of_device(native);
    d.cores = native.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
    d.clock = native.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
    d.memory = native.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    d.max_buffer = native.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    d.local_memory = native.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
    d.max_group_size = native.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
    std::istringstream words(trimmed(native.getInfo<CL_DEVICE_EXTENSIONS>()));
    d.extensions.assign(std::istream_iterator<std::string>(words), {});
    d.has_double = has_extension(d, "cl_khr_fp64");
    d.has_subnormals = (native.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) != 0;
    d.has_images = native.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE;
    d.has_atomics64 =
        has_extension(d, "cl_khr_int64_base_atomics") && has_extension(d, "cl_khr_int64_extended_atomics");
}

/// A driver answers with a `prefix` such as "OpenCL C ", a version, and then what it likes.
version_number version_after(std::string_view prefix, const std::string& answer) {
    return answer.starts_with(prefix) ? parse_version(answer.substr(prefix.size())) : version_number{};
}

void ask_about_subgroups(driver_identity& who, const device& described, const cl::Device& native) {
    if (has_extension(described, "cl_intel_subgroups") && has_extension(described, "cl_intel_required_subgroup_size")) {
        std::vector<std::size_t> widths;
        native.getInfo(CL_DEVICE_SUB_GROUP_SIZES_INTEL, &widths);
        for (const std::size_t each : widths)
            if (std::has_single_bit(each)) who.requirable_widths |= static_cast<int>(each);
    }
    if (has_extension(described, "cl_amd_device_attribute_query")) {
        cl_uint width = 0;
        native.getInfo(CL_DEVICE_WAVEFRONT_WIDTH_AMD, &width);
        who.wave_width = static_cast<int>(std::bit_floor(width));
    }
    who.has_shuffles_and_ballots =
        has_extension(described, "cl_khr_subgroup_shuffle") && has_extension(described, "cl_khr_subgroup_ballot");
}

device_state& known_state_of(cl_device_id handle) {
    watch_for_forks();
    static auto* const lock = new std::mutex;
    static auto* const known = new std::deque<device_state>;
    const std::lock_guard guard(*lock);
    const auto found = std::ranges::find(*known, handle, &device_state::id);
    return found != known->end() ? *found : known->emplace_back(handle);
}

driver_identity identity_of(const device& described, const cl::Device& native) {
    driver_identity who{described.platform, described.type, parse_version(described.driver)};
    if (has_extension(described, "cl_nv_device_attribute_query"))
        who.architecture = {static_cast<int>(native.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>()),
                            static_cast<int>(native.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>())};
    who.version = version_after("OpenCL ", native.getInfo<CL_DEVICE_VERSION>());
    ask_about_subgroups(who, described, native);
    return who;
}

}  // namespace

bool has_extension(const device& of, std::string_view name) { return std::ranges::count(of.extensions, name) != 0; }

device_state::device_state(cl_device_id handle) : id(handle), described(*this) {
    const cl::Device native(handle, true);
    const cl::Platform platform(native.getInfo<CL_DEVICE_PLATFORM>());
    describe_device(described, native, platform);
    is_cpu = described.type == device_type::cpu;
    is_integrated = native.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE;
    has_compiler = native.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != CL_FALSE;
    takes_our_language =
        version_after("OpenCL C ", native.getInfo<CL_DEVICE_OPENCL_C_VERSION>()) >= version_number{1, 2};

    const driver_identity who = identity_of(described, native);
    quirks = quirks_of(who);
    if (quirks.miscompiles_vector_epilogues) turn_off_vector_epilogues(platform());
    asked_width = detail::asked_width(trimmed(environment("QUOTH_SUBGROUP")));
    take(without(capabilities_of(who), environment("QUOTH_WITHOUT") + (asked_width == 1 ? ",subgroups" : "")));
    if (has_extension(described, "cl_nv_create_buffer"))
        create_on_host = reinterpret_cast<decltype(create_on_host)>(
            clGetExtensionFunctionAddressForPlatform(platform(), "clCreateBufferNV"));

    const std::vector<std::size_t> extents = native.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    std::copy_n(extents.begin(), std::min(extents.size(), max_group_extent.size()), max_group_extent.begin());
    constant_memory = native.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
    argument_bytes = native.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>();
    sub_buffer_alignment = std::max<std::size_t>(native.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, 1);
    rounds_division = (native.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    out_of_order = (native.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    identity = fmt::format("{} | {} | {} | {}", described.name, trimmed(native.getInfo<CL_DEVICE_VERSION>()),
                           described.driver, trimmed(platform.getInfo<CL_PLATFORM_VERSION>()));
}

void device_state::take(const capabilities& abilities) {
    can = abilities;
    target = {.dialect = can.dialect,
              .subgroup_size = can.subgroup_size,
              .wide_loads = can.wide_loads,
              .quirks = static_cast<const codegen::compiler_quirks&>(quirks)};
    described.subgroup_size = can.subgroup_size;
    described.has_tensor_cores = can.matrix_units;
    described.groups_progress = can.groups_progress;
}

std::string device_state::subgroup_flags(const std::string& flags) const {
    const bool names_language = flags.find("-cl-std=") != std::string::npos;
    if (can.subgroup_size == 1 || can.subgroup_language.empty() || names_language) return flags;
    return trimmed(fmt::format("{} {}", can.subgroup_language, flags));
}

bool device_state::has_narrowed(const cl::Kernel& kernel, std::size_t group) const {
    if (can.subgroup_size == 1 || can.dialect != codegen::dialect::khronos_subgroups) return false;
    using query =
        cl_int (*)(cl_kernel, cl_device_id, cl_uint, std::size_t, const void*, std::size_t, void*, std::size_t*);
    const cl::Platform platform(cl::Device(id, true).getInfo<CL_DEVICE_PLATFORM>());
    const auto ask =
        reinterpret_cast<query>(clGetExtensionFunctionAddressForPlatform(platform(), "clGetKernelSubGroupInfoKHR"));
    std::size_t width = 0;
    return ask != nullptr &&
           ask(kernel(), id, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR, sizeof group, &group, sizeof width, &width,
               nullptr) == CL_SUCCESS &&
           width < std::min(group, static_cast<std::size_t>(can.subgroup_size));
}

cl_int device_state::finish(const cl::CommandQueue& queue) const {
    // A marker is new since the last flush, and follows all that came before.
    const cl_int status =
        quirks.finish_skips_flushed_commands ? clEnqueueMarkerWithWaitList(queue(), 0, nullptr, nullptr) : CL_SUCCESS;
    return status == CL_SUCCESS ? clFinish(queue()) : status;
}

std::string device_state::register_limit_flags(int count) const {
    return count == 0 ? "" : fmt::format(fmt::runtime(can.register_limit), count);
}

const device_state& unchecked_state_of(cl_device_id handle) { return known_state_of(handle); }

const device_state& state_of(cl_device_id handle) {
    device_state& state = known_state_of(handle);
    std::call_once(state.subgroups_settled, [&] { settle_subgroups(state); });
    return state;
}

}  // namespace quoth::detail
