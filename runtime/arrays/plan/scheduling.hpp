// How the items of a kernel share its rows. The figures were tuned on an H200, and on PoCL.
#pragma once

#include "runtime/arrays/plan/space.hpp"

namespace quoth::detail::arrays {

/// Into chunks of how many elements the longest reduction must be split to fill the device; 0 if it need not be.
std::int64_t chunk_for(const formula& found, const space& loops, const machine& on);

method method_for(const formula& found, const space& loops, const machine& on);

/// Sets the schedule of `made`, and returns the range to launch it on.
range_spec schedule_program(program& made, const formula& found, const space& loops, const machine& on);

}  // namespace quoth::detail::arrays
