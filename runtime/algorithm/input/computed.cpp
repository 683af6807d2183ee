#include "runtime/algorithm/input/computed.hpp"

namespace quoth::detail::algorithms {
namespace {

bool same_shape(const shape& a, const shape& b) { return a.rank == b.rank && agree(a, b); }

any_val element_from(const element_index& i, const reader& all, const position& first) { return all[first + i.flat]; }

any_val last_coordinate(const element_index& i) { return i.along.back(); }

}  // namespace

void computed_base::bind_shape(kernel_call& to, const detail::shape& walk) const {
    to.add_constant(source_kind::computed);
    to.add_constant(type);
    to.add_constant(shape.rank);
    to.add_constant(same_shape(shape, walk));
    to.add_constant(shape.size() <= UINT32_MAX);
    for (std::size_t d = 1; d < static_cast<std::size_t>(shape.rank) && !same_shape(shape, walk); ++d)
        to.add_kept_value(static_cast<std::int64_t>(shape.extents.at(d)));
}

computed_base::index_map computed_base::receive_shape(symbolic_arguments& from, const detail::shape& walk) const {
    if (same_shape(shape, walk)) return [](const element_index& i) { return i; };
    std::vector<position> inner_extents;
    for (int d = 1; d < shape.rank; ++d) inner_extents.emplace_back(from.take());
    return [inner_extents, is_narrow = shape.size() <= UINT32_MAX](const element_index& i) {
        std::vector<position> outer{i.flat}, backwards;
        for (auto extent = inner_extents.rbegin(); extent != inner_extents.rend(); ++extent) {
            const position whole = outer.back();
            backwards.push_back(whole - outer.emplace_back(quotient(whole, *extent, is_narrow)) * *extent);
        }
        backwards.push_back(outer.back());
        return element_index{i.flat, {backwards.rbegin(), backwards.rend()}};
    };
}

any_view part_of(const any_view& all, std::size_t first, std::size_t count) {
    if (count == all.size()) return all;
    if (const std::optional<typed_buffer> stored = all.source().stored()) return view_of(stored->slice(first, count));
    return computed(all.type(), flat_shape(count), element_from, all, static_cast<std::int64_t>(first));
}

any_view counting_along_rows(ir::type_ref type, std::size_t count, std::size_t length) {
    return computed(type, count == length ? flat_shape(count) : shape{2, {count / length, length}}, last_coordinate);
}

}  // namespace quoth::detail::algorithms
