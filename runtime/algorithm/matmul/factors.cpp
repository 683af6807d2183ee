#include "runtime/algorithm/matmul/factors.hpp"

#include "runtime/algorithm/input/computed.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Counted from the last, which is 1. Those before the first are 1.
std::size_t from_back(const shape& of, int back) {
    return back <= of.rank ? of.extents.at(static_cast<std::size_t>(of.rank - back)) : 1;
}

any_val repeated_at(const element_index& i, const reader& all, const position& block) {
    return all[i.along[0] * block + i.along[2]];
}

/// The factor for each product, if it has several matrices but not one for each.
factor broadcast_to(factor own, const shape& extents, const shape& other) {
    if (own.batches <= 1 || own.elements.size() == 0) return own;
    std::size_t block = own.outer_size * own.inner_size;
    for (int back = 3; back <= std::max(extents.rank, other.rank); ++back) {
        const std::size_t times = from_back(extents, back) == 1 ? from_back(other, back) : 1;
        if (times > 1)
            own.elements = computed(own.elements.type(), {3, {own.elements.size() / block, times, block}}, repeated_at,
                                    own.elements, wide(block));
        own.batches *= times;
        block *= std::max<std::size_t>(times, 1) * from_back(extents, back);
    }
    return own;
}

factor factor_of(const any_view& view, bool is_left) {
    const shape& extents = view.shape();
    const std::optional<typed_buffer> stored = view.source().stored();
    if (extents.rank == 1) return {view, true, 1, 1, view.size()};
    std::size_t batches = 1;
    for (int back = 3; back <= extents.rank; ++back) batches *= from_back(extents, back);
    const std::optional<typed_buffer> turned = view.source().stored_transposed();
    return {turned   ? view_of(*turned)
            : stored ? view_of(*stored)
                     : view,
            is_left != turned.has_value(), batches, from_back(extents, is_left ? 2 : 1),
            from_back(extents, is_left ? 1 : 2)};
}

}  // namespace

any_val factor_reader::at(const position& batch, const position& outer, const position& inner) const {
    return at(batch, outer, inner, flat(batch, outer, inner));
}

any_val factor_reader::at(const position& batch, const position& outer, const position& inner,
                          const position& place) const {
    const position &row = inner_is_last ? outer : inner, &col = inner_is_last ? inner : outer;
    return is_batched_ ? elements_.at({place, {batch, row, col}}) : elements_.at({place, {row, col}});
}

position factor_reader::flat(const position& batch, const position& outer, const position& inner) const {
    const position within = inner_is_last ? outer * inner_size + inner : inner * outer_size + outer;
    return is_batched_ ? batch * (outer_size * inner_size) + within : within;
}

std::optional<typed_buffer> factor::stored_in_runs(std::size_t run) const {
    const std::optional<typed_buffer> stored = elements.source().stored();
    return stored && cols() % run == 0 && stored->elements.offset % run == 0 ? stored : std::nullopt;
}

factor factor::as(ir::type_ref type) const {
    return {converted(elements, type), inner_is_last, batches, outer_size, inner_size};
}

given_t<factor_reader> factor::given() const {
    const walked_view walked =
        batches > 1 ? walked_view(elements, {batches, rows(), cols()}) : walked_view(elements, {rows(), cols()});
    return {walked, batches > 1, inner_is_last, wide(outer_size), wide(inner_size)};
}

std::optional<shape> product_shape(const shape& a, const shape& b) {
    if (from_back(a, 1) != from_back(b, b.rank == 1 ? 1 : 2)) return std::nullopt;
    shape result;
    const auto append = [&](std::size_t extent) {
        result.extents.at(static_cast<std::size_t>(result.rank++)) = extent;
    };
    for (int back = std::max(a.rank, b.rank); back > 2; --back) {
        const std::size_t left = from_back(a, back), right = from_back(b, back);
        if (left != right && left != 1 && right != 1) return std::nullopt;
        append(left == 1 ? right : left);
    }
    if (a.rank > 1) append(from_back(a, 2));
    if (b.rank > 1) append(from_back(b, 1));
    if (result.rank == 0) append(1);
    return result;
}

product product_of(const any_view& a, const any_view& b) {
    factor left = broadcast_to(factor_of(a, true), a.shape(), b.shape());
    const factor right = broadcast_to(factor_of(b, false), b.shape(), a.shape());
    // Matrices that are all multiplied by one are the rows of a taller one.
    if (right.batches == 1 && left.inner_is_last) left.outer_size *= std::exchange(left.batches, 1);
    return {left, right, std::max(left.batches, right.batches)};
}

}  // namespace quoth::detail::algorithms
