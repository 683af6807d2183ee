// Asks a driver about one of its devices.
#include "runtime/device/driver.hpp"
#include "runtime/device/driver_table.hpp"

#include <fmt/format.h>

#include <algorithm>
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

/// The driver answers "OpenCL C 1.2", and then what it likes.
version_number language_of(const cl::Device& native) {
    constexpr std::string_view prefix = "OpenCL C ";
    const std::string answer = native.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
    return answer.starts_with(prefix) ? parse_version(answer.substr(prefix.size())) : version_number{};
}

driver_identity identity_of(const device& described, const cl::Device& native) {
    driver_identity who{described.platform, described.type, parse_version(described.driver)};
    if (has_extension(described, "cl_nv_device_attribute_query"))
        who.architecture = {static_cast<int>(native.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>()),
                            static_cast<int>(native.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>())};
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
    takes_our_language = language_of(native) >= version_number{1, 2};

    const driver_identity who = identity_of(described, native);
    can = without(capabilities_of(who), environment("QUOTH_WITHOUT"));
    quirks = quirks_of(who);
    target = {.dialect = can.dialect,
              .subgroup_size = can.subgroup_size,
              .wide_loads = can.wide_loads,
              .quirks = static_cast<const codegen::compiler_quirks&>(quirks)};
    described.subgroup_size = can.subgroup_size;
    described.has_tensor_cores = can.matrix_units;
    described.groups_progress = can.groups_progress;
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

cl_int device_state::finish(const cl::CommandQueue& queue) const {
    // A marker is new since the last flush, and follows all that came before.
    const cl_int status =
        quirks.finish_skips_flushed_commands ? clEnqueueMarkerWithWaitList(queue(), 0, nullptr, nullptr) : CL_SUCCESS;
    return status == CL_SUCCESS ? clFinish(queue()) : status;
}

std::string device_state::register_limit_flags(int count) const {
    return count == 0 ? "" : fmt::format(fmt::runtime(can.register_limit), count);
}

const device_state& state_of(cl_device_id handle) {
    watch_for_forks();
    static auto* const lock = new std::mutex;
    static auto* const known = new std::deque<device_state>;
    const std::lock_guard guard(*lock);
    const auto found = std::ranges::find(*known, handle, &device_state::id);
    return found != known->end() ? *found : known->emplace_back(handle);
}

}  // namespace quoth::detail
