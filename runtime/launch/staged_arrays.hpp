#pragma once

#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {

/// The arguments of a launch that are dense stand-ins for strided views.
class staged_arrays {
public:
    /// Has equal views share one stand-in, and refuses a view that shares only some elements with another argument if
    /// either is written, since the kernel would not see that.
    staged_arrays(const kernel_state& kernel, std::span<const argument> given, resolved_list& arguments,
                  location where);

    void gather(submission& commands) const;
    void scatter(submission& commands) const;

private:
    struct staged {
        const any_buffer* dense;
        bool written;
    };
    std::vector<staged> all_;
};

}  // namespace quoth::detail
