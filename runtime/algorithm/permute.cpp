#include "runtime/algorithm/launch/job.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/lines.hpp"

#include <quoth/algorithm/permute.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace quoth::detail::algorithms {

/// A dimension of the output, with its strides in the input and the output.
struct permuted_axis {
    std::int64_t extent, in_stride, out_stride;
};

}  // namespace quoth::detail::algorithms

QUOTH_STRUCT(quoth::detail::algorithms::permuted_axis, extent, in_stride, out_stride);

namespace quoth::detail::algorithms {
namespace {

/// Some dimensions, fastest first, as a kernel's arguments.
struct axis_list {
    using axes = std::array<permuted_axis, ir::max_rank>;
    using parts = bundle<val<axes>, val<int>>;
    val<axes> all;
    val<int> count;

    static std::tuple<axes, int> of(const std::vector<permuted_axis>& listed) {
        axes padded{};
        std::ranges::copy(listed, padded.begin());
        return {padded, static_cast<int>(listed.size())};
    }

    /// The offsets in the input and the output of the element that is `index` through these dimensions.
    [[nodiscard]] std::pair<position, position> offsets_of(const position& index) const {
        var<std::int64_t> rest = index, from, to;
        for (int d = 0; d < ir::max_rank; ++d)
            if_(d < count, [&] {
                const auto all_that_is_left = [&] { return position(rest); };
                const auto remainder = [&] { return rest % all[d].extent; };
                const position along = cond(d == count - 1, all_that_is_left, remainder);
                if_(d < count - 1, [&] { rest /= all[d].extent; });
                from += along * all[d].in_stride;
                to += along * all[d].out_stride;
            });
        return {from, to};
    }
};

void permute_each(const _1D& r, const any_array& out, const reader& in, const axis_list& axes) {
    out[r] = in[axes.offsets_of(r.global_id<std::int64_t>()).first];
}

struct turned_tile {
    int height, width, group;
};

/// A CPU turns squares of elements of 4 or 8 bytes in its registers. Those at the edges overlap the ones before.
void transpose_in_lines(const _3D& r, int side, const any_const_array& in, const any_array& out,
                        const val<permuted_axis>& rows, const val<permuted_axis>& cols, const axis_list& others) {
    r.require_local_size(1, 1, 1);
    const ir::type_ref line = line_of(out.type()->size == 4 ? ir::uint_type() : ir::ulong_type());
    const int lanes = static_cast<int>(line->count);
    const auto [in_offset, out_offset] = others.offsets_of(r.group_id<std::int64_t>(0));
    // The last tile of each side takes what is left, so that no two items write one element.
    const auto span = [&](int axis, const position& extent) {
        const position first = r.group_id<std::int64_t>(axis) * side;
        return loop(first, cond(r.group_id(axis) + 1 == r.num_groups(axis), extent, first + side), lanes).unroll(1);
    };
    for (auto left : span(1, cols.extent))
        for (auto top : span(2, rows.extent)) {
            const position row = min(top, rows.extent - lanes), col = min(left, cols.extent - lanes);
            std::vector<any_val> square;
            square.reserve(line->count);
            for (int y = 0; y < lanes; ++y)
                square.push_back(load_line(in, in_offset + (row + y) * rows.in_stride + col, line));
            for (int x = 0; const any_val& each : transposed_lines(square))
                store_line(out, out_offset + (col + x++) * cols.out_stride + row, each);
        }
}

/// A group turns one tile. `rows` is contiguous in the output, and `cols` in the input. A group of one item leaves the
/// tile to the cache.
void transpose_tiles(const _3D& r, turned_tile cut, const reader& in, const any_array& out,
                     const val<permuted_axis>& rows, const val<permuted_axis>& cols, const axis_list& others) {
    r.require_local_size(1, 1, cut.group);
    // Neighbouring groups write neighbouring tiles, which is a little faster than reading them.
    const position row = r.group_id<std::int64_t>(2) * cut.height, col = r.group_id<std::int64_t>(1) * cut.width;
    const auto [in_offset, out_offset] = others.offsets_of(r.group_id<std::int64_t>(0));
    const position source = in_offset + row * rows.in_stride + col, target = out_offset + col * cols.out_stride + row;
    const val<int> height = min(rows.extent - row, cut.height), width = min(cols.extent - col, cut.width);
    if (cut.group == 1) {
        const auto move = [&](const val<int>& y, const val<int>& x) {
            out[target + x * cols.out_stride + y] = in[source + y * rows.in_stride + x];
        };
        if (cut.height < cut.width)
            for (auto x : loop(width))
                for (auto y : unrolled(cut.height)) move(y, x);
        else
            for (auto x : loop(width))
                for (auto y : loop(height)) move(y, x);
        return;
    }
    const int each = cut.height * cut.width / cut.group;
    const any_local_array staged(out.type(), cut.height, cut.width | 1);
    const any_private_array held(out.type(), each);
    const val<int> item = r.local_id(2) & (cut.group - 1);
    // Neighbouring items go along lines of `length`.
    const auto for_each_own =
        [&](int length, callback<void(const val<int>& k, const val<int>& line, const val<int>& place)> visit) {
            for (auto k : unrolled(each)) {
                const val<int> i = k * cut.group + item,
                               line = cut.group % length == 0 ? k * (cut.group / length) + item / length : i / length;
                visit(k, line, cut.group % length == 0 ? item % length : i - line * length);
            }
        };
    for_each_own(cut.width, [&](const val<int>& k, const val<int>& y, const val<int>& x) {
        if_(y < height && x < width, [&] { held[k] = in[source + y * rows.in_stride + x]; });
    });
    for_each_own(cut.width, [&](const val<int>& k, const val<int>& y, const val<int>& x) { staged(y, x) = held[k]; });
    barrier();
    for_each_own(cut.height, [&](const val<int>&, const val<int>& x, const val<int>& y) {
        if_(y < height && x < width, [&] { out[target + x * cols.out_stride + y] = staged(y, x); });
    });
}

/// A square, or all of a side that is short by more of the other.
turned_tile turned_tile_for(const job& work, std::size_t bytes, std::int64_t height, std::int64_t width) {
    const strategy& chosen = work.strategy();
    int side = chosen.cpu.transpose_side, group = 1;
    if (chosen.cooperates) {
        side = chosen.gpu.transpose_side;
        while (static_cast<std::size_t>(side * (side + 1)) * bytes > local_room(work.device()) / 2) side /= 2;
        side = group_within(work.device(), side, 0);
        const int items = side * side / std::clamp(static_cast<int>(32 / bytes), 1, 16);
        group = std::max(group_within(work.device(),
                                      std::min(chosen.gpu.transpose_group,
                                               static_cast<int>(std::bit_floor(static_cast<unsigned>(items)))),
                                      0),
                         side);
    }
    const int thin = static_cast<int>(std::min<std::int64_t>({height, width, side}));
    if (2 * thin >= side) return {side, side, group};
    const int length =
        chosen.cooperates ? static_cast<int>(std::bit_floor(static_cast<unsigned>(side * side / thin))) : 1024;
    return {height < width ? thin : length, height < width ? length : thin, std::min(group, length)};
}

void transpose_by_tiles(job& work, const any_view& in, const typed_buffer& out, const permuted_axis& rows,
                        const permuted_axis& cols, const std::vector<permuted_axis>& others) {
    const turned_tile cut = turned_tile_for(work, out.type->size, rows.extent, cols.extent);
    const auto height = static_cast<std::size_t>(rows.extent), width = static_cast<std::size_t>(cols.extent);
    const std::optional<typed_buffer> stored = in.source().stored();
    const bool fills_lanes =
        out.type->is_scalar() ? out.type->size == 4 || out.type->size == 8 : out.type == type_of<std::complex<float>>();
    if (!work.strategy().cooperates && stored && stored->type == out.type && fills_lanes &&
        std::min(height, width) >= 8) {
        const int side = 4 * work.strategy().cpu.transpose_side;
        const auto tiles = [&](std::size_t extent) {
            return std::max<std::size_t>(extent / static_cast<std::size_t>(side), 1);
        };
        return work.launch({"transpose", _3D(out.size() / height / width, tiles(width), tiles(height))},
                           transpose_in_lines, side, stored->flat(), out, rows, cols, axis_list::of(others));
    }
    const _3D range(out.size() / height / width, divide_up(width, cut.width),
                    divide_up(height, cut.height) * static_cast<std::size_t>(cut.group));
    work.launch({"transpose", range}, transpose_tiles, cut, in, out, rows, cols, axis_list::of(others));
}

/// The dimensions of the output, fastest first, with those that stay together merged and those of one element dropped.
std::vector<permuted_axis> merged_axes(const shape& in, std::span<const int> axes) {
    std::vector<permuted_axis> merged;
    std::int64_t out_stride = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        const auto source = static_cast<std::size_t>(*axis);
        const std::int64_t extent = wide(in.extents.at(source));
        std::int64_t in_stride = 1;
        for (std::size_t later = source + 1; later < axes.size(); ++later) in_stride *= wide(in.extents.at(later));
        if (!merged.empty() && in_stride == merged.back().extent * merged.back().in_stride)
            merged.back().extent *= extent;
        else if (extent != 1)
            merged.push_back({extent, in_stride, out_stride});
        out_stride *= extent;
    }
    return merged;
}

void permute_elements(job& work, const any_view& in, const typed_buffer& out, std::span<const int> axes) {
    constexpr std::int64_t smallest_matrix = 256;
    constexpr std::size_t largest_element = 64;
    std::vector<permuted_axis> merged = merged_axes(in.shape(), axes);
    const auto contiguous_in_input = std::ranges::find(merged, 1, &permuted_axis::in_stride);
    const bool turns = contiguous_in_input != merged.end() && contiguous_in_input != merged.begin();
    if (out.size() == 0 || !turns || out.type->size > largest_element ||
        merged.front().extent * contiguous_in_input->extent < smallest_matrix)
        return work.launch({"permute", _1D(out.size())}, permute_each, out, in, axis_list::of(merged));

    const permuted_axis rows = merged.front(), cols = *contiguous_in_input;
    merged.erase(contiguous_in_input);
    merged.erase(merged.begin());
    transpose_by_tiles(work, in, out, rows, cols, merged);
}

}  // namespace

event permute(const char* name, const any_view& in, const typed_buffer& out, std::span<const int> axes,
              const call_site& site) {
    job work(name, in, site);
    work.separate(in, out);
    const int rank = in.shape().rank;
    constexpr std::array<int, ir::max_rank> each_axis{0, 1, 2, 3, 4, 5, 6};
    if (!std::is_permutation(axes.begin(), axes.end(), each_axis.begin(), each_axis.begin() + rank))
        work.refuse(fmt::format("the axes are not those of an array of rank {}", rank),
                    "List each of them once, counting from 0.");
    shape result{rank};
    for (std::size_t d = 0; d < axes.size(); ++d)
        result.extents.at(d) = in.shape().extents.at(static_cast<std::size_t>(axes[d]));
    if (!agree(result, out.shape()))
        work.refuse(fmt::format("the result is {} but the output is {}", describe(result), describe(out.shape())),
                    "Permute its extents likewise.");
    work.explain({.is = meaning::work::permute, .axes = {axes.begin(), axes.end()}});
    work.fit([&] { permute_elements(work, in, out.flat(), axes); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
