#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/matmul.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

/// A result with no more elements than this would leave too much of the smallest tile empty.
std::size_t largest_tiny_result(ir::type_ref element) {
    if (element == type_of<std::complex<float>>()) return 128;
    return element == type_of<float>() || element == type_of<double>() || element == type_of<std::complex<double>>()
               ? 40
               : 256;
}

/// The index is (row of any product, inner, column), or just the first two.
any_val term_at(const element_index& i, const factor_reader& a, const factor_reader& b, bool is_batch, bool is_narrow) {
    const position batch = is_batch ? quotient(i.along[0], a.outer_size, is_narrow) : position(0);
    const any_val left = a.at(batch, i.along[0] - batch * a.outer_size, i.along[1]);
    return left * b.at(batch, i.along.size() > 2 ? i.along[2] : position(0), i.along[1]);
}

/// For a product that is bound by memory.
void sum_terms(job& work, product of, const typed_buffer& c) {
    // A result of one row or column is its own transpose, so it can go the way that reads the matrix in order.
    if ((of.b.outer_size == 1 && !of.a.inner_is_last) || (of.a.outer_size == 1 && of.b.inner_is_last))
        std::swap(of.a, of.b);
    // A stride that is known to be 1 lets a CPU load vectors.
    for (factor* each : {&of.a, &of.b})
        each->inner_is_last |= each->outer_size == 1 && each->elements.source().stored();
    const auto [batches, m, k, n] = of.sizes();
    const shape terms = n == 1 ? shape{2, {batches * m, k}} : shape{3, {batches * m, k, n}};
    const std::string zero(c.type->size, 0);
    reduce_middle(work,
                  computed(c.type, terms, term_at, of.a.given(), of.b.given(), batches > 1, batches * m <= UINT32_MAX),
                  c, k, n, {zero.data(), c.type}, operation::plus());
}

}  // namespace

any_val add_product_to(const any_val& sum, const any_val& a, const any_val& b,
                       const std::optional<operation>& multiply_add) {
    if (multiply_add) return (*multiply_add)(sum, a, b);
    if (sum.type()->is_scalar()) return cast(sum + a * b, sum.type());
    // In this order each product is fused with an addition.
    return composed(sum.type(), [&](int part) {
        return part == 0 ? sum.first() + a.first() * b.first() - a.second() * b.second()
                         : sum.second() + a.first() * b.second() + a.second() * b.first();
    });
}

void multiply_matrices(job& work, const product& given, const typed_buffer& c,
                       const std::optional<operation>& multiply_add) {
    const product_sizes sizes = given.sizes();
    if (c.size() == 0 || sizes.k == 0) return work.fill(c, nullptr);
    const bool is_tiny = sizes.m * sizes.n <= largest_tiny_result(c.type) && !can_multiply_by_strips(work, c.type);
    const bool is_thin = !multiply_add && (std::min(sizes.m, sizes.n) == 1 || is_tiny);
    if (!is_thin && can_multiply_on_units(work, given, c.type))
        return work.fit([&] { matmul_on_units(work, given, c.flat()); });
    with_wide_sums(work, {c, std::nullopt, operation::plus()}, [&](const accumulation& sums) {
        const typed_buffer out = sums.out.flat();
        const product of{given.a.as(out.type), given.b.as(out.type), given.batches};
        if (is_thin && can_multiply_with_vector(work, of, out.type))
            matmul_with_vector(work, of, out);
        else if (is_thin)
            sum_terms(work, of, out);
        else if (out.type == type_of<float>() && pays_to_multiply_by_subgroups(work, of))
            matmul_by_subgroups(work, of, out);
        else if (can_multiply_by_strips(work, out.type))
            matmul_by_strips(work, of, out);
        else
            matmul_by_tiles(work, of, out, multiply_add);
        return out.size();
    });
}

event matmul(const any_view& a, const any_view& b, const typed_buffer& c, const any_function& multiply_add,
             const call_site& site) {
    job work("matmul", a, site);
    work.accept(b);
    work.separate(a, c);
    work.separate(b, c);
    const std::optional<shape> result = product_shape(a.shape(), b.shape());
    if (!result || !agree(*result, c.shape()))
        work.refuse(
            fmt::format("{} times {} does not give {}", describe(a.shape()), describe(b.shape()), describe(c.shape())),
            "Pass m x k, k x n and m x n. A vector has just k, and dimensions before the last two are broadcast.");
    const bool is_builtin =
        c.type->is_scalar() || c.type == type_of<std::complex<float>>() || c.type == type_of<std::complex<double>>();
    if (is_builtin) work.explain({meaning::work::product});
    multiply_matrices(work, product_of(a, b), c, is_builtin ? std::nullopt : std::optional(work.accept(multiply_add)));
    return work.finish();
}

}  // namespace quoth::detail::algorithms
