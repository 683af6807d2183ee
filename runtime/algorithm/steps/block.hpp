// What the kernels share in which one item takes a block of the input, as suits a CPU.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

struct blocking {
    int size;          ///< Elements for each item.
    int accumulators;  ///< Independent ones, which the driver turns into vector registers, if the operator commutes.
};

/// For a pass over `n` elements, if its blocks are to depend on that.
blocking blocking_for(const job& work, ir::type_ref element, std::size_t n = SIZE_MAX);

/// Elements `first` to `end - 1` of `in`, of which there is at least one, combined by one item.
any_val reduce_block(const blocking& block, const reader& in, const position& first, const position& end,
                     const operation& op);

/// The same for stretches of all lengths one after another, where each loop's end is likely to be mispredicted.
any_val reduce_stretch(const blocking& block, const reader& in, const position& first, const position& end,
                       const operation& op);

}  // namespace quoth::detail::algorithms
