// The product of floats on matrix units, at a float's accuracy (Ootomo and Yokota, 2022). Each factor is split into two
// TF32 parts, and three products are summed. The units truncate as they accumulate, so the running sum stays outside
// them. If any factor cannot be split, the same tiles are multiplied plainly instead. The device decides that, so both
// kernels are launched, and one has nothing to do: in a single kernel, the two ways cost a quarter of the speed.
//
// Scratch: a padded copy of a factor that is a view, or whose rows are not aligned to 16 bytes; and, if the result has
// too few tiles to fill the device, a partial result for each stretch of the inner dimension.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/matmul/survey.hpp"
#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// Two by two subgroups make a square tile of the result, a slab of the inner dimension at a time.
constexpr int tile_side = 128, tile_slab = 16, tile_subgroups = 4, quarter_side = tile_side / 2;

/// A subgroup's quarter is made of `subgroup_matrices`, each `matrix_rows` x `matrix_cols`.
constexpr int matrix_rows = 16, matrix_cols = 8, matrix_depth = 8;
constexpr int matrices_down = quarter_side / matrix_rows, matrices_across = quarter_side / matrix_cols;

/// Factors are fetched four floats, a quad, at a time.
constexpr int quad = 4;

/// Where the i-th of some things lies, in rows of `width`, which is a power of two.
struct grid_place {
    grid_place(const val<int>& i, unsigned width)
        : row(i >> std::countr_zero(width)), col(i & static_cast<int>(width - 1)) {}
    val<int> row, col;
};

/// `count` floats, in whole quads.
val<int> quads_in(const val<int>& count) { return count >> 2; }

/// The nearest TF32 number, which has 13 bits of fraction fewer than a float.
val<float> rounded_to_tf32(const val<float>& x) {
    constexpr std::uint32_t last_kept_bit = 1U << 13, kept_bits = ~(last_kept_bit - 1);
    return quoth::bit_cast<float>((quoth::bit_cast<std::uint32_t>(x) + last_kept_bit / 2) & kept_bits);
}

/// Inside the kernel, the factors. Their rows are padded to `k_quads` and `n_quads`.
struct padded_factors {
    array<const float> a, b;
    val<int> m, k, n, k_quads, n_quads;
};

/// The part of the inner dimension that a group sums over.
struct stretch {
    val<int> first, end;
};

class subgroup_product {
public:
    subgroup_product(const _3D& r, int lanes, bool in_hardware, const padded_factors& in)
        : r_(r),
          in_hardware_(in_hardware),
          group_(tile_subgroups * lanes),
          loads_(tile_side * tile_slab / quad / group_),
          in_(in),
          row_(r.group_id(1) * tile_side),
          col_(r.group_id(2) * tile_side),
          quarter_(r.subgroup_id(), 2),
          own_row_(quarter_.row * quarter_side),
          own_col_(quarter_.col * quarter_side),
          sums_(r, in_hardware, matrices_down * matrices_across),
          next_a_(loads_),
          next_b_(loads_) {}

    /// The next slab is fetched while one is used, and they take turns in the two halves of local memory.
    void accumulate(const stretch& inner, const val<int>& slabs, bool splits) const {
        fetch(inner.first, true);
        for (auto slab : loop(slabs)) {
            const val<int> half = slab & 1, next = inner.first + (slab + 1) * tile_slab;
            for (auto i : unrolled(loads_)) {
                slab_a_(half, place_in_a(i).row, place_in_a(i).col) = next_a_[i];
                slab_b_(half, place_in_b(i).row, place_in_b(i).col) = next_b_[i];
            }
            barrier();
            if_(next + tile_slab <= inner.end, [&] { fetch(next, false); }).else_if(next < inner.end, [&] {
                fetch(next, true);
            });
            if (splits)
                for (auto step : unrolled(tile_slab / matrix_depth)) multiply(half, step * matrix_depth);
            else
                multiply_plainly(half);
        }
    }

    /// Writes the tile into the matrix that begins at `start`.
    void store(const array<float>& c, const position& start) const {
        for_each_result([&](const result& at) {
            const val<int> row = row_ + at.row, col = col_ + at.col;
            if_(row < in_.m && col < in_.n,
                [&] { c[start + position(row) * in_.n + col] = sums_(at.matrix, at.element); });
        });
    }

private:
    /// An element of the tile, and where this lane holds it.
    struct result {
        val<int> matrix, element, row, col;
    };

    // Rows are padded against bank conflicts.
    static constexpr int a_pitch = tile_slab / quad + 1, b_pitch = tile_side / quad + 2;

    /// Unrolling keeps the matrices in registers. Without matrix units a lane holds too many elements for that.
    [[nodiscard]] loop_range<int> in_registers(int count) const { return in_hardware_ ? unrolled(count) : loop(count); }

    // Which quad of a slab is this item's i-th.
    [[nodiscard]] val<int> own_quad(const val<int>& i) const { return i * group_ + r_.local_id(2); }
    [[nodiscard]] grid_place place_in_a(const val<int>& i) const { return {own_quad(i), tile_slab / quad}; }
    [[nodiscard]] grid_place place_in_b(const val<int>& i) const { return {own_quad(i), tile_side / quad}; }

    /// Rows and columns past the end repeat the last. The inner dimension goes on with zeros.
    void fetch(const val<int>& inner, bool may_pass_end) const {
        for (auto i : unrolled(loads_)) {
            const val<int> a_quad = quads_in(inner) + place_in_a(i).col, b_row = inner + place_in_b(i).row;
            const auto from_a = [&] {
                const position row = min(row_ + place_in_a(i).row, in_.m - 1);
                return in_.a.as<float4>()[row * in_.k_quads + a_quad];
            };
            const auto from_b = [&] {
                const val<int> b_quad = min(quads_in(col_) + place_in_b(i).col, in_.n_quads - 1);
                return in_.b.as<float4>()[position(b_row) * in_.n_quads + b_quad];
            };
            next_a_[i] = may_pass_end ? cond(a_quad < in_.k_quads, from_a, 0.0F) : from_a();
            next_b_[i] = may_pass_end ? cond(b_row < in_.k, from_b, 0.0F) : from_b();
        }
    }

    [[nodiscard]] val<float> left(const val<int>& half, const val<int>& row, const val<int>& inner) const {
        return slab_a_.as<float>()[(half * tile_side + row) * (quad * a_pitch) + inner];
    }
    [[nodiscard]] val<float> right(const val<int>& half, const val<int>& inner, const val<int>& col) const {
        return slab_b_.as<float>()[(half * tile_slab + inner) * (quad * b_pitch) + col];
    }

    /// Sets matrix `i` of `high` and of `low` to two parts whose sum is `element(row, col)`.
    template <matrix_role Role>
    void split(const subgroup_matrices<Role>& high, const subgroup_matrices<Role>& low, const val<int>& i,
               callback<val<float>(const val<int>& row, const val<int>& col)> element) const {
        for (auto e : in_registers(high.held())) {
            const val<float> x = element(high.row(e), high.col(e));
            high(i, e) = rounded_to_tf32(x);
            low(i, e) = x - high(i, e);
        }
    }

    /// Adds the products over `matrix_depth` of a slab, from `inner` on.
    void multiply(const val<int>& half, const val<int>& inner) const {
        const subgroup_matrices<matrix_role::left> a_high(r_, in_hardware_, matrices_down),
            a_low(r_, in_hardware_, matrices_down);
        for (auto i : in_registers(matrices_down))
            split(a_high, a_low, i, [&](const val<int>& row, const val<int>& col) -> val<float> {
                return left(half, own_row_ + i * matrix_rows + row, inner + col);
            });
        for (auto j : in_registers(matrices_across)) {
            const subgroup_matrices<matrix_role::right> b_high(r_, in_hardware_), b_low(r_, in_hardware_);
            split(b_high, b_low, 0, [&](const val<int>& row, const val<int>& col) -> val<float> {
                return right(half, inner + row, own_col_ + j * matrix_cols + col);
            });
            const subgroup_matrices<matrix_role::sum> part(r_, in_hardware_, matrices_down);
            for (auto i : in_registers(matrices_down)) subgroup_multiply_add(part[i], a_low[i], b_high[0]);
            for (auto i : in_registers(matrices_down)) subgroup_multiply_add(part[i], a_high[i], b_low[0]);
            for (auto i : in_registers(matrices_down)) subgroup_multiply_add(part[i], a_high[i], b_high[0]);
            for (auto i : in_registers(matrices_down))
                for (auto e : in_registers(part.held())) sums_(i * matrices_across + j, e) += part(i, e);
        }
    }

    void multiply_plainly(const val<int>& half) const {
        for (auto inner : loop(tile_slab).unroll(4))
            for_each_result([&](const result& at) {
                sums_(at.matrix, at.element) += left(half, at.row, inner) * right(half, inner, at.col);
            });
    }

    void for_each_result(callback<void(const result&)> visit) const {
        for (auto matrix : in_registers(matrices_down * matrices_across))
            for (auto e : in_registers(sums_.held())) {
                const grid_place within(matrix, matrices_across);
                const val<int> row = own_row_ + within.row * matrix_rows + sums_.row(e);
                visit({matrix, e, row, own_col_ + within.col * matrix_cols + sums_.col(e)});
            }
    }

    _3D r_;
    bool in_hardware_;
    int group_, loads_;
    padded_factors in_;
    val<int> row_, col_;
    grid_place quarter_;
    val<int> own_row_, own_col_;
    local_array<float4, 3> slab_a_{2, tile_side, a_pitch}, slab_b_{2, tile_slab, b_pitch};
    subgroup_matrices<matrix_role::sum> sums_;
    private_array<float4> next_a_, next_b_;
};

/// The range is (stretches, tiles down, tiles across). `sizes` are m, k, n and the length of a stretch.
void multiply_by_subgroups(const _3D& r, int lanes, bool in_hardware, bool splits, const factor_verdict& verdict,
                           const array<const float>& a, const array<const float>& b, const array<float>& partials,
                           const val<int4>& sizes) {
    r.require_local_size(1, 1, tile_subgroups * lanes);
    if (!splits) if_(verdict.can_split(), [] { return_(); });
    const val<int> m = sizes.x, k = sizes.y, n = sizes.z, length = sizes.w;
    const subgroup_product tile(r, lanes, in_hardware,
                                {a, b, m, k, n, quads_in(k + (quad - 1)), quads_in(n + (quad - 1))});
    const val<int> first = r.group_id(0) * length;
    const stretch inner{first, min(first + length, k)};
    const val<int> slabs = (inner.end - inner.first + (tile_slab - 1)) / tile_slab;
    // An early return would cost the first kernel 7%, by the registers that it gets. It leaves zeros instead.
    tile.accumulate(inner, splits ? slabs * cast<int>(verdict.can_split()) : slabs, splits);
    tile.store(partials, r.group_id<std::int64_t>(0) * m * n);
}

void pad_rows(const _2D& r, const reader& in, const position& cols, const array<float, 2>& out) {
    const position row = r.global_id<std::int64_t>(0), col = r.global_id<std::int64_t>(1);
    const auto element = [&] { return cast<float>(in.at({row * cols + col, {row, col}})); };
    out[r] = cond(col < cols, element, 0.0F);
}

/// `in`, with each row padded by zeros to whole, aligned quads.
buffer<const float> in_quads(job& work, const any_view& in) {
    const std::size_t rows = in.shape().extents[0], cols = in.shape().extents[1], padded = divide_up(cols, quad) * quad;
    const typed_buffer* stored = in.source().stored();
    if (stored != nullptr && cols == padded && stored->elements.offset % quad == 0)
        return buffer<const float>(stored->elements);
    const buffer<float> copy = work.scratch<float>(rows * padded);
    work.launch({"pad_rows", _2D(rows, padded)}, pad_rows, walked_view(in, {rows, cols}), wide(cols),
                copy.reshape(rows, padded));
    return copy;
}

/// How much of the inner dimension a group takes, so that few `tiles` still fill the device.
std::size_t stretch_length(const device& on, std::size_t k, std::size_t tiles) {
    // A shorter stretch would not pay for the sum of the partial results.
    constexpr std::size_t groups_per_core = 2, shortest = 128;
    const std::size_t wanted = std::clamp<std::size_t>(groups_per_core * on.cores / tiles, 1, divide_up(k, shortest));
    return divide_up(divide_up(k, wanted), tile_slab) * tile_slab;
}

}  // namespace

bool can_multiply_by_subgroups(const job& work) {
    const int group = tile_subgroups * work.device().subgroup_size;
    return work.strategy().multiplies_by_subgroups && group_within(work.device(), group, 0) == group;
}

void matmul_by_subgroups(job& work, const any_view& a, const any_view& b, const typed_buffer& c,
                         const product_sizes& sizes) {
    const auto [m, k, n] = sizes;
    const device& on = work.device();
    const std::size_t down = divide_up(m, tile_side), across = divide_up(n, tile_side);
    const std::size_t length = stretch_length(on, k, down * across), stretches = divide_up(k, length);
    const buffer<const float> left = in_quads(work, a), right = in_quads(work, b);
    const typed_buffer partials = stretches == 1 ? c : work.scratch(c.type, stretches * c.size());
    const _3D items(stretches, down, across * static_cast<std::size_t>(tile_subgroups * on.subgroup_size));
    const int4 lengths{static_cast<int>(m), static_cast<int>(k), static_cast<int>(n), static_cast<int>(length)};
    const given_t<factor_verdict> verdict = survey_factors(work, left, right);
    for (const bool splits : {true, false})
        work.launch({splits ? "matmul" : "matmul_unsplit", items}, multiply_by_subgroups, on.subgroup_size,
                    on.has_tensor_cores, splits, verdict, left, right, buffer<float>(partials.elements), lengths);
    if (stretches > 1)
        reduce_middle(work, view_of(partials), c, stretches, c.size(), erase_value(0.0F), operation::plus());
}

}  // namespace quoth::detail::algorithms
