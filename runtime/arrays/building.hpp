// What the functions that build graphs share.
#pragma once

#include "runtime/arrays/graph/node.hpp"

namespace quoth::detail::arrays {

/// A node over `inputs`, which it takes. It refuses inputs of different providers, and computes some if the graph has
/// grown too long for one kernel.
any_expression add_node(ir::type_ref type, const dims& shape, payload is, std::span<any_expression> inputs,
                        location where);

inline any_expression add_view(const dims& shape, payload is, any_expression input, location where) {
    const ir::type_ref type = input->type;
    return add_node(type, shape, std::move(is), {&input, 1}, where);
}

/// Tells the thread's observer of a new node.
any_expression observed(any_expression added);

/// The same as `add_node` for a node without inputs.
any_expression add_source(ir::type_ref type, const dims& shape, payload is, std::shared_ptr<provider_state> owner,
                          location where);

/// Raises an `argument_error` about a call.
[[noreturn]] void refuse(std::string_view call, std::string_view what, location where, std::string_view remedy);

/// The view that a buffer stands in for, or null.
const any_strided* view_behind(const any_buffer& dense);

/// `from`, with `range` along one axis.
any_expression cut_along(any_expression from, std::size_t axis, const cut& range, location where);
any_expression with_new_axis(any_expression from, std::size_t axis, location where);
any_expression with_axes_swapped(any_expression from, std::size_t a, std::size_t b, location where);

}  // namespace quoth::detail::arrays
