// How the lanes of a subgroup hold their parts of the factors for matrix units. The layouts are those of PTX's
// `mma.m16n8k8`, in words: a double, or two 16-bit reals. A panel is 16 rows of the left factor, or columns of the
// right, by a step of 8 words, of which each lane holds four; or of 8 complex doubles. Lanes come in quads that share a
// row.
//
// The order within the inner dimension does not matter, and that of the columns is chosen to give each lane a run of
// neighbouring results that fills a store.
#pragma once

#include "runtime/algorithm/matmul/factors.hpp"

namespace quoth::detail::algorithms {

inline constexpr int warp_lanes = 32, panel_side = 16;

struct fragment_form {
    ir::type_ref element;

    [[nodiscard]] bool of_doubles() const { return !element->is_small_real(); }
    /// Of a complex number.
    [[nodiscard]] int planes() const { return element->is_scalar() ? 1 : 2; }
    [[nodiscard]] ir::type_ref word() const { return of_doubles() ? type_of<double>() : ir::uint_type(); }
    [[nodiscard]] ir::type_ref sum() const { return of_doubles() ? element : type_of<float>(); }
    [[nodiscard]] int per_word() const { return of_doubles() ? 1 : 2; }
    /// A lane loads 16 bytes at once.
    [[nodiscard]] int unit_words() const { return of_doubles() ? 2 : 4; }
    [[nodiscard]] ir::type_ref unit() const { return ir::vector_type(word(), static_cast<std::size_t>(unit_words())); }
    [[nodiscard]] int units_in_panel() const { return 4 * planes() / unit_words(); }
    /// In elements.
    [[nodiscard]] int step() const { return 8 * per_word(); }
};

/// What one subgroup takes of a factor.
struct strip_form {
    int panels, is_left;
    int run = 2;  ///< A lane's neighbouring results: 2, or 8.

    [[nodiscard]] int width() const { return panels * panel_side; }
    /// Of a strip, for column `c` of its `matrix`-th 8.
    [[nodiscard]] val<int> column_of(const val<int>& matrix, const val<int>& c) const;
};

/// Inside a kernel, a factor: packed, so that each unit of a step is one read for the subgroup, or else as it is.
struct fragment_source {
    using parts =
        bundle<fragment_form, strip_form, factor_reader, std::optional<any_const_array>, position, position, position>;
    fragment_form form;
    strip_form cut;
    factor_reader elements;
    std::optional<any_const_array> packed;
    position strips, strips_for_batch, steps;

    [[nodiscard]] int units_in_step() const { return cut.panels * form.units_in_panel(); }
    /// Past the end of the inner dimension it has zeros up to `steps`, and then anything.
    [[nodiscard]] any_val unit(const position& batch, const position& strip, const position& step, int index,
                               const val<int>& lane) const;
};

/// If it `is_packed`, up to `steps_ahead` may be read past the `steps`.
given_t<fragment_source> fragments_of(job& work, const factor& in, strip_form cut, bool is_packed, std::size_t steps,
                                      int steps_ahead);

}  // namespace quoth::detail::algorithms
