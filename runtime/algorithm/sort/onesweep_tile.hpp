#pragma once

#include "runtime/algorithm/sort/bin_chain.hpp"
#include "runtime/algorithm/sort/digit.hpp"
#include "runtime/algorithm/sort/keyed_arrays.hpp"

namespace quoth::detail::algorithms {

/// Larger values go straight to their places, since each fills much of a memory transaction by itself.
inline bool is_staged_value(ir::type_ref value) { return value->size <= 8; }

/// The local memory that a tile needs for each element. `value` is null if there are only keys.
std::size_t staged_bytes(ir::type_ref key, ir::type_ref value);

struct onesweep_pass {
    tiling cut;
    int bins;
    sort_direction direction;
};

/// A kernel: each group moves its tile of `in` to where the digit at `shift` puts it. An index into `out` fits `place`.
/// `ambiguous[0]` is 0 if no key is.
void sort_tile_by_digit(const _1D& r, onesweep_pass pass, ir::type_ref place, const val<int>& shift,
                        const array<const std::int64_t>& ambiguous, const sort_input& in, const sort_output& out,
                        const bin_chain& chain);

}  // namespace quoth::detail::algorithms
