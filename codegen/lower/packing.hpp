#pragma once

#include "codegen/lower/inputs.hpp"

#include <functional>

namespace quoth::detail::codegen {

/// The neighbouring elements that one work-item takes of each array that is reached as `a[r]`, held in a vector.
class packed_elements {
public:
    packed_elements(ir::builder& out, const analysed_kernel& kernel) : out_(out), kernel_(kernel) {}

    /// Loads vector number `index` of each array, adds a loop over its lanes with `each(lane)` as the body, and stores
    /// those that are written.
    void for_each_lane(ir::id index, int lanes, const std::function<void(ir::id)>& each);
    /// In that body, the place that stands for `a[r]`. Elsewhere `none`.
    ir::id place_of(int memory);

private:
    ir::builder& out_;
    const analysed_kernel& kernel_;
    std::map<int, ir::id> vectors_;
    ir::id lane_ = ir::none;
};

}  // namespace quoth::detail::codegen
