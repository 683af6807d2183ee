#pragma once

#include "runtime/algorithm/segments/segments.hpp"

#include <quoth/algorithm/sparse.hpp>

namespace quoth::detail::algorithms {

struct sparse_rows {
    sparse_arrays arrays;
    ir::type_ref type;
    segments rows;
    /// From `cut_segments`, for tiles of this many steps.
    int tile;
    buffer<std::int64_t> ended;
};

/// `b` has a row for each column of `a`, and `c` as many columns as it.
void multiply_sparse(job& work, const sparse_rows& a, const any_view& b, const typed_buffer& c);

}  // namespace quoth::detail::algorithms
