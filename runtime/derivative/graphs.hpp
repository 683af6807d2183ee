// Short ways to build the graphs of gradients.
#pragma once

#include "dsl/derivative/activity.hpp"
#include "runtime/arrays/building.hpp"

namespace quoth::detail::derivative {

using arrays::any_strided;
using arrays::dims;

/// Of the type's lanes, or of the parts of a complex number.
any_expression number_for(ir::type_ref type, double value);
any_expression whole_number_of(std::int64_t value);
any_expression zeros(const std::shared_ptr<provider_state>& owner, ir::type_ref type, const dims& shape,
                     location where);
/// The index of each element, row-major.
any_expression positions(const std::shared_ptr<provider_state>& owner, const dims& shape, location where);
/// The index along one axis of `like`, in a shape that broadcasts to that.
any_expression positions_along(const arrays::node& like, std::size_t axis, std::int64_t count);

/// The result has the type of `a`, or is a `bool`.
any_expression combined(op kind, any_expression a, any_expression b);
/// `x` where `test` holds, and 0 or `otherwise` elsewhere.
any_expression only_where(any_expression test, any_expression x, any_expression otherwise = nullptr);
any_expression flattened(any_expression x);
/// The same elements in a node of its own.
any_expression twin_of(const any_expression& x, location where);

any_expression broadcast_to(any_expression x, const dims& shape);
/// The adjoint of that: it sums what a broadcast from `shape` would repeat.
any_expression summed_to(any_expression x, const dims& shape);
/// With zeros along an axis, so that `x` starts at `before` of `extent`.
any_expression padded(any_expression x, std::size_t axis, std::int64_t before, std::int64_t extent);
/// The adjoint of a selection from an array of `shape`.
any_expression unselected(any_expression x, const arrays::selection& view, const dims& shape);

any_expression derived_mapping(std::shared_ptr<const recorded_function> f, ir::type_ref result,
                               std::vector<any_expression> inputs);
any_expression leaf_of(const any_expression& x, std::size_t index);
/// Elements of `type`, whose other parts are zero. Those with optionals or variants need to be `like` others.
any_expression from_leaves(ir::type_ref type, std::vector<any_expression> leaves, const any_expression& like = nullptr);
bool has_alternatives(ir::type_ref type);

}  // namespace quoth::detail::derivative
