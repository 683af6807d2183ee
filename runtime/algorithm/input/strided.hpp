#pragma once

#include <quoth/algorithm/detail/any_view.hpp>

namespace quoth::detail::algorithms {

/// Where the elements of a view lie in a buffer: the one at an index is `first` plus the index times the strides.
struct layout {
    shape extents;
    /// In elements. 0 repeats one element along a dimension, and a negative one runs backwards.
    std::array<std::int64_t, ir::max_rank> strides{};
    std::int64_t first = 0;
};

/// Raises an `argument_error` if an element would lie outside `memory`, which is counted flat.
any_view strided_view(const typed_buffer& memory, const layout& lying, location where);

}  // namespace quoth::detail::algorithms
