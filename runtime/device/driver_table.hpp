// From who a driver is to what it can do and what it gets wrong. Everything here is a pure function.
#pragma once

#include "runtime/device/capabilities.hpp"

#include <quoth/runtime/device.hpp>

#include <array>
#include <climits>

namespace quoth::detail {

/// A major and a minor number.
using version_number = std::array<int, 2>;

/// The numbers that a driver's version starts with, as in "22.3.6" or "3.1+debian". Those that it lacks are 0.
version_number parse_version(std::string_view text);

/// What a device and its driver say of themselves.
struct driver_identity {
    std::string platform;
    device_type type = device_type::gpu;
    version_number driver{};
    version_number architecture{};  ///< The hardware's generation, if the driver tells: a compute capability.
    version_number version{};       ///< Of OpenCL.
    int requirable_widths = 0;  ///< The sum of the widths of subgroup that a kernel may require, by Intel's extensions.
    int wave_width = 0;         ///< If AMD's extension tells it.
    bool has_shuffles_and_ballots = false;  ///< Khronos's extensions for them.
};

/// The drivers and devices that a row of the table is about. A member that is left out allows all.
struct driver_range {
    std::string_view platform{};
    device_type type = device_type::any;
    version_number architecture_from{};
    version_number architecture_before{INT_MAX, 0};
    version_number driver_from{};
    version_number driver_before{INT_MAX, 0};

    [[nodiscard]] bool contains(const driver_identity& who) const;
};

capabilities capabilities_of(const driver_identity& who);
driver_quirks quirks_of(const driver_identity& who);

}  // namespace quoth::detail
