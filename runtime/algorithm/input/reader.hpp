#pragma once

#include <quoth/dsl/detail/any_values.hpp>

#include <functional>
#include <vector>

namespace quoth::detail::algorithms {

/// Positions in a view are 64 bits wide.
using position = val<std::int64_t>;

/// `a / b` for positions. If both are known to fit 32 bits, it is several times faster.
inline position quotient(const position& a, const position& b, bool is_narrow) {
    return is_narrow ? position(cast<std::uint32_t>(a) / cast<std::uint32_t>(b)) : a / b;
}

/// Where an element lies in a view, in two forms. A source takes whichever is cheaper for it; the other is dropped.
struct element_index {
    position flat;                ///< Counted through all elements, row-major.
    std::vector<position> along;  ///< In each dimension of the kernel's walk.
    /// It is the `lane`-th of `run` that are all read together, and whose first is at a multiple of that.
    int run = 1, lane = 0;
};

/// Records the reading of one element.
using element_source = std::function<ref(const element_index&)>;

/// A view inside a kernel.
class reader {
public:
    reader(ir::type_ref type, element_source source) : type_(type), source_(std::move(source)) {}
    explicit reader(const any_const_array& all)
        : reader(all.type(), [all](const element_index& i) { return all[i.flat].handle(); }) {}

    [[nodiscard]] ir::type_ref type() const { return type_; }
    [[nodiscard]] any_val at(const element_index& index) const { return {type_, source_(index)}; }
    /// For a walk of one dimension.
    any_val operator[](const position& i) const { return at({i, {i}}); }
    /// The `lane`-th of a `run` from `first`. A buffer of small elements reads all of a run at once.
    [[nodiscard]] any_val in_run(const position& first, int run, int lane) const {
        const position i = first + lane;
        return at({i, {i}, run, lane});
    }
    /// For a walk of two: one row, whose first element is at `start`.
    [[nodiscard]] reader row(const position& row, const position& start) const {
        return {type_, [all = source_, row, start](const element_index& i) {
                    return all({start + i.flat, {row, i.flat}, i.run, i.lane});
                }};
    }

private:
    ir::type_ref type_;
    element_source source_;
};

}  // namespace quoth::detail::algorithms
