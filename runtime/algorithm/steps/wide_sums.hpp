#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// What a method that combines elements works with.
struct accumulation {
    typed_buffer out;
    std::optional<typed_value> init;
    operation op;
};

/// Runs `method`, which returns how many results it has written. A `half` stops growing once it is 2,048 times what is
/// added, so sums of those and of `bfloat16` are made in floats, in scratch memory, and rounded once.
void with_wide_sums(job& work, const accumulation& asked, callback<std::size_t(const accumulation&)> method);

}  // namespace quoth::detail::algorithms
