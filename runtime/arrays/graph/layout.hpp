// Shapes, and where a strided view's elements lie.
#pragma once

#include <quoth/arrays/detail/graph.hpp>

namespace quoth::detail::arrays {

/// "2 x 3", or "a scalar".
std::string describe(const dims& shape);
dims dims_of(const shape& of);
/// That of a buffer, which has one element for rank 0.
shape buffer_shape(const dims& of);
dims dense_strides(const dims& shape);
dims without(const dims& all, std::size_t axis);

/// Refuses an axis that `shape` does not have. A negative one counts from the last.
std::size_t axis_of(const dims& shape, std::int64_t axis, std::string_view call, location where);
/// Nothing if they do not broadcast.
std::optional<dims> broadcast(const dims& a, const dims& b);

/// All of `memory`, as a dense array.
any_strided dense_layout(std::shared_ptr<allocation> memory, ir::type_ref type, const dims& shape);
/// Whether its whole elements follow each other, as a buffer's do.
bool is_dense(const any_strided& view);
bool same_elements(const any_strided& a, const any_strided& b);
/// The stretch of its memory from its lowest element to its highest, which for a dense view has its shape.
any_buffer reach_of(const any_strided& view);
/// The bytes of a buffer.
any_strided bytes_of(const any_buffer& all);
/// Whether two views have a byte in common. It may say so wrongly, where they interleave in a very tangled way.
bool may_meet(const any_strided& a, const any_strided& b);

}  // namespace quoth::detail::arrays
