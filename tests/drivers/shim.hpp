// Stands between the library and the driver, in this test program only: it counts calls and handles, fails a chosen
// call, and changes what a device says of itself. It also spoils the disk cache's writes.
#pragma once

#include <quoth/opencl.hpp>

#include <functional>
#include <set>
#include <string>

namespace shim {

/// Handles that were made or retained, less those that were released.
long live_handles();
/// How often a function of the driver has been called.
long calls(const std::string& function);
/// The sizes of the groups that have been launched.
std::set<std::size_t> group_sizes();

/// Lets `skipped` calls pass, and fails the next one with `status_for(its function)`.
void fail_after(long skipped, std::function<cl_int(std::string_view)> status_for);
/// Stops that, and returns the function that failed; empty if none did.
std::string disarm();

/// Replaces the answer to one query for the device that its platform lists at `index`. Call it before discovery.
void disguise(std::size_t index, cl_device_info query, const std::string& bytes);

template <class T>
std::string bytes_of(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

enum class mishap { none, full_disk, killed };
/// What happens half way through writing a cache entry.
extern mishap in_cache_write;

}  // namespace shim
