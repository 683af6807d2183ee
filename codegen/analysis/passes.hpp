#pragma once

#include <quoth/ir/detail/tree.hpp>

namespace quoth::detail::codegen {

/// Drops the nodes and functions that nothing needs, and puts the rest in an order that depends on what they mean,
/// not on the order in which the compiler traced operands: each value as late as no store forbids.
void prune(ir::tree& kernel);

/// Replaces the variables that are only temporaries or copies by their values, and declares each other where it gets
/// the first value that counts. Takes a pruned tree, and returns whether it has changed that.
bool remove_idle_variables(ir::tree& kernel);

/// Replaces the load of a struct, an array or a vector by loads of the parts that are used. Takes a pruned tree.
ir::tree narrow_loads(const ir::tree& kernel);

/// An estimate of the private memory that an item of a pruned kernel takes.
std::size_t private_bytes_of(const ir::tree& kernel);

/// Raises a `trace_error` unless all items of a group, or subgroup, reach each collective operation together.
void check_convergence(const ir::tree& kernel);

}  // namespace quoth::detail::codegen
