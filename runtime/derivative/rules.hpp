// How each kind of work goes on a tape. What these build themselves is observed too, so a rule may be given as other
// work that has the same derivative.
#pragma once

#include "runtime/algorithm/launch/observed_call.hpp"
#include "runtime/derivative/memory.hpp"
#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail::derivative {

// Each returns the slot of a new node, or null for a constant.
slot_ptr record_node(tape& onto, const any_expression& added);
slot_ptr record_mapping(tape& onto, const arrays::node& added);
slot_ptr record_reduction(tape& onto, const any_expression& added);
slot_ptr record_delegated(tape& onto, const arrays::node& added);
slot_ptr record_sparse_product(tape& onto, const algorithms::sparse_arrays& a, ir::type_ref entry,
                               const any_expression& b, location where);

/// The slot of `added`, which passes `back` of each leaf of its adjoint to an input.
slot_ptr record_linear(tape& onto, const arrays::node& added, voids leaves,
                       std::function<any_expression(any_expression)> back);
/// Adds each of `values` to the element of a leaf that is at its flat index.
void add_at(slot& target, std::size_t leaf, any_expression values, any_expression indices);

void record_call(tape& onto, const algorithms::observed_call& call);
void record_launch(tape& onto, const observed_launch& launch);

}  // namespace quoth::detail::derivative
