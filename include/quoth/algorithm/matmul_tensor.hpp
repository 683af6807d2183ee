// The product of floats on tensor cores, at a float's accuracy (Ootomo and Yokota, 2022). Each factor is split into two
// TF32 parts, and three products are summed. Tensor cores truncate as they accumulate, so the running sum stays outside
// them. The split turns an infinity, or a value next to the largest, into a NaN; such results are computed again
// plainly.
//
// Scratch: a padded copy of a factor that is a view, or whose rows are not aligned to 16 bytes; and, if the result has
// too few tiles to fill the device, a partial result for each stretch of the inner dimension.
#pragma once

#include <quoth/algorithm/reduce_axis.hpp>
#include <quoth/algorithm/transform.hpp>

namespace quoth::detail {

/// Four subgroups make a square of this side, each a quarter, a slab of the inner dimension at a time.
inline constexpr int tensor_side = 128, tensor_slab = 16;

/// A kernel's view of its factors, whose rows are `k4` and `n4` quadruples long.
struct tensor_factors {
    array<const float> a, b;
    val<int> m, k, n, k4, n4;
};

class tensor_tile {
public:
    tensor_tile(const _3D& r, int lanes, bool in_hardware, const tensor_factors& in)
        : r_(r),
          hardware_(in_hardware),
          group_(4 * lanes),
          loads_(tensor_side * tensor_slab / 4 / group_),
          in_(in),
          row_(r.group_id(1) * tensor_side),
          col_(r.group_id(2) * tensor_side),
          own_row_((r.subgroup_id() >> 1) * 64),
          own_col_((r.subgroup_id() & 1) * 64),
          sums_(r, in_hardware, 4 * 8) {}

    /// Adds the products over `first` to `end - 1` of the inner dimension. The next slab is fetched while one is used.
    void accumulate(const val<int>& first, const val<int>& end) {
        const private_array<float4> next_a(loads_), next_b(loads_);
        const auto place = [&](const val<int>& i) { return i * group_ + r_.local_id(2); };
        const auto fetch = [&](const val<int>& inner, bool may_pass_end) {
            for (auto i : unrolled(loads_)) {
                const val<int> a_quad = (inner >> 2) + (place(i) & 3), b_row = inner + (place(i) >> 5);
                const auto from_a = [&] {
                    return in_.a.as<float4>()[position(min(row_ + (place(i) >> 2), in_.m - 1)) * in_.k4 + a_quad];
                };
                const auto from_b = [&] {
                    return in_.b
                        .as<float4>()[position(b_row) * in_.n4 + min((col_ >> 2) + (place(i) & 31), in_.n4 - 1)];
                };
                next_a[i] = may_pass_end ? cond(a_quad < in_.k4, from_a, 0.0F) : from_a();
                next_b[i] = may_pass_end ? cond(b_row < in_.k, from_b, 0.0F) : from_b();
            }
        };
        fetch(first, true);
        for (auto slab : loop((end - first + (tensor_slab - 1)) / tensor_slab)) {
            const val<int> side = slab & 1, next = first + (slab + 1) * tensor_slab;
            for (auto i : unrolled(loads_)) {
                slab_a_(side, place(i) >> 2, place(i) & 3) = next_a[i];
                slab_b_(side, place(i) >> 5, place(i) & 31) = next_b[i];
            }
            barrier();
            if_(next + tensor_slab <= end, [&] { fetch(next, false); }).else_if(next < end, [&] { fetch(next, true); });
            for (auto half : unrolled(2)) multiply(side, half * 8);
        }
    }

    void store(const array<float>& c, const position& start, const val<int>& first, const val<int>& end) const {
        const auto for_each_result = [&](const loop_range<int>& matrices, const auto& visit) {
            for (auto s : matrices)
                for (auto e : inner_loop(sums_.held())) {
                    const val<int> row = row_ + own_row_ + (s >> 3) * 16 + sums_.row(e),
                                   col = col_ + own_col_ + (s & 7) * 8 + sums_.col(e);
                    if_(row < in_.m && col < in_.n,
                        [&] { visit(s, e, row, col, start + position(row) * in_.n + col); });
                }
        };
        var<bool> finite = true;
        for_each_result(inner_loop(32), [&](const val<int>& s, const val<int>& e, const val<int>&, const val<int>&,
                                            const position& at) {
            c[at] = sums_(s, e);
            finite &= isfinite(sums_(s, e));
        });
        if_(!finite, [&] {
            for_each_result(loop(32).unroll(1), [&](const val<int>&, const val<int>&, const val<int>& row,
                                                    const val<int>& col, const position& at) {
                if_(!isfinite(c[at]), [&] {
                    var<float> sum;
                    for (auto i : loop(first, end))
                        sum += in_.a[position(row) * in_.k4 * 4 + i] * in_.b[position(i) * in_.n4 * 4 + col];
                    c[at] = sum;
                });
            });
        });
    }

private:
    /// The plain twin has too many elements for registers anyway.
    [[nodiscard]] loop_range<int> inner_loop(int count) const { return hardware_ ? unrolled(count) : loop(count); }

    template <matrix_role Role, class Element>
    void split(const subgroup_matrices<Role>& high, const subgroup_matrices<Role>& low, const val<int>& i,
               const Element& element) const {
        for (auto e : inner_loop(high.held())) {
            const val<float> x = element(high.row(e), high.col(e));
            high(i, e) = quoth::bit_cast<float>((quoth::bit_cast<std::uint32_t>(x) + 0x1000U) & 0xffffe000U);
            low(i, e) = x - high(i, e);
        }
    }

    void multiply(const val<int>& side, const val<int>& inner) const {
        const subgroup_matrices<matrix_role::left> a_high(r_, hardware_, 4), a_low(r_, hardware_, 4);
        for (auto i : inner_loop(4))
            split(a_high, a_low, i, [&](const val<int>& row, const val<int>& col) {
                return slab_a_
                    .as<float>()[(side * tensor_side + own_row_ + i * 16 + row) * (4 * a_quads) + inner + col];
            });
        for (auto j : inner_loop(8)) {
            const subgroup_matrices<matrix_role::right> b_high(r_, hardware_), b_low(r_, hardware_);
            split(b_high, b_low, 0, [&](const val<int>& row, const val<int>& col) {
                return slab_b_.as<float>()[(side * tensor_slab + inner + row) * (4 * b_quads) + own_col_ + j * 8 + col];
            });
            const subgroup_matrices<matrix_role::sum> part(r_, hardware_, 4);
            for (auto i : inner_loop(4)) subgroup_multiply_add(part[i], a_low[i], b_high[0]);
            for (auto i : inner_loop(4)) subgroup_multiply_add(part[i], a_high[i], b_low[0]);
            for (auto i : inner_loop(4)) subgroup_multiply_add(part[i], a_high[i], b_high[0]);
            for (auto i : inner_loop(4))
                for (auto e : inner_loop(part.held())) sums_(i * 8 + j, e) += part(i, e);
        }
    }

    // Rows are padded against bank conflicts.
    static constexpr int a_quads = tensor_slab / 4 + 1, b_quads = tensor_side / 4 + 2;

    _3D r_;
    bool hardware_;
    int group_, loads_;
    tensor_factors in_;
    val<int> row_, col_, own_row_, own_col_;
    local_array<float4, 3> slab_a_{2, tensor_side, a_quads}, slab_b_{2, tensor_slab, b_quads};
    subgroup_matrices<matrix_role::sum> sums_;
};

/// `in` with each row padded by zeros to whole, aligned quadruples.
template <view In>
buffer<const float> in_quadruples(job& work, const In& in) {
    const std::size_t rows = in.shape().extents[0], cols = in.shape().extents[1], padded = divide_up(cols, 4) * 4;
    if constexpr (std::is_same_v<In, buffer_view<float, 2>>)
        if (cols == padded && in.elements().offset % 4 == 0) return buffer<const float>(in.elements());
    const buffer<float> copy = work.scratch<float>(rows * padded);
    const auto pad = [](const _2D& r, const auto& from, const position& width, const array<float, 2>& to) {
        const auto [row, col] = r.ids<std::int64_t>();
        to[r] = cond(
            col < width, [&, row = row, col = col] { return val<float>(from[row * width + col]); }, 0.0F);
    };
    work.launch("pad_rows", _2D(rows, padded), {}, pad, in, wide(cols), copy.reshape(rows, padded));
    return copy;
}

template <view A, view B>
void matmul_tensor(job& work, const A& a, const B& b, const buffer<float>& c) {
    const std::size_t m = a.shape().extents[0], k = a.shape().extents[1], n = b.shape().extents[1];
    const std::size_t down = divide_up(m, tensor_side), across = divide_up(n, tensor_side);
    // A core holds two groups. A stretch shorter than this would not pay for the sum of the partial results.
    constexpr std::size_t shortest_stretch = 128;
    const std::size_t wanted =
        std::clamp<std::size_t>(2 * work.device().cores / (down * across), 1, divide_up(k, shortest_stretch));
    const std::size_t stretch = divide_up(divide_up(k, wanted), tensor_slab) * tensor_slab,
                      stretches = divide_up(k, stretch);
    const int lanes = work.device().subgroup_size;
    const bool hardware = work.device().has_tensor_cores;
    const auto kernel = [&](const _3D& r, const array<const float>& left, const array<const float>& right,
                            const array<float>& out, const val<int4>& sizes) {
        r.require_local_size(1, 1, 4 * lanes);
        tensor_tile tile(r, lanes, hardware,
                         {left, right, sizes.x, sizes.y, sizes.z, (sizes.y + 3) >> 2, (sizes.z + 3) >> 2});
        const val<int> first = r.group_id(0) * sizes.w, end = min(first + sizes.w, sizes.y);
        tile.accumulate(first, end);
        tile.store(out, r.group_id<std::int64_t>(0) * sizes.x * sizes.z, first, end);
    };
    const buffer<const float> left = in_quadruples(work, a), right = in_quadruples(work, b);
    const buffer<float> partials = stretches == 1 ? c : work.scratch<float>(stretches * c.size());
    const int4 sizes{static_cast<int>(m), static_cast<int>(k), static_cast<int>(n), static_cast<int>(stretch)};
    work.launch("matmul", _3D(stretches, down, across * 4 * static_cast<std::size_t>(lanes)), {}, kernel, left, right,
                partials, sizes);
    if (stretches > 1) reduce_columns(work, as_view(partials), c, stretches, c.size(), 0.0F, std::plus<>{});
}

}  // namespace quoth::detail
