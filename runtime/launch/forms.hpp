// Which of a quotation's programs suits a launch.
#pragma once

#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {

class form_chooser {
public:
    /// A kernel that `follows_sizes` gets the best program for each launch. Another, such as an algorithm's, keeps one
    /// for all sizes and slices. `kernel` and `analysed` must outlive this.
    form_chooser(const kernel_state& kernel, const codegen::analysed_kernel& analysed, const build_options& options,
                 bool follows_sizes);

    /// The form for small launches on whole arrays.
    [[nodiscard]] codegen::variant general() const;
    /// The form for a launch whose group and grid are settled. If it is widened, the plan gets a new grid, in
    /// groups of `most_items` or fewer, and of the `preferred` shape if that has a width.
    codegen::variant choose(launch_plan& plan, bool group_given, const launch_shape& preferred, std::size_t most_items,
                            const resolved_list& arguments) const;
    /// What is worth trying in place of its own choices.
    [[nodiscard]] std::vector<launch_shape> shapes() const;

private:
    /// How a widened launch would cut its range: each row into tiles, and a tile for each group.
    struct tiling {
        codegen::widening widening;
        int group;  ///< The work-items of a tile.
        int width;  ///< The range's items for each of those.
        bool flat;  ///< All the range is one row.
        std::size_t items, row;

        [[nodiscard]] std::size_t tile() const {
            return static_cast<std::size_t>(group) * static_cast<std::size_t>(width);
        }
        [[nodiscard]] std::size_t tiles_in_row() const { return (row + tile() - 1) / tile(); }
    };

    [[nodiscard]] bool has_partial_subgroups(std::size_t group_items) const;
    [[nodiscard]] std::array<std::size_t, 3> folded(const std::array<std::size_t, 3>& group) const;
    [[nodiscard]] bool are_disjoint(const resolved_list& arguments) const;
    [[nodiscard]] bool is_flat(const range_spec& range, const resolved_list& arguments) const;
    [[nodiscard]] tiling tiling_for(const range_spec& range, std::size_t most_items, const codegen::variant& form,
                                    const resolved_list& arguments) const;
    [[nodiscard]] bool fits_device(const tiling& tiles) const;
    [[nodiscard]] bool pays(const tiling& tiles, int rank) const;
    void widen(const tiling& tiles, launch_plan& plan, codegen::variant& form) const;

    const kernel_state& kernel_;
    const device_state& device_;
    const codegen::facts& facts_;
    std::array<std::size_t, 3> required_;
    int rank_;
    bool checked_, contracts_, may_widen_, follows_sizes_;
};

}  // namespace quoth::detail
