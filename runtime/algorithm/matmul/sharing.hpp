// How a GPU's product shares out the inner dimension, so that its tiles fill the device evenly.
#pragma once

#include "runtime/algorithm/matmul/factors.hpp"

namespace quoth::detail::algorithms {

/// What a kernel's groups are like.
struct tile_rate {
    int height, width;
    int step;         ///< A stretch's length is a multiple of it.
    int to_fill;      ///< The groups that keep a core busy.
    double products;  ///< That a busy core makes in a clock cycle.
    /// A tile's start and end take as long as this much of the inner dimension.
    std::size_t overhead = 32;
};

struct stretches {
    std::size_t count, length;
    double cycles;  ///< A rough guess at the time, to choose by.
};

/// The best, with no more than `most`.
stretches stretches_for(const device& on, const product_sizes& sizes, const tile_rate& tile, std::size_t element_bytes,
                        std::size_t most = SIZE_MAX);

/// For a kernel that only moves that many bytes.
double cycles_to_move(const device& on, std::size_t bytes);

/// Calls `method` to write one result after another, one for each stretch, and adds those up in `sum`s.
void with_stretches(job& work, const typed_buffer& c, ir::type_ref sum, const stretches& inner,
                    callback<void(const typed_buffer&)> method);

}  // namespace quoth::detail::algorithms
