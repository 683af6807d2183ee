#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/matmul.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {

void multiply_matrices(job& work, const any_view& a, const any_view& b, const typed_buffer& c,
                       const product_sizes& sizes, const any_function& multiply_add) {
    with_wide_sums(work, {c, std::nullopt, operation::plus()}, [&](const accumulation& sums) {
        const typed_buffer& out = sums.out;
        const any_view left = converted(a, out.type), right = converted(b, out.type);
        const bool suits_subgroups =
            out.type == type_of<float>() && std::max({sizes.m, sizes.k, sizes.n}) < subgroup_product_limit;
        if (out.size() == 0 || sizes.k == 0)
            work.fill(out.elements, nullptr);
        else if (suits_subgroups && can_multiply_by_subgroups(work))
            matmul_by_subgroups(work, left, right, out.flat(), sizes);
        else
            matmul_plain(work, left, right, out.flat(), sizes, work.accept(multiply_add));
        return out.size();
    });
}

event matmul(const any_view& a, const any_view& b, const typed_buffer& c, const any_function& multiply_add,
             const call_site& site) {
    job work("matmul", a, site);
    work.accept(b);
    work.separate(a, c);
    work.separate(b, c);
    const product_sizes sizes{.m = a.shape().extents[0], .k = a.shape().extents[1], .n = b.shape().extents[1]};
    if (b.shape().extents[0] != sizes.k || c.shape().extents[0] != sizes.m || c.shape().extents[1] != sizes.n)
        work.refuse(
            fmt::format("{} times {} does not give {}", describe(a.shape()), describe(b.shape()), describe(c.shape())),
            "Pass m x k, k x n and m x n.");

    multiply_matrices(work, a, b, c, sizes, multiply_add);
    return work.finish();
}

}  // namespace quoth::detail::algorithms
