// Arithmetic on indices while the sizes are known, so that what cancels out never reaches the kernel.
#pragma once

#include "runtime/arrays/kernel/program.hpp"

#include <boost/container/flat_map.hpp>

namespace quoth::detail::arrays {

/// A number, plus multiples of some terms.
struct affine {
    std::int64_t offset = 0;
    boost::container::small_flat_map<int, std::int64_t, 3> factors{};

    void add(const affine& other, std::int64_t times = 1);
    [[nodiscard]] affine plus(std::int64_t n) const { return {offset + n, factors}; }
    bool operator==(const affine&) const = default;
};

using index_list = std::vector<affine>;

class index_algebra {
public:
    explicit index_algebra(term_table& terms) : terms_(terms) {}

    /// From 0 to below `extent`.
    affine variable(int id, std::int64_t extent);
    /// One of `clamped`, `wrapped` and `folded`.
    affine bounded(term_kind how, const affine& x, std::int64_t size);
    /// The indices of element `flat` of an array.
    index_list unflatten(const affine& flat, const dims& shape);
    /// `first` plus the indices times the strides. Digits of one number that lie side by side are joined again.
    affine address(const index_list& at, const dims& strides, std::int64_t first = 0);
    affine flatten(const index_list& at, const dims& shape) { return address(at, dense_strides(shape)); }

    int term_of(const affine& x);
    [[nodiscard]] affine affine_of(int index) const;
    [[nodiscard]] variable_set variables_of(const index_list& at) const;

private:
    affine digit(int of, std::int64_t divisor, std::int64_t modulus, std::int64_t total);
    bool join_two_digits(affine& x);

    term_table& terms_;
};

/// How far an index moves when a variable goes up by one, for most of its values. Very far, if data decides that.
std::int64_t stride_along(const term_table& terms, int index, int variable);

}  // namespace quoth::detail::arrays
