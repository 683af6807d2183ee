#pragma once

#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {

/// Refuses a launch in which the kernel would surely index past an array, or would be handed a number that does not fit
/// the `int` that it asked for. `items` is the size of the range, with padding if that runs.
void check_footprint(const kernel_state& kernel, const codegen::facts& facts, const range_spec& range,
                     const std::array<std::size_t, 3>& items, const resolved_list& arguments, location where);

/// The error for the test that a checked launch failed.
[[noreturn]] void report_fault(const std::string& kernel, const codegen::check_site& site,
                               const codegen::fault_record& fault, const range_spec& range);

/// Raises the `kernel_error` for a `fault_record` with `loops_cut`.
[[noreturn]] void report_cut_loops(const std::string& kernel, location where);

}  // namespace quoth::detail
