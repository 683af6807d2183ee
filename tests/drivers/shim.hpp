// Stands between the library and the driver, in this test program only: it counts calls and handles, fails a chosen
// call, and changes what a device says of itself. It also spoils the disk cache's writes.
#pragma once

#include <quoth/opencl.hpp>

#include <functional>
#include <map>
#include <set>
#include <string>

namespace shim {

/// Handles that were made or retained, less those that were released.
long live_handles();
using call_counts = std::map<std::string, long>;
/// How often `action` calls each function of the driver, other than to retain and release.
call_counts calls_of(const std::function<void()>& action);
/// The sizes of the groups that have been launched.
std::set<std::size_t> group_sizes();

/// Lets `skipped` calls of `function` pass, and fails the next one with `status`.
void fail(const std::string& function, long skipped, cl_int status);
/// Stops that, and returns whether the call has failed.
bool disarm();

/// Replaces the answer to one query for the device that its platform lists at `index`. Call it before discovery.
void disguise(std::size_t index, cl_device_info query, const std::string& bytes);

/// Gives the platform that calls itself `from` another name, for its first so many devices. Call it before discovery.
void rename_platform(const std::string& from, const std::string& to, std::size_t devices = SIZE_MAX);

/// The most items in a group of the kernel `name`, given how many other programs were met before its own.
using kernel_limits = std::function<std::size_t(const std::string& name, int earlier)>;
/// Has each kernel whose `limit` is lower than its real one take groups of no more than that.
void limit_kernels(kernel_limits limit);

/// Puts `text` before the source of each program.
void precede_sources(const std::string& text);
/// Gives every build that log.
void replace_logs(const std::string& text);
/// Has each launch do nothing.
void skip_launches();

/// Refuses every queue that times its commands.
void refuse_profiling();

template <class T>
std::string bytes_of(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

enum class mishap { none, full_disk, killed };
/// What happens half way through writing a cache entry.
extern mishap in_cache_write;

}  // namespace shim
