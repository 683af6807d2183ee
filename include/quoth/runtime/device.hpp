#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace quoth {
namespace detail {
struct device_state;
}

/// What kind of processor a device is.
enum class device_type {
    any,          ///< In a filter: every kind.
    gpu,          ///< Discrete or integrated.
    cpu,          ///< The host's own processor.
    accelerator,  ///< Anything else.
};

/// The order of `devices()`, greatest first. Emulators, and then devices that cannot build kernels, come last.
enum class device_order {
    best,    ///< Discrete GPUs, integrated ones, accelerators, then CPUs; within each, by cores times clock.
    cores,   ///< By compute units.
    memory,  ///< By global memory.
    clock,   ///< By clock frequency.
};

/// An OpenCL device, as its driver describes it, less what `QUOTH_WITHOUT` takes away.
class device {
public:
    std::string name;                     ///< Such as "NVIDIA H100 80GB HBM3".
    std::string platform;                 ///< Such as "NVIDIA CUDA".
    std::string vendor;                   ///< Who made it.
    std::string driver;                   ///< The driver's version.
    device_type type = device_type::any;  ///< Never `any`.
    std::size_t cores = 0;                ///< Compute units.
    std::size_t clock = 0;                ///< In MHz.
    std::size_t memory = 0;               ///< In bytes.
    std::size_t max_buffer = 0;           ///< The bytes in the largest buffer.
    std::size_t local_memory = 0;         ///< The bytes that one group can have.
    std::size_t max_group_size = 0;       ///< The items in the largest group.
    int subgroup_size = 1;                ///< A power of two: up to 32, or 64 if `QUOTH_SUBGROUP` asks.
    bool has_double = false;              ///< Whether kernels may use `double`.
    bool has_atomics64 = false;           ///< Whether kernels may use atomics of 64 bits.
    bool has_tensor_cores = false;        ///< Whether `subgroup_matrices` are multiplied in hardware.
    bool groups_progress = false;         ///< Whether a group may wait for an earlier one.
    std::vector<std::string> extensions;  ///< Such as "cl_khr_fp64".
    bool has_subnormals = false;          ///< Whether floats below 2^-126 are kept. If not, they may count as 0.
    bool has_images = false;              ///< Whether it has `image_buffer`s, in some formats at least.

    /// @private
    explicit device(const detail::device_state& state) : state_(&state) {}
    /// @private
    [[nodiscard]] const detail::device_state& state() const { return *state_; }
    /// Whether both are the same device.
    bool operator==(const device& other) const { return state_ == other.state_; }

private:
    const detail::device_state* state_;
};

/// Which devices to list. Names match whole and in any letter case, with `*` and `?` as wildcards.
struct device_filter {
    std::string platform = "*";                 ///< The platform's name.
    device_type type = device_type::any;        ///< The kind of device.
    std::string name = "*";                     ///< The device's name.
    std::vector<std::string> extensions = {};   ///< All of these are needed.
    device_order sort_by = device_order::best;  ///< The order of the list.
};

/// The devices of all platforms that pass `filter`. With no driver installed, there are none.
std::vector<device> devices(const device_filter& filter = {});

/// The device that `provider()` takes: the one that `QUOTH_DEVICE` names, or else the first of `devices()`.
device default_device();

/// "gpu", "cpu" and so on.
const char* to_string(device_type type);

}  // namespace quoth
