#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/runs/stretches.hpp"
#include "runtime/algorithm/search/bounds.hpp"
#include "runtime/algorithm/search/find.hpp"
#include "runtime/algorithm/segments/sparse.hpp"
#include "runtime/algorithm/sort/sort.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"
#include "runtime/algorithm/transform.hpp"

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

any_val is_outside(const element_index& i, const reader& indices, const position& count) {
    return !is_within(indices[i.flat], count);
}

// A place counts through all elements of the matrix, row by row.
any_val place_of(const element_index& e, const reader& i, const reader& j, const position& cols) {
    return cast<std::int64_t>(i[e.flat]) * cols + cast<std::int64_t>(j[e.flat]);
}
any_val start_of_row(const element_index& row, const position& cols) { return row.flat * cols; }
any_val column_at(const element_index& e, const any_const_array& places, const position& cols) {
    return cast<std::int64_t>(places[e.flat]) % cols;
}

any_val less_by(const element_index& i, const reader& offsets, const position& first) {
    return cast<std::int64_t>(offsets[i.flat]) - first;
}

class sparse_maker {
public:
    sparse_maker(const char* name, whole_number rows, whole_number cols, const any_view& values, location where)
        : work(name, values, {where}),
          made{rows.checked("the number of rows"), cols.checked("the number of columns")},
          owner_(values.source().owner(where)) {
        if (std::max({made.rows + 1, made.cols, values.size()}) > INT32_MAX)
            work.refuse(fmt::format("the matrix is {} x {}, with {} entries", made.rows, made.cols, values.size()),
                        "It may have fewer than 2^31 of each: cut it into blocks.");
    }

    /// `indices` are those of the entries from the `first` on.
    void check(const any_view& indices, const char* what, std::size_t count, std::size_t first = 0) {
        const std::size_t wrong =
            first_true(work, computed(type_of<bool>(), flat_shape(indices.size()), is_outside, indices, wide(count)));
        if (wrong < indices.size())
            work.refuse(fmt::format("entry {} is in {} {}, but the matrix is {} x {}", first + wrong, what,
                                    integer_at(work, indices, wrong), made.rows, made.cols),
                        "Rows and columns count from 0.");
    }

    typed_buffer allocate(ir::type_ref type, std::size_t count) {
        const any_buffer bytes = owner_.alloc<std::byte>(whole_number(count * type->size, work.where())).erased();
        return {bytes.with_elements_of(type->size, work.where()), type};
    }

    any_buffer own_copy(const any_view& of, ir::type_ref type) {
        const typed_buffer copy = allocate(type, of.size());
        copy_elements(work, of, copy);
        return copy.elements;
    }

    any_sparse finish(ir::type_ref type) {
        const segments rows = checked_segments(work, view_of({made.offsets, ir::int_type()}), made.values.shape.size());
        const tiling cut = segment_tiling(work, type);
        const buffer<std::int64_t> ended(allocate(ir::long_type(), tiles_of(rows, cut) + 1).elements);
        cut_segments(work, rows, cut, ended);
        work.wait();
        return std::make_shared<const sparse_rows>(sparse_rows{made, type, rows, cut.tile(), ended});
    }

    job work;
    sparse_arrays made;

private:
    provider owner_;
};

}  // namespace

const sparse_arrays& arrays_of(const sparse_rows& matrix) { return matrix.arrays; }

any_sparse sparse_from_triplets(whole_number rows, whole_number cols, const any_view& i, const any_view& j,
                                const any_view& values, ir::type_ref type, location where) {
    sparse_maker maker("from_triplets", rows, cols, values, where);
    job& work = maker.work;
    sparse_arrays& made = maker.made;
    work.accept(i);
    work.accept(j);
    const std::size_t n = values.size();
    if (i.size() != n || j.size() != n)
        work.refuse(fmt::format("there are {} rows, {} columns and {} values", i.size(), j.size(), n),
                    "Pass one of each for each entry.");
    maker.check(i, "row", made.rows);
    maker.check(j, "column", made.cols);

    const ir::type_ref place = ir::integer_type(made.rows * made.cols <= UINT32_MAX ? 4 : 8, false);
    const keyed_buffers sorted{work.scratch(place, n), work.scratch(type, n)};
    const any_view given = computed(place, flat_shape(n), place_of, i, j, wide(made.cols));
    work.fit([&] { sort_into(work, {given, converted(values, type)}, sorted, operation::less()); });
    const typed_buffer places = work.scratch(place, n), totals = work.scratch(type, n);
    std::size_t entries = 0;
    if (n != 0)
        with_wide_sums(work, {totals, std::nullopt, operation::plus()}, [&](const accumulation& sums) {
            return entries = reduce_runs(work, view_of(sorted.keys), operation::equal(), *sorted.views().values, places,
                                         sums.out, sums.op);
        });
    made.values = maker.own_copy(view_of(totals.slice(0, entries)), type);
    made.columns = maker.own_copy(computed(ir::int_type(), flat_shape(entries), column_at, places, wide(made.cols)),
                                  ir::int_type());
    const typed_buffer offsets = maker.allocate(ir::int_type(), made.rows + 1);
    const any_view starts = computed(place, offsets.shape(), start_of_row, wide(made.cols));
    work.fit([&] {
        find_bounds(work, bound::lower, view_of(places.slice(0, entries)), starts, offsets, operation::less());
    });
    made.offsets = offsets.elements;
    if (work.watcher() != nullptr) {
        const typed_buffer entry_of = maker.allocate(ir::int_type(), n);
        work.fit([&] {
            find_bounds(work, bound::lower, view_of(places.slice(0, entries)), given, entry_of, operation::less());
        });
        work.explain({meaning::work::entries}, {values, view_of(entry_of)}, {made.values, type});
    }
    return maker.finish(type);
}

any_sparse sparse_from_csr(whole_number rows, whole_number cols, const any_view& offsets, const any_view& columns,
                           const any_view& values, ir::type_ref type, location where) {
    sparse_maker maker("from_csr", rows, cols, values, where);
    job& work = maker.work;
    sparse_arrays& made = maker.made;
    work.accept(offsets);
    work.accept(columns);
    if (offsets.size() != made.rows + 1 || columns.size() != values.size())
        work.refuse(fmt::format("there are {} offsets for {} rows, and {} columns for {} values", offsets.size(),
                                made.rows, columns.size(), values.size()),
                    "Pass one more offset than there are rows, and a column for each value.");
    const segments given = checked_segments(work, offsets, values.size());
    const any_view used_columns = part_of(columns, given.first, given.elements);
    maker.check(used_columns, "column", made.cols, given.first);
    made.offsets = maker.own_copy(
        computed(ir::int_type(), flat_shape(offsets.size()), less_by, offsets, wide(given.first)), ir::int_type());
    made.columns = maker.own_copy(used_columns, ir::int_type());
    made.values = maker.own_copy(part_of(values, given.first, given.elements), type);
    if (work.watcher() != nullptr)
        work.explain({.is = meaning::work::entries, .axes = {static_cast<int>(given.first)}}, {values},
                     {made.values, type});
    return maker.finish(type);
}

}  // namespace quoth::detail::algorithms
