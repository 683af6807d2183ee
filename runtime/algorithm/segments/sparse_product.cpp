#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/segments/sparse.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"
#include "runtime/algorithm/transform.hpp"

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

struct sparse_terms {
    using parts = bundle<array<const int>, reader, reader>;
    array<const int> columns;
    reader values, right;
};

any_val times_vector(const element_index& i, const sparse_terms& of) {
    return of.values[i.flat] * of.right[of.columns[i.flat]];
}

any_val times_column(const element_index& i, const sparse_terms& of, const position& n, const position& col) {
    const position row = of.columns[i.flat];
    return of.values[i.flat] * of.right.at({row * n + col, {row, col}});
}

/// An item for each result.
any_val sum_of_row(const element_index& i, const array<const int>& offsets, const sparse_terms& of, const position& n) {
    any_var sum(of.values.type());
    for (auto entry : loop(val<int>(offsets[i.along[0]]), val<int>(offsets[i.along[0] + 1])).unroll(4))
        sum = sum + times_column({entry, {}}, of, n, i.along[1]);
    return sum;
}

any_val turned_at(const element_index& i, const any_const_array& columns, const position& rows) {
    return columns[i.along[1] * rows + i.along[0]];
}

void multiply_in(job& work, const sparse_rows& a, const any_view& b, const typed_buffer& c) {
    const std::size_t rows = a.arrays.rows, n = c.size() / rows, entries = a.rows.elements;
    const any_view right = converted(b, c.type);
    const given_t<sparse_terms> terms{buffer<const int>(a.arrays.columns),
                                      converted(view_of({a.arrays.values, a.type}), c.type),
                                      n == 1 ? walked_view(right) : walked_view(right, {a.arrays.cols, n})};
    const auto sum_rows = [&](const any_view& each, const typed_buffer& out) {
        const std::string zero(c.type->size, 0);
        const bool has_cuts = segment_tiling(work, c.type).tile() == a.tile;
        reduce_segments(work, each, a.rows, out, {zero.data(), c.type}, operation::plus(),
                        has_cuts ? std::optional(a.ended) : std::nullopt);
    };
    if (n == 1) return sum_rows(computed(c.type, flat_shape(entries), times_vector, terms), c);

    // One item may take a whole row, unless that is far more than its share of the work.
    const std::size_t items_at_once = work.device().cores * (work.strategy().cooperates ? std::size_t{256} : 1);
    const shape result{2, {rows, n}};
    if (a.rows.longest <= std::max<std::size_t>(entries * n / items_at_once, 1024))
        return copy_elements(
            work, computed(c.type, result, sum_of_row, buffer<const int>(a.arrays.offsets), terms, wide(n)), c);
    const typed_buffer columns = work.scratch(c.type, c.size());
    for (std::size_t col = 0; col < n; ++col)
        sum_rows(computed(c.type, flat_shape(entries), times_column, terms, wide(n), wide(col)),
                 columns.slice(col * rows, rows));
    copy_elements(work, computed(c.type, result, turned_at, columns, wide(rows)), c);
}

}  // namespace

void multiply_sparse(job& work, const sparse_rows& a, const any_view& b, const typed_buffer& c) {
    if (c.size() == 0 || a.rows.elements == 0) return work.fill(c, nullptr);
    with_wide_sums(work, {c, std::nullopt, operation::plus()}, [&](const accumulation& sums) {
        multiply_in(work, a, b, sums.out.flat());
        return c.size();
    });
}

event matmul(const sparse_rows& a, const any_view& b, const typed_buffer& c, const call_site& site) {
    job work("matmul", b, site);
    for (const any_buffer& each : {a.arrays.offsets, a.arrays.columns, a.arrays.values}) work.accept(each);
    work.separate(b, c);
    shape result = b.shape();
    result.extents[0] = a.arrays.rows;
    if (b.shape().extents[0] != a.arrays.cols || !agree(result, c.shape()))
        work.refuse(fmt::format("{} x {} times {} does not give {}", a.arrays.rows, a.arrays.cols, describe(b.shape()),
                                describe(c.shape())),
                    "Pass m x k, k and m; or m x k, k x n and m x n.");
    work.explain({.is = meaning::work::sparse_product, .left_factor = &a});
    multiply_sparse(work, a, b, c);
    return work.finish();
}

}  // namespace quoth::detail::algorithms
