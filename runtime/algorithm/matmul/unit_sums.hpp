// The part of a product that one subgroup adds up on matrix units.
#pragma once

#include "runtime/algorithm/matmul/fragments.hpp"

namespace quoth::detail::algorithms {

class unit_sums {
public:
    unit_sums(const fragment_form& form, const strip_form& of_a, const strip_form& of_b);

    [[nodiscard]] ir::type_ref type() const { return form_.sum(); }

    /// Gives one plane of the `word`-th that this lane holds of a matrix: 4 of the left factor's 16 rows, or 2 of the
    /// right one's 8 columns.
    using words = callback<any_val(int matrix, int word, int plane)>;
    /// Adds the products of one step.
    void multiply(words left, words right) const;

    /// For a device with no matrix units: adds to one of this lane's results, which are `bands` of 8 rows apart.
    void add_to(const val<int>& band, const val<int>& matrix, const val<int>& column, const any_val& term) const;

    /// The k-th of this lane's results in a band, which has two in each matrix.
    [[nodiscard]] any_val result(int band, int k) const;

    /// Where the subgroup's results go in one of several m x n matrices.
    struct corner {
        position plane, top, left, m, n;
    };
    void store(const any_array& c, const corner& at, const val<int>& lane, bool in_runs) const;

private:
    fragment_form form_;
    strip_form of_a_, of_b_;
    /// Four for each plane of each 16 x 8 results.
    any_private_array sums_;
};

/// Whether `unit_sums::store` may write `in_runs`.
bool has_whole_runs(const typed_buffer& c, std::size_t n, const strip_form& of_b);

/// The tile of this group, in a range of (any, tiles down, tiles across). Groups go down a band of rows before they go
/// across, so that those that run together share both factors in the cache.
std::pair<position, position> tile_in_bands(const _3D& r);

}  // namespace quoth::detail::algorithms
