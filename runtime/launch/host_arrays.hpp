#pragma once

#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {

/// Brings the host containers of one launch to the device and back. Containers that overlap share one buffer, so that
/// they alias there as they do on the host. A CPU works in the containers themselves.
class host_arrays {
public:
    /// Sets the offset and storage of each host argument, from where its container lies now.
    void arrange(const kernel_state& kernel, std::span<const argument> given, resolved_list& arguments, location where);
    /// Gives each its memory, and uploads.
    void upload(submission& commands, resolved_list& arguments);
    void download(submission& commands);

private:
    struct member {
        std::size_t argument;
        std::byte* start;
        std::size_t bytes;
        bool uploads, downloads;
    };
    struct cluster {
        std::byte* start;
        std::size_t bytes;
        std::vector<member> members;
        bool in_place = false;
        cl::Buffer memory{};
    };

    std::vector<cluster> clusters_;
    std::vector<std::pair<std::size_t, cl::Buffer>> staging_;  ///< Kept from run to run, with their sizes.
};

}  // namespace quoth::detail
