// Running sums, products and transforms. The adjoint of a complex number is that of its two parts, so each of these
// goes back through its conjugate transpose.
#include "runtime/algorithm/segments/sparse.hpp"
#include "runtime/derivative/rules.hpp"

#include <quoth/algorithm/binary_search.hpp>

namespace quoth::detail::derivative {
namespace {

using delegated_work = arrays::delegated::work;

any_expression conjugate_transpose(const any_expression& x) {
    const std::size_t rank = x->shape.size();
    any_expression turned = arrays::with_axes_swapped(x, rank - 2, rank - 1, x->where);
    if (x->type->is_scalar()) return turned;
    return from_leaves(x->type,
                       {leaf_of(turned, 0), combined(op::multiply, leaf_of(turned, 1), number_for(x->type, -1))});
}

/// A row or a column of a factor whose products were all passed over may hold NaNs.
any_expression without_unselected(const any_expression& factor, const flow& g, std::int64_t along) {
    if (g.has != voids::unselected) return factor;
    const any_expression is_used =
        combined(op::not_equal, g.value, zeros(factor->owner, g.value->type, {}, factor->where));
    return only_where(arrays::reduce(arrays::reduction::any, is_used, {along, true}, factor->where), factor);
}

slot_ptr record_product(tape& onto, const arrays::node& added) {
    const slot_ptr left = onto.slot_of(added.inputs[0]), right = onto.slot_of(added.inputs[1]);
    const any_expression a = right ? onto.keep(added.inputs[0]) : nullptr,
                         b = left ? onto.keep(added.inputs[1]) : nullptr;
    return onto.record(added.owner, added.type, added.shape, added.where, [=](slot& result) {
        const flow g = result.take_whole();
        if (left)
            left->add_whole(
                {summed_to(arrays::product(g.value, conjugate_transpose(without_unselected(b, g, -2)), result.where),
                           left->shape),
                 g.has});
        if (right)
            right->add_whole(
                {summed_to(arrays::product(conjugate_transpose(without_unselected(a, g, -1)), g.value, result.where),
                           right->shape),
                 g.has});
    });
}

/// `points` is the length of the input along the axis.
any_expression transformed_back(delegated_work what, any_expression g, std::size_t axis, std::int64_t points) {
    using algorithms::direction;
    const location where = g->where;
    const std::array axes{static_cast<int>(axis)};
    const std::int64_t given = g->shape[axis];
    const auto scaled = [&](const any_expression& x, double by) {
        return combined(op::multiply, x, number_for(x->type, by));
    };
    if (what == delegated_work::ifft)
        return scaled(arrays::spectrum(direction::forward, g, axes, where), 1 / static_cast<double>(given));
    if (what != delegated_work::irfft) {
        const any_expression all = scaled(arrays::spectrum(direction::inverse, padded(g, axis, 0, points), axes, where),
                                          static_cast<double>(points));
        return what == delegated_work::fft ? all : leaf_of(all, 0);
    }
    // Each point but the first and the middle one stands for its mirror image too.
    const any_expression half =
        scaled(arrays::half_spectrum(g, complex_type(g->type), axes, where), 1 / static_cast<double>(given));
    const any_expression twice = combined(op::multiply, positions_along(*half, axis, points), whole_number_of(2));
    return only_where(combined(op::equal, combined(op::remainder, twice, whole_number_of(given)), whole_number_of(0)),
                      half, scaled(half, 2));
}

any_expression rows_of_entries(const algorithms::sparse_arrays& a, location where) {
    const provider p(a.values.owner(where));
    const std::size_t entries = a.values.shape.size();
    const buffer<int> rows = p.alloc<int>(whole_number(entries, where));
    upper_bound(buffer<const int>(a.offsets).slice(1, a.rows), iota<int>(p, entries), rows);
    return arrays::graph_of(arrays::layout_of(erase_input(rows), where), where);
}

}  // namespace

slot_ptr record_sparse_product(tape& onto, const algorithms::sparse_arrays& a, ir::type_ref entry,
                               const any_expression& b, location where) {
    const auto read = [&](const any_buffer& all, ir::type_ref type) {
        return arrays::graph_of(arrays::layout_of({all, type}, where), where);
    };
    any_expression values = arrays::convert(read(a.values, entry), b->type, where);
    if (b->shape.size() == 2) values = arrays::with_new_axis(std::move(values), 1, where);
    slot_ptr terms =
        onto.slot_of(combined(op::multiply, values, arrays::take(b, read(a.columns, ir::int_type()), 0, where)));
    if (!terms || terms->blocked) return terms;
    dims shape = b->shape;
    shape[0] = static_cast<std::int64_t>(a.rows);
    return onto.record(b->owner, b->type, shape, where, [=](slot& result) {
        const any_expression rows = rows_of_entries(a, where);
        for (std::size_t i = 0; i < result.leaves(); ++i)
            if (const flow g = result.take(i); g.value) terms->add(i, {arrays::take(g.value, rows, 0, where), g.has});
    });
}

slot_ptr record_delegated(tape& onto, const arrays::node& added) {
    const auto asked = std::get<arrays::delegated>(added.is);
    const any_expression x = added.inputs[0];
    const location where = added.where;
    if (asked.is == delegated_work::product) return record_product(onto, added);
    if (asked.is == delegated_work::sparse_product)
        return record_sparse_product(onto, asked.left_factor->arrays, asked.left_factor->type, x, where);
    if (asked.is == delegated_work::running_sum)
        return record_linear(onto, added, voids::none, [=](any_expression g) {
            const auto reversed = [&](any_expression of) {
                return arrays::cut_along(std::move(of), asked.axis, every(-1), where);
            };
            return reversed(
                arrays::cumulative_sum(reversed(std::move(g)), static_cast<std::int64_t>(asked.axis), where));
        });
    return onto.record(added.owner, added.type, added.shape, where, [=, input = onto.slot_of(x)](slot& result) {
        const flow g = result.take_whole();
        input->add_whole({transformed_back(asked.is, g.value, asked.axis, input->shape[asked.axis]), g.has});
    });
}

}  // namespace quoth::detail::derivative
