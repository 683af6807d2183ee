#include "runtime/algorithm/matmul/methods.hpp"

#include <quoth/algorithm/matmul.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {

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

    const any_view left = converted(a, c.type), right = converted(b, c.type);
    const bool suits_subgroups =
        c.type == type_of<float>() && std::max({sizes.m, sizes.k, sizes.n}) < subgroup_product_limit;
    work.fit([&] {
        if (c.size() == 0 || sizes.k == 0)
            work.fill(c.elements, nullptr);
        else if (suits_subgroups && can_multiply_by_subgroups(work))
            matmul_by_subgroups(work, left, right, c.flat(), sizes);
        else
            matmul_plain(work, left, right, c.flat(), sizes, work.accept(multiply_add));
    });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
