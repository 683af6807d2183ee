#pragma once

#include "runtime/algorithm/launch/job.hpp"
#include "runtime/algorithm/steps/chain.hpp"

namespace quoth::detail::algorithms {

/// Scans `in` into `out`, which may be the same, in the type of `out`: exclusively if there is an `init`.
void scan_elements(job& work, const any_view& in, const typed_buffer& out, const std::optional<typed_value>& init,
                   const operation& op);

/// A kernel whose groups take a tile each, and need the total of the tiles before.
struct chain_plan {
    tiling cut;
    std::size_t elements, element_bytes;
    ir::type_ref total;
    posting posted;
};

/// Calls `launch` with the kernel's range and its `chain`, once or twice. `op` combines the totals.
void run_chained(job& work, const chain_plan& plan, const operation& op,
                 callback<void(const _1D&, const given_t<chain>&)> launch);

}  // namespace quoth::detail::algorithms
