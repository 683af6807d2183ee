#include "runtime/device/driver.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace quoth::detail {

void fail_in_driver(cl_int status, std::string_view doing, location where) {
    const auto raise = [&](failure kind, std::string_view cause, std::string_view remedy) {
        fail(kind, fmt::format("{} while {}: OpenCL error {}", cause, doing, status), where, remedy, status);
    };
    switch (status) {
        case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        case CL_INVALID_BUFFER_SIZE:
            raise(failure::memory, "the device ran out of memory", "Release buffers, or work in smaller pieces.");
            break;
        case CL_OUT_OF_HOST_MEMORY:
            raise(failure::memory, "the driver ran out of host memory", "Free some, or work in smaller pieces.");
            break;
        case CL_INVALID_WORK_GROUP_SIZE:
        case CL_INVALID_WORK_ITEM_SIZE:
            raise(failure::argument, "the driver refused the size of the group",
                  "Use a smaller one, or let Quoth choose.");
            break;
        case CL_OUT_OF_RESOURCES:
            raise(failure::device, "the device ran out of resources, or a kernel faulted,",
                  "Use a smaller group or less memory, and run with QUOTH_CHECK=1 to find an index out of bounds.");
            break;
        case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
            raise(failure::kernel, "a command failed on the device",
                  "Run with QUOTH_CHECK=1 to find an index out of bounds.");
            break;
        default: break;
    }
    fail(failure::device, fmt::format("the driver failed while {}: OpenCL error {}", doing, status), where,
         "A faulty kernel can cause this: run with QUOTH_CHECK=1. Otherwise update the driver.", status);
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): Quoth never sets one.
    return value != nullptr ? value : "";
}

bool checks_everything() {
    const std::string value = environment("QUOTH_CHECK");
    return !value.empty() && value != "0" && value != "off";
}

std::string trimmed(const std::string& text) {
    const std::string_view blanks(" \t\r\n\0", 5);
    const std::size_t first = text.find_first_not_of(blanks);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

std::string byte_size(double bytes) {
    constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (; bytes >= 10240 && unit + 1 < units.size(); ++unit) bytes /= 1024;
    return fmt::format("{:.6g} {}", bytes, units.at(unit));
}

}  // namespace quoth::detail
