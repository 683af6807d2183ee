// Reductions, running sums and products of matrices.
#include "runtime/arrays/building.hpp"

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

/// The multiplications from which a product is worth launching the algorithm for.
constexpr double least_delegated_product = 1 << 15;
/// The algorithm's tiles are mostly empty if a side of the result is shorter than this.
constexpr std::int64_t shortest_delegated_side = 16;
/// A row this long can be reduced by itself at full speed.
constexpr std::int64_t long_row = 128;

/// Whether a kernel could count through all its elements without a division.
bool is_flat(const node& of, int depth = 8) {
    if (const any_strided* at = of.memory()) return is_dense(*at);
    const auto is_flat_input = [&](const any_expression& each) {
        return each->size() == 1 || (each->shape == of.shape && is_flat(*each, depth - 1));
    };
    return depth == 0 || std::holds_alternative<delegated>(of.is) ||
           (std::holds_alternative<mapping>(of.is) && std::ranges::all_of(of.inputs, is_flat_input));
}

bool is_better_by_rows(reduction what, const node& of) {
    using enum reduction;
    if (what == argmin || what == argmax || what == variance || what == stddev) return false;
    const graph_guard guard(of.owner->graph_lock);
    return of.shape.size() > 1 && of.shape.back() >= long_row && of.size() > of.shape.back() &&
           static_cast<double>(of.size()) >= of.owner->large_work && !is_flat(of);
}

/// `total` is what a mean divides by.
any_expression add_reduction(reduction what, any_expression from, std::optional<std::size_t> axis, std::int64_t total,
                             location where) {
    const ir::type_ref state = state_type(what, from->type, total);
    const ir::type_ref type = what == reduction::argmin || what == reduction::argmax ? ir::long_type() : from->type;
    const dims shape = axis ? without(from->shape, *axis) : dims{};
    if (total == 0) return add_source(type, shape, nothing_reduced{what, state}, from->owner, where);
    if (!axis && is_better_by_rows(what, *from)) {
        const std::int64_t length = from->shape.back();
        const std::size_t last = from->shape.size() - 1;
        from = add_reduction(what == reduction::mean ? reduction::sum : what, std::move(from), last, length, where);
    }
    return add_node(type, shape, reducing{what, axis, state, total}, {&from, 1}, where);
}

any_expression sum_of_products(any_expression a, any_expression b, std::int64_t axis, location where) {
    any_expression factors[] = {std::move(a), std::move(b)};
    return reduce(reduction::sum, apply(ir::op::multiply, factors[0]->type, factors, where), {axis}, where);
}

}  // namespace

any_expression reduce(reduction what, any_expression from, reduced_axes axes, location where) {
    const dims shape = from->shape;
    std::optional<std::size_t> axis;
    if (axes.axis) axis = axis_of(shape, *axes.axis, name_of(what), where);
    const std::int64_t count = axis ? shape[*axis] : shape.product();
    using enum reduction;
    if (count == 0 && (what == amin || what == amax || what == argmin || what == argmax))
        refuse(name_of(what),
               fmt::format("an array of {} has no elements{}", describe(shape),
                           axis ? fmt::format(" along axis {}", *axis) : ""),
               where, "There is no extreme of none: check its size first.");
    any_expression result = add_reduction(what, std::move(from), axis, count, where);
    for (std::size_t d = 0; d < shape.size() && axes.keeps; ++d)
        if (!axis || d == *axis) result = with_new_axis(std::move(result), d, where);
    return result;
}

any_expression cumulative_sum(any_expression from, std::int64_t axis, location where) {
    const dims shape = from->shape;
    return add_view(shape, delegated{delegated::work::running_sum, axis_of(shape, axis, "cumsum", where)},
                    std::move(from), where);
}

any_expression product(any_expression a, any_expression b, location where) {
    const dims left = a->shape, right = b->shape;
    const auto batches_of = [](const dims& shape) {
        return shape.size() <= 2 ? dims{} : without(without(shape, shape.size() - 1), shape.size() - 2);
    };
    std::optional<dims> shape = broadcast(batches_of(left), batches_of(right));
    if (!shape || left.back() != right[right.size() == 1 ? 0 : right.size() - 2])
        refuse("matmul", fmt::format("an array of {} cannot multiply one of {}", describe(left), describe(right)),
               where, "Pass m x k and k x n. Any dimensions before those are broadcast.");
    if (right.size() == 1) return sum_of_products(std::move(a), std::move(b), -1, where);
    if (left.size() == 1) return sum_of_products(with_new_axis(std::move(a), 1, where), std::move(b), -2, where);

    const std::int64_t m = left[left.size() - 2], k = left.back(), n = right.back();
    const double work = static_cast<double>(m) * static_cast<double>(k) * static_cast<double>(n);
    const bool pays = std::min(m, n) >= shortest_delegated_side && work >= least_delegated_product;
    if (!pays && shape->size() + 3 <= ir::max_rank)
        return sum_of_products(with_new_axis(std::move(a), left.size(), where),
                               with_new_axis(std::move(b), right.size() - 2, where), -2, where);
    shape->push_back(m);
    shape->push_back(n);
    any_expression factors[] = {std::move(a), std::move(b)};
    return add_node(factors[0]->type, *shape, delegated{delegated::work::product}, factors, where);
}

any_expression sparse_product(algorithms::any_sparse a, any_expression b, location where) {
    const algorithms::sparse_arrays& left = arrays_of(*a);
    dims shape = b->shape;
    if (std::cmp_not_equal(shape[0], left.cols))
        refuse("matmul",
               fmt::format("a sparse matrix of {} x {} cannot multiply an array of {}", left.rows, left.cols,
                           describe(shape)),
               where, "Pass one with a row for each of its columns.");
    if (left.values.owner(where) != b->owner)
        refuse("matmul", "its factors belong to different providers", where, "Make both with one.");
    shape[0] = static_cast<std::int64_t>(left.rows);
    return add_view(shape, delegated{delegated::work::sparse_product, 0, std::move(a)}, std::move(b), where);
}

}  // namespace quoth::detail::arrays
