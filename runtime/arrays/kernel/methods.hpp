// The kernel for each `method`.
#pragma once

#include "runtime/arrays/kernel/passes.hpp"

namespace quoth::detail::arrays {

void trace_items(const program& code, const range_spec& range, const ref* arguments);
void trace_batches(const program& code, const range_spec& range, const ref* arguments);
void trace_strips(const program& code, const range_spec& range, const ref* arguments);
void trace_teams(const program& code, const range_spec& range, const ref* arguments);
void trace_tiles(const program& code, const range_spec& range, const ref* arguments);

any_quotation quotation_of(const program& code, int rank, location where);

/// An answer of the range, in the type that the kernel counts in.
inline any_val ask(const program& code, const range_spec& range, ir::query what, int dimension = 0) {
    return {code.index, record_query(range, what, dimension, code.index)};
}

}  // namespace quoth::detail::arrays
