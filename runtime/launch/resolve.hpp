#pragma once

#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {

/// A launch's range and arguments, checked. Host containers have a shape, but no memory yet.
class resolved_launch {
public:
    resolved_launch(const kernel_state& kernel, const range_spec& asked, std::span<const argument> given,
                    location where);
    resolved_launch(const resolved_launch&) = delete;
    resolved_launch& operator=(const resolved_launch&) = delete;

    range_spec range;
    resolved_list arguments;
    bool uses_host = false;

private:
    void infer_range(const kernel_state& kernel, location where);
    void shape_by_range(const kernel_state& kernel, std::size_t i, location where);

    std::vector<shape> host_shapes_;
};

}  // namespace quoth::detail
