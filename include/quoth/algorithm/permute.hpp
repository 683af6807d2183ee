// Contract: as NumPy's `transpose`: dimension d of `out` is dimension `axes[d]` of `in`. They may not overlap.
//
// Method: dimensions that stay together are merged. If the input and the output then run along different long ones,
// square tiles of those pass through local memory, or a CPU's cache. Otherwise each item fetches one element.
//
// Scratch: none.
#pragma once

#include <quoth/algorithm/transform.hpp>

namespace quoth {
namespace detail {

/// A dimension of the output: its extent, and its strides in the input and the output.
using strided_axis = std::array<std::int64_t, 3>;
using strided_axes = std::array<strided_axis, ir::max_rank>;

/// The offsets in the input and the output of element `index` of the first `count` of `axes`, fastest first.
inline std::pair<position, position> offsets_of(const position& index, const val<strided_axes>& axes,
                                                const val<int>& count) {
    var<std::int64_t> rest = index, from, to;
    for (int d = 0; d < ir::max_rank; ++d)
        if_(d < count, [&] {
            const position along = cond(
                d == count - 1, [&] { return position(rest); }, [&] { return rest % axes[d][0]; });
            if_(d < count - 1, [&] { rest /= axes[d][0]; });
            from += along * axes[d][1];
            to += along * axes[d][2];
        });
    return {from, to};
}

/// `down` is contiguous in the output, and `across` in the input.
template <class T, view In>
void transpose_tiles(job& work, const In& in, const buffer<T>& out, const strided_axis& down,
                     const strided_axis& across, const strided_axes& others, int count) {
    const bool cpu = work.kind() == device_kind::cpu;
    const gpu_tuning& tuned = gpu_tuning_of(work);
    int side = cpu ? any_cpu_tuning.transpose_side : tuned.transpose_side;
    while (!cpu && static_cast<std::size_t>(side * (side + 1)) * sizeof(T) > local_room(work.device()) / 2) side /= 2;
    const int group =
                  cpu ? 1
                      : std::max(group_within(work.device(), std::min(tuned.transpose_group, side * side), 0), side),
              step = group / side;
    const auto kernel = [&](const _3D& r, const auto& from, const array<T>& to, const val<strided_axis>& rows,
                            const val<strided_axis>& cols, const val<strided_axes>& batch, const val<int>& batch_rank) {
        r.require_local_size(1, 1, group);
        // Neighbouring groups write neighbouring tiles, which is a little faster than reading them.
        const position row = r.group_id<std::int64_t>(2) * side, col = r.group_id<std::int64_t>(1) * side;
        const auto [in_offset, out_offset] = offsets_of(r.group_id<std::int64_t>(0), batch, batch_rank);
        const position source = in_offset + row * rows[1] + col, target = out_offset + col * cols[2] + row;
        const val<int> height = min(rows[0] - row, side), width = min(cols[0] - col, side);
        if (cpu) {
            for (auto x : loop(width))
                for (auto y : loop(height)) to[target + x * cols[2] + y] = from[source + y * rows[1] + x];
            return;
        }
        const local_array<T, 2> tile(side, side + 1);
        const private_array<T> held(side / step);
        const val<int> x = r.local_id(2) & (side - 1), y = r.local_id(2) / side;
        for (auto k : unrolled(side / step))
            if_(y + k * step < height && x < width, [&] { held[k] = from[source + (y + k * step) * rows[1] + x]; });
        for (auto k : unrolled(side / step)) tile(y + k * step, x) = held[k];
        barrier();
        for (auto k : unrolled(side / step))
            if_(y + k * step < width && x < height,
                [&] { to[target + (y + k * step) * cols[2] + x] = tile(x, y + k * step); });
    };
    const auto height = static_cast<std::size_t>(down[0]), width = static_cast<std::size_t>(across[0]);
    const _3D range(out.size() / height / width, divide_up(width, side),
                    divide_up(height, side) * static_cast<std::size_t>(group));
    work.launch("transpose", range, {side, group}, kernel, in, out, down, across, others, count);
}

template <class In, class T, int Rank, class Order>
auto permute_axes(const char* name, const In& in, const buffer<T, Rank>& out, std::span<const int> axes,
                  const Order& order, location where) {
    static_assert(view_t<In>::rank == Rank, "the input and the output must have the same rank");
    job work(name, owner_of(in, where), order_among(order), where);
    const auto viewed = work.accept(in);
    work.separate(viewed, out);
    constexpr std::array<int, ir::max_rank> each_axis{0, 1, 2, 3, 4, 5, 6};
    if (!std::is_permutation(axes.begin(), axes.end(), each_axis.begin(), each_axis.begin() + Rank))
        work.refuse("the axes are not those of an array of rank " + std::to_string(Rank),
                    "List each of them once, counting from 0.");

    const auto& extents = viewed.shape().extents;
    shape result{Rank};
    std::vector<strided_axis> merged;
    std::int64_t out_stride = 1;
    for (std::size_t d = Rank; d-- > 0; out_stride *= wide(result.extents.at(d))) {
        const auto source = static_cast<std::size_t>(axes[d]);
        const std::int64_t extent = wide(result.extents.at(d) = extents.at(source));
        std::int64_t stride = 1;
        for (std::size_t later = source + 1; later < Rank; ++later) stride *= wide(extents.at(later));
        if (!merged.empty() && stride == merged.back()[0] * merged.back()[1])
            merged.back()[0] *= extent;
        else if (extent != 1)
            merged.push_back({extent, stride, out_stride});
    }
    if (!agree(result, out.erased().shape))
        work.refuse("the result is " + describe(result) + " but the output is " + describe(out.erased().shape),
                    "Permute its extents likewise.");

    constexpr std::int64_t shortest_side = 8;
    const auto across =
        std::find_if(merged.begin(), merged.end(), [](const strided_axis& axis) { return axis[1] == 1; });
    strided_axes listed{};
    if (out.size() != 0 && sizeof(T) <= 64 && across != merged.end() && across != merged.begin() &&
        std::min(merged[0][0], (*across)[0]) >= shortest_side) {
        const auto last = std::copy(across + 1, merged.end(), std::copy(merged.begin() + 1, across, listed.begin()));
        transpose_tiles(work, viewed, flat(out), merged[0], *across, listed, static_cast<int>(last - listed.begin()));
    } else {
        std::copy(merged.begin(), merged.end(), listed.begin());
        const auto fetch = [](const position& i, const auto& from, const val<strided_axes>& all,
                              const val<int>& count) { return from[offsets_of(i, all, count).first]; };
        generate(work, "permute", flat(out), fetch, viewed, listed, static_cast<int>(merged.size()));
    }
    return conclude<Order>(work);
}

struct permute_function {
    template <input In, class T, int Rank, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, const std::vector<int>& axes, const Order& order = {},
                    location where = location::current()) const {
        return permute_axes("permute", in, out, axes, order, where);
    }
};

struct transpose_function {
    template <input In, class T, int Rank, ordering Order = unordered>
    auto operator()(const In& in, const buffer<T, Rank>& out, const Order& order = {},
                    location where = location::current()) const {
        static_assert(Rank == 2, "transpose takes matrices: use permute for other ranks");
        return permute_axes("transpose", in, out, std::array{1, 0}, order, where);
    }
};

}  // namespace detail

/// `transpose(in, out)` sets `out(j, i)` to `in(i, j)`.
inline constexpr detail::transpose_function transpose{};

/// `permute(in, out, {2, 0, 1})` reorders the dimensions, as NumPy's `transpose` does.
inline constexpr detail::permute_function permute{};

}  // namespace quoth
