// The operations on `any_val` that the algorithms have had no need of.
#pragma once

#include "runtime/arrays/graph/node.hpp"

#include <quoth/dsl/detail/any_values.hpp>

namespace quoth::detail::arrays {

any_val operate(ir::op kind, const any_val& a, const any_val& b, location where = {});
/// A built-in function of two values, in the type of the first.
/// `f` of one element of each input. `line` is that of an operator.
any_val mapped_by(const mapping& f, ir::type_ref result, const std::vector<any_val>& in, location line);
any_val builtin_of(const builtin& entry, const any_val& a, const any_val& b);
inline any_val least(const any_val& a, const any_val& b) { return builtin_of(builtins::min_entry, a, b); }
inline any_val greatest(const any_val& a, const any_val& b) { return builtin_of(builtins::max_entry, a, b); }
any_val named(const char* name, const any_val& x);
/// `cond`, between two values that are both computed.
any_val either(const val<bool>& which, const any_val& if_true, const any_val& if_false);

/// A loop on the device, in the type of `last`.
void repeat(const any_val& first, const any_val& last, const any_val& step, callback<void(const any_val&)> body,
            std::uint64_t unrolling = ir::unroll_by_driver);

}  // namespace quoth::detail::arrays
