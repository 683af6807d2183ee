// Refusing a quotation that a device cannot run, before its driver can crash on it.
#pragma once

#include "runtime/device/driver.hpp"

#include <quoth/codegen/detail/codegen.hpp>

namespace quoth::detail {

/// Raises a `device_error` if the kernel needs a feature, or an amount of some memory, that the device lacks.
void check_requirements(const codegen::analysed_kernel& kernel, const device_state& device, location where);

struct memory_need {
    std::size_t bytes = 0;
    std::size_t room = 0;
    std::string_view what;  ///< Such as "local memory".
};

/// Raises a `device_error` if the bytes do not fit the room.
void require_room(const std::string& kernel, const device_state& device, const memory_need& need, location where);

}  // namespace quoth::detail
