// The derivatives of the operations that work lane by lane.
#pragma once

#include "dsl/derivative/leaves.hpp"

namespace quoth::detail::derivative {

/// One leaf of a derivative.
struct change {
    id value = ir::none;  ///< For 0.
    /// It may be 0 because a side was not taken. No slope then makes it anything else.
    bool may_be_void = false;
};
using changes = std::vector<change>;

ids values_of(std::span<const change> all);
changes changes_of(const ids& values, bool may_be_void);
/// Adds `more` to `total`, in the precision of that.
void accumulate(ir::builder& into, std::span<change> total, std::span<const change> more);

/// The operands by which `n` has slopes, if it works lane by lane.
std::vector<std::size_t> sloped_operands(const ir::node& n);

/// The slope of `result` by its operand `k`, times `by`, as lanes of `type`.
changes times_slope(ir::builder& into, const ir::node& result, id value, std::size_t k, std::span<const change> by,
                    ir::type_ref type);

}  // namespace quoth::detail::derivative
