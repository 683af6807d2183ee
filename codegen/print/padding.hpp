#pragma once

#include <quoth/ir/detail/type.hpp>

namespace quoth::detail::codegen {

/// The bytes between the part with this index and the one before it in memory, or the start.
std::size_t gap_before(ir::type_ref whole, std::size_t index);

/// Whether some run of a struct's members would have its padding elsewhere if it stood as a struct of its own: it
/// starts where one of its members could not, and has a gap.
bool has_movable_padding(ir::type_ref record);

}  // namespace quoth::detail::codegen
