// Contract: a sparse matrix has its own copy of what it is made from, which is checked then, and never changes. Making
// one waits. It has fewer than 2^31 rows, columns and entries. A product repeats from run to run.
//
// Method: compressed rows. Times a vector, it is a `segmented_reduce` whose tiles are worked out beforehand.
//
// Scratch: for `from_triplets`, three copies of the values, with a key for each.
#pragma once

#include <quoth/algorithm/matmul.hpp>

namespace quoth {
namespace detail::algorithms {

/// What a user sees of `sparse_rows`.
struct sparse_arrays {
    std::size_t rows, cols;
    any_buffer offsets, columns, values;
};
const sparse_arrays& arrays_of(const sparse_rows& matrix);

using any_sparse = std::shared_ptr<const sparse_rows>;
any_sparse sparse_from_triplets(whole_number rows, whole_number cols, const any_view& i, const any_view& j,
                                const any_view& values, ir::type_ref type, location where);
any_sparse sparse_from_csr(whole_number rows, whole_number cols, const any_view& offsets, const any_view& columns,
                           const any_view& values, ir::type_ref type, location where);

}  // namespace detail::algorithms

/// A matrix of which few elements are not zero, as the left factor of `matmul`. Copies share its memory.
template <class T>
class sparse_matrix {
    static_assert(detail::number<T> || detail::small_real<T> || detail::complex_number<T>,
                  "a sparse matrix holds numbers");

public:
    using value_type = T;  ///< The type of its elements.

    /// From entries in any order: `values[e]` is at row `i[e]` and column `j[e]`. Those at one place are summed.
    template <input I, input J, input Values>
    static sparse_matrix from_triplets(detail::whole_number rows, detail::whole_number cols, const I& i, const J& j,
                                       const Values& values, detail::location where = detail::location::current()) {
        return made_by(detail::algorithms::sparse_from_triplets, rows, cols, i, j, values, where);
    }

    /// From compressed rows: row r has the entries from `offsets[r]` up to `offsets[r + 1]`.
    template <input Offsets, input Columns, input Values>
    static sparse_matrix from_csr(detail::whole_number rows, detail::whole_number cols, const Offsets& offsets,
                                  const Columns& columns, const Values& values,
                                  detail::location where = detail::location::current()) {
        return made_by(detail::algorithms::sparse_from_csr, rows, cols, offsets, columns, values, where);
    }

    /// The number of rows.
    [[nodiscard]] std::size_t rows() const { return arrays_of(*erased_).rows; }
    /// The number of columns.
    [[nodiscard]] std::size_t cols() const { return arrays_of(*erased_).cols; }
    /// Where each row's entries start, and the last one's end.
    [[nodiscard]] buffer<const int> offsets() const { return buffer<const int>(arrays_of(*erased_).offsets); }
    /// The column of each entry.
    [[nodiscard]] buffer<const int> columns() const { return buffer<const int>(arrays_of(*erased_).columns); }
    /// The value of each entry.
    [[nodiscard]] buffer<const T> values() const { return buffer<const T>(arrays_of(*erased_).values); }

    /// @private
    [[nodiscard]] const detail::algorithms::any_sparse& erased() const { return erased_; }

private:
    explicit sparse_matrix(detail::algorithms::any_sparse untyped) : erased_(std::move(untyped)) {}

    template <class Maker, class I, class J, class Values>
    static sparse_matrix made_by(Maker maker, detail::whole_number rows, detail::whole_number cols, const I& i,
                                 const J& j, const Values& values, detail::location where) {
        using namespace detail;
        static_assert(holds_positions<element_t<I>>() && holds_positions<element_t<J>>() &&
                      elements_convert<element_t<Values>, T>());
        return sparse_matrix(maker(rows, cols, erase_view(i, where), erase_view(j, where), erase_view(values, where),
                                   type_of<T>(), where));
    }

    // It is never moved from, so a matrix is never empty.
    detail::lasting_ptr<const detail::algorithms::sparse_rows> erased_;
};

}  // namespace quoth
