// The way to the driver. CLHPP owns the handles and answers queries. Calls that can fail in use go through the C API,
// because CLHPP's inline functions throw or not according to a macro that the user's program may set differently.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "runtime/device/capabilities.hpp"
#include "runtime/device/forks.hpp"

#include <quoth/ir/error.hpp>
#include <quoth/runtime/device.hpp>

#include <mutex>

namespace quoth::detail {

/// Throws the error that suits a failed `status`. `doing` completes "the driver failed while ...".
[[noreturn]] void fail_in_driver(cl_int status, std::string_view doing, location where);

inline void check(cl_int status, std::string_view doing, location where) {
    if (status != CL_SUCCESS) fail_in_driver(status, doing, where);
}

/// The `Handle` that `create(arguments..., &status)` makes.
template <class Handle, class Create, class... Arguments>
Handle created(std::string_view doing, location where, Create create, Arguments... arguments) {
    refuse_if_forked(where);
    cl_int status = CL_SUCCESS;
    Handle made(create(arguments..., &status));
    check(status, doing, where);
    return made;
}

/// What the runtime knows of a device beyond its public description. Never freed.
struct device_state {
    explicit device_state(cl_device_id handle);

    /// Waits for all the commands of one of its queues.
    cl_int finish(const cl::CommandQueue& queue) const;
    /// The build flags that fit each item into `count` registers. Empty for 0, and where there are no such flags.
    [[nodiscard]] std::string register_limit_flags(int count) const;

    /// Gives it those capabilities, in `target` and `described` too.
    void take(const capabilities& abilities);
    /// The options for a generated kernel that has operations between lanes, given the user's `flags`.
    [[nodiscard]] std::string subgroup_flags(const std::string& flags) const;
    /// Whether the compiler has given such a kernel narrower subgroups than the device is taken to have.
    [[nodiscard]] bool has_narrowed(const cl::Kernel& kernel, std::size_t group) const;

    cl_device_id id;
    device described;
    capabilities can;  ///< Less those that `QUOTH_WITHOUT` takes away.
    driver_quirks quirks;
    codegen::target target;                         ///< What codegen needs of both.
    std::array<std::size_t, 3> max_group_extent{};  ///< In OpenCL's order.
    std::size_t constant_memory = 0;
    std::size_t argument_bytes = 0;
    std::size_t sub_buffer_alignment = 0;
    bool rounds_division = false;
    bool out_of_order = false;
    bool is_cpu = false;
    bool is_integrated = false;  ///< It shares the host's memory.
    bool has_compiler = false;
    bool takes_our_language = false;  ///< OpenCL C 1.2.
    std::string identity;             ///< Tells apart all that could make a binary unfit.
    int asked_width = 0;              ///< By `QUOTH_SUBGROUP`.
    std::string subgroup_note;        ///< Why its subgroups are not as wide as they might be.
    std::once_flag subgroups_settled;
    /// `clCreateBufferNV`, if the device has it. It can place a buffer in the host's memory.
    cl_mem (*create_on_host)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*) = nullptr;
};

bool has_extension(const device& of, std::string_view name);

/// The state of any device, also one that discovery did not list.
const device_state& state_of(cl_device_id handle);
/// The same before anything is run on it to check its subgroups. Their size must not be read.
const device_state& unchecked_state_of(cl_device_id handle);

/// All that a value of `QUOTH_DEVICE` names, best first.
std::vector<device> devices_named(std::string_view wanted);
/// The device for `QUOTH_DEVICE` or `provider("...")`. `origin` says which, in an error.
device choose_device(std::string_view wanted, std::string_view origin, location where);
device choose_device(const device_filter& filter, location where);
device choose_default_device(location where);

/// An environment variable; empty if it is not set.
std::string environment(const char* name);
/// Whether `QUOTH_CHECK` is on.
bool checks_everything();

/// `text` without the blanks and null characters that drivers leave at its ends.
std::string trimmed(const std::string& text);
/// "1.5 GiB" and the like.
std::string byte_size(double bytes);

}  // namespace quoth::detail
