// The factors of a batch of products. Both are indexed alike: by the outer dimension, which the result has, and by the
// inner one, which is summed over.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Of `batches` products, each (m x k) by (k x n).
struct product_sizes {
    std::size_t batches, m, k, n;
};

/// Inside a kernel.
class factor_reader {
public:
    using parts = bundle<reader, bool, bool, position, position>;
    factor_reader(reader elements, bool is_batched, bool last_is_inner, const position& outers, const position& inners)
        : inner_is_last(last_is_inner),
          outer_size(outers),
          inner_size(inners),
          elements_(std::move(elements)),
          is_batched_(is_batched) {}

    [[nodiscard]] ir::type_ref type() const { return elements_.type(); }
    [[nodiscard]] any_val at(const position& batch, const position& outer, const position& inner) const;
    /// The same where its `flat` place is known.
    [[nodiscard]] any_val at(const position& batch, const position& outer, const position& inner,
                             const position& place) const;
    /// Where that element lies, counted through all of them.
    [[nodiscard]] position flat(const position& batch, const position& outer, const position& inner) const;

    bool inner_is_last;
    position outer_size, inner_size;

private:
    reader elements_;
    bool is_batched_;
};

/// On the host.
struct factor {
    any_view elements;
    bool inner_is_last;
    std::size_t batches;  ///< 1 if all products share it.
    std::size_t outer_size, inner_size;

    [[nodiscard]] std::size_t rows() const { return inner_is_last ? outer_size : inner_size; }
    [[nodiscard]] std::size_t cols() const { return inner_is_last ? inner_size : outer_size; }
    [[nodiscard]] factor as(ir::type_ref type) const;
    /// Its own memory, if its rows are whole, aligned runs of that many elements.
    [[nodiscard]] std::optional<typed_buffer> stored_in_runs(std::size_t run) const;
    [[nodiscard]] given_t<factor_reader> given() const;
};

struct product {
    factor a, b;
    std::size_t batches;

    [[nodiscard]] product_sizes sizes() const { return {batches, a.outer_size, a.inner_size, b.outer_size}; }
};

/// NumPy's shape of `a @ b`, if they agree.
std::optional<shape> product_shape(const shape& a, const shape& b);

/// Of views whose shapes agree.
product product_of(const any_view& a, const any_view& b);

}  // namespace quoth::detail::algorithms
