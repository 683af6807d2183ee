// The ways to multiply matrices. All but the first take factors of the result's type, and sizes that agree and are not
// 0.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Of an (m x k) by (k x n) product.
struct product_sizes {
    std::size_t m, k, n;
};

/// By the method that suits the type and the device. The factors may have any type, and the sizes may be 0.
void multiply_matrices(job& work, const any_view& a, const any_view& b, const typed_buffer& c,
                       const product_sizes& sizes, const any_function& multiply_add);

/// For any element type. `multiply_add(sum, a, b)` gives `sum + a * b`.
void matmul_plain(job& work, const any_view& a, const any_view& b, const typed_buffer& c, const product_sizes& sizes,
                  const operation& multiply_add);

/// `matmul_by_subgroups` counts in `int`s, and so takes only sizes below this.
inline constexpr std::size_t subgroup_product_limit = std::size_t{1} << 30;

/// For floats.
bool can_multiply_by_subgroups(const job& work);
void matmul_by_subgroups(job& work, const any_view& a, const any_view& b, const typed_buffer& c,
                         const product_sizes& sizes);

}  // namespace quoth::detail::algorithms
