#pragma once

#include "runtime/arrays/graph/node.hpp"

namespace quoth::detail::arrays {

/// Memory for an array that the user has no handle on yet.
any_strided intermediate(const std::shared_ptr<provider_state>& owner, ir::type_ref type, const dims& shape,
                         location where);

/// A node that reads memory, and is told before that changes. The caller has the lock, as for all below.
any_expression leaf(stored held, location where);
/// Makes `computed` such a node.
void settle(const any_expression& computed, stored held);

/// The nodes that read any byte of `changed`.
std::vector<any_expression> readers_of(const any_strided& changed);

/// What a `memory_watch` calls. It is in keeping.cpp.
void keep_values(const any_buffer& changed, memory_change how, location where);

}  // namespace quoth::detail::arrays
