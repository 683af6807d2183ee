#pragma once

#include "codegen/lower/helpers.hpp"
#include "codegen/lower/inputs.hpp"

namespace quoth::detail::codegen {

/// Adds the tests of a checked kernel. An item that fails one reports it and goes on, since it may have barriers to
/// reach, but with a harmless index or divisor, and it writes no more to global memory.
class checker {
public:
    checker(ir::builder& out, helper_set& helpers);

    const int faults;  ///< The memory of the `fault_record`.
    const int failed;  ///< The memory of this item's own flag.
    std::vector<check_site> sites;

    struct index {
        ir::id from_zero;
        ir::id valid;
    };
    index check_index(function_inputs& inputs, check_site site, ir::id given, ir::id first, ir::id count);
    /// The divisor to use instead.
    ir::id check_division(function_inputs& inputs, const ir::node& division);
    void check(function_inputs& inputs, check_site site, ir::id holds, std::array<ir::id, 3> details);
    ir::id has_failed(function_inputs& inputs);

private:
    ir::builder& out_;
    helper_set& helpers_;
};

}  // namespace quoth::detail::codegen
