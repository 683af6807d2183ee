// Small matrices that a subgroup holds and multiplies together: on tensor cores, or with plain arithmetic.
#pragma once

#include <quoth/dsl/array.hpp>

namespace quoth {

/// A matrix's part in `sum += left * right`, which fixes its shape: 16 x 8, 8 x 8 and 16 x 8 floats.
enum class matrix_role {
    left,   ///< The first factor.
    right,  ///< The second factor.
    sum,    ///< What the product is added to.
};

namespace detail {

/// One matrix of a `subgroup_matrices`.
struct matrix_ref {
    ref storage;
    ref index;
    bool on_tensor_cores = false;
};

ref record_matrix_row(const range_spec& range, matrix_role role, bool on_tensor_cores, const operand& k);
ref record_matrix_col(const range_spec& range, matrix_role role, bool on_tensor_cores, const operand& k);
void record_matrix_product(const matrix_ref& sum, const matrix_ref& left, const matrix_ref& right, location where);

}  // namespace detail

/// What indexing a `subgroup_matrices` gives.
template <matrix_role Role>
struct subgroup_matrix {
    detail::matrix_ref at;  ///< @private
};

/// Several matrices, which start as zeros, each shared out over the lanes of a subgroup. A lane holds `held()` elements
/// of each: `m(i, k)` is the element of matrix i at `row(k)`, `col(k)`. Without tensor cores, a lane holds them all.
template <matrix_role Role, std::same_as<float> T = float>
class subgroup_matrices {
public:
    /// `count` of them. Pass `p.device().has_tensor_cores`; with those, the group must be of whole subgroups.
    template <int Rank>
    subgroup_matrices(const basic_range<Rank>& r, bool on_tensor_cores, detail::whole_number count = 1)
        : range_(r.spec()), tensor_(on_tensor_cores), elements_(count, held()) {}

    /// The elements of one matrix that a lane holds.
    [[nodiscard]] int held() const { return (Role == matrix_role::right ? 64 : 128) / (tensor_ ? 32 : 1); }
    /// The row of this lane's element `k`.
    template <class Int = int>
    [[nodiscard]] val<Int> row(detail::located_index k) const {
        return val<Int>(detail::record_matrix_row(range_, Role, tensor_, k.value));
    }
    /// The column of this lane's element `k`.
    template <class Int = int>
    [[nodiscard]] val<Int> col(detail::located_index k) const {
        return val<Int>(detail::record_matrix_col(range_, Role, tensor_, k.value));
    }
    /// This lane's element `k` of matrix `i`, to read or assign.
    template <class K>
    basic_element<T> operator()(detail::located_index i, const K& k) const {
        return basic_element<T>(detail::record_element(elements_.handle(), detail::ir::indexing::dimensions,
                                                       {i.value, detail::located_index(k).value}, i.where));
    }
    /// Matrix `i`, for `subgroup_multiply_add`.
    subgroup_matrix<Role> operator[](detail::located_index i) const {
        return {{elements_.handle(), i.value.symbolic, tensor_}};
    }

private:
    detail::range_spec range_;
    bool tensor_;
    private_array<T, 2> elements_;
};

/// `sum += left * right`, with the factors cut to TF32: a float's sign, its exponent and the top 10 bits of its
/// fraction.
inline void subgroup_multiply_add(const subgroup_matrix<matrix_role::sum>& sum,
                                  const subgroup_matrix<matrix_role::left>& left,
                                  const subgroup_matrix<matrix_role::right>& right,
                                  detail::location where = detail::location::current()) {
    detail::record_matrix_product(sum.at, left.at, right.at, where);
}

}  // namespace quoth
