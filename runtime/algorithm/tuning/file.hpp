// The file in which `quoth tune` leaves a device's values. docs/tuning.md has its format.
#pragma once

#include "runtime/algorithm/tuning/tuning.hpp"

#include <filesystem>
#include <optional>

namespace quoth::detail {

struct device_state;
struct provider_state;

namespace algorithms {

/// The one that `QUOTH_TUNING` names, or else the device's own in the user's settings. Empty if tuning is off.
std::filesystem::path tuning_file_for(const device_state& device);

/// The built-in values, with those of `file` in their place. It throws a `std::runtime_error` that says what is wrong
/// with a file that is damaged, or is not for this device as it is.
tuning read_tuning(const std::filesystem::path& file, const device_state& device);
/// Replaces the file whole or not at all, and throws if it cannot.
void write_tuning(const std::filesystem::path& file, const device_state& device, const tuning& values);

/// What a provider's algorithms go by. A file that is unfit gets one warning in the process.
const tuning& tuning_of(provider_state& provider);

}  // namespace algorithms
}  // namespace quoth::detail
