// The ways to multiply matrices. All but the first take sizes that are not 0, and a flat result.
#pragma once

#include "runtime/algorithm/matmul/sharing.hpp"

namespace quoth::detail::algorithms {

/// By the method that suits the types, the sizes and the device. For elements with the user's own operators,
/// `multiply_add(sum, a, b)` gives `sum + a * b`.
void multiply_matrices(job& work, const product& of, const typed_buffer& c,
                       const std::optional<operation>& multiply_add = {});

/// `sum + a * b`, in the type of all three.
any_val add_product_to(const any_val& sum, const any_val& a, const any_val& b,
                       const std::optional<operation>& multiply_add);

// These take factors of the result's type.
void matmul_by_tiles(job& work, const product& of, const typed_buffer& c, const std::optional<operation>& multiply_add);
double cycles_by_tiles(const job& work, const product_sizes& sizes, ir::type_ref element);
/// For a CPU.
bool can_multiply_by_strips(const job& work, ir::type_ref element);
void matmul_by_strips(job& work, const product& of, const typed_buffer& c);
/// For a CPU, a stored matrix and a stored vector.
bool can_multiply_with_vector(const job& work, const product& of, ir::type_ref result);
void matmul_with_vector(job& work, const product& of, const typed_buffer& c);
/// For floats, on matrix units.
bool pays_to_multiply_by_subgroups(const job& work, const product& of);
void matmul_by_subgroups(job& work, const product& of, const typed_buffer& c);

/// For 16-bit reals, and real or complex doubles, on matrix units.
bool can_multiply_on_units(const job& work, const product& of, ir::type_ref result);
void matmul_on_units(job& work, const product& of, const typed_buffer& c);
/// One of its ways.
void matmul_by_staged_units(job& work, const product& of, const typed_buffer& c);
double cycles_by_staged_units(const job& work, const product_sizes& sizes, ir::type_ref element);

}  // namespace quoth::detail::algorithms
