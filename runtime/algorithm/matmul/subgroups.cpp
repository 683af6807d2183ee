// The product of floats on matrix units, at a float's accuracy (Ootomo and Yokota, 2022). Each factor is split into two
// TF32 parts, and three products are summed. The units truncate as they accumulate, so the running sum stays outside
// them. If any factor cannot be split, the same tiles are multiplied plainly instead. The device decides that, so both
// kernels are launched, and one has nothing to do: in a single kernel, the two ways cost a quarter of the speed.
//
// Scratch: a padded copy of a factor that is a view, or whose rows are not aligned to 16 bytes; and, if the result has
// too few tiles to fill the device, a partial result for each stretch of the inner dimension.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/matmul/survey.hpp"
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

/// Inside the kernel, a factor whose rows are padded to whole quads.
struct padded_factor {
    using parts = bundle<array<const float>, bool, val<int>, val<int>, position>;
    array<const float> elements;
    bool inner_is_last;
    val<int> outer_size, inner_size;
    position quads_for_batch;
};

/// One factor's way through local memory, which has two halves that take turns. A slab lies there as it does in memory.
class quad_slabs {
public:
    quad_slabs(const padded_factor& from, int group, const val<int>& item, const position& batch, const val<int>& first)
        : from_(from),
          group_(group),
          loads_(tile_side * tile_slab / quad / group),
          rows_(from.inner_is_last ? tile_side : tile_slab),
          quads_((from.inner_is_last ? tile_slab : tile_side) / quad),
          // Rows are padded against bank conflicts.
          pitch_(quads_ + (from.inner_is_last ? 1 : 2)),
          item_(item),
          first_(first),
          row_quads_(quads_in((from.inner_is_last ? from.inner_size : from.outer_size) + (quad - 1))),
          start_(batch * from.quads_for_batch),
          slabs_(2, rows_, pitch_),
          next_(loads_) {}

    /// Rows and columns past the end repeat the last. The inner dimension goes on with zeros.
    void fetch(const val<int>& inner, bool may_pass_end) const {
        for (auto i : unrolled(loads_)) {
            const grid_place own = place(i);
            const val<int> row = from_.inner_is_last ? min(first_ + own.row, from_.outer_size - 1) : inner + own.row;
            const val<int> col =
                from_.inner_is_last ? quads_in(inner) + own.col : min(quads_in(first_) + own.col, row_quads_ - 1);
            const auto read = [&] { return from_.elements.as<float4>()[start_ + position(row) * row_quads_ + col]; };
            next_[i] = may_pass_end ? cond(from_.inner_is_last ? col < row_quads_ : row < from_.inner_size, read, 0.0F)
                                    : read();
        }
    }

    void share(const val<int>& half) const {
        for (auto i : unrolled(loads_)) slabs_(half, place(i).row, place(i).col) = next_[i];
    }

    [[nodiscard]] val<float> at(const val<int>& half, const val<int>& outer, const val<int>& inner) const {
        const val<int>&row = from_.inner_is_last ? outer : inner, &col = from_.inner_is_last ? inner : outer;
        return slabs_.as<float>()[(half * rows_ + row) * (quad * pitch_) + col];
    }

private:
    /// Which quad of a slab is this item's i-th.
    [[nodiscard]] grid_place place(const val<int>& i) const {
        return {i * group_ + item_, static_cast<unsigned>(quads_)};
    }

    const padded_factor& from_;
    int group_, loads_, rows_, quads_, pitch_;
    val<int> item_, first_, row_quads_;
    position start_;
    local_array<float4, 3> slabs_;
    private_array<float4> next_;
};

/// The part of the inner dimension that a group sums over.
struct stretch {
    val<int> first, end;
};

class subgroup_product {
public:
    subgroup_product(const _3D& r, int lanes, bool in_hardware, const padded_factor& a, const padded_factor& b,
                     const position& batch)
        : r_(r),
          in_hardware_(in_hardware),
          m_(a.outer_size),
          n_(b.outer_size),
          row_(r.group_id(1) * tile_side),
          col_(r.group_id(2) * tile_side),
          quarter_(r.subgroup_id(), 2),
          own_row_(quarter_.row * quarter_side),
          own_col_(quarter_.col * quarter_side),
          a_(a, tile_subgroups * lanes, r.local_id(2), batch, row_),
          b_(b, tile_subgroups * lanes, r.local_id(2), batch, col_),
          sums_(r, in_hardware, matrices_down * matrices_across) {}

    /// The next slab is fetched while one is used, and they take turns in the two halves of local memory.
    void accumulate(const stretch& inner, const val<int>& slabs, bool splits) const {
        fetch(inner.first, true);
        for (auto slab : loop(slabs)) {
            const val<int> half = slab & 1, next = inner.first + (slab + 1) * tile_slab;
            a_.share(half);
            b_.share(half);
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
            if_(row < m_ && col < n_, [&] { c[start + position(row) * n_ + col] = sums_(at.matrix, at.element); });
        });
    }

private:
    /// An element of the tile, and where this lane holds it.
    struct result {
        val<int> matrix, element, row, col;
    };

    /// Unrolling keeps the matrices in registers. Without matrix units a lane holds too many elements for that.
    [[nodiscard]] loop_range<int> in_registers(int count) const { return in_hardware_ ? unrolled(count) : loop(count); }

    void fetch(const val<int>& inner, bool may_pass_end) const {
        a_.fetch(inner, may_pass_end);
        b_.fetch(inner, may_pass_end);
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
                return a_.at(half, own_row_ + i * matrix_rows + row, inner + col);
            });
        for (auto j : in_registers(matrices_across)) {
            const subgroup_matrices<matrix_role::right> b_high(r_, in_hardware_), b_low(r_, in_hardware_);
            split(b_high, b_low, 0, [&](const val<int>& row, const val<int>& col) -> val<float> {
                return b_.at(half, own_col_ + j * matrix_cols + col, inner + row);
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
                sums_(at.matrix, at.element) += a_.at(half, at.row, inner) * b_.at(half, at.col, inner);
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
    val<int> m_, n_, row_, col_;
    grid_place quarter_;
    val<int> own_row_, own_col_;
    quad_slabs a_, b_;
    subgroup_matrices<matrix_role::sum> sums_;
};

/// The range is (stretches times batches, tiles down, tiles across).
void multiply_by_subgroups(const _3D& r, int lanes, bool in_hardware, bool splits, const signal_word& cannot_split,
                           const padded_factor& a, const padded_factor& b, const val<int>& batches,
                           const val<int>& length, const array<float>& partials) {
    r.require_local_size(1, 1, tile_subgroups * lanes);
    if (!splits) if_(!cannot_split.was_raised(), [] { return_(); });
    const subgroup_product tile(r, lanes, in_hardware, a, b, r.group_id(0) % batches);
    const val<int> first = r.group_id(0) / batches * length;
    const stretch inner{first, min(first + length, a.inner_size)};
    const val<int> slabs = (inner.end - inner.first + (tile_slab - 1)) / tile_slab;
    // An early return would cost the first kernel 7%, by the registers that it gets. It leaves zeros instead.
    tile.accumulate(inner, splits ? slabs * cast<int>(!cannot_split.was_raised()) : slabs, splits);
    tile.store(partials, r.group_id<std::int64_t>(0) * a.outer_size * b.outer_size);
}

void pad_rows(const _2D& r, const reader& in, const position& cols, const array<float, 2>& out) {
    const position row = r.global_id<std::int64_t>(0), col = r.global_id<std::int64_t>(1);
    const auto element = [&] { return cast<float>(in.at({row * cols + col, {row, col}})); };
    out[r] = cond(col < cols, element, 0.0F);
}

stretches subgroup_stretches(const job& work, const product_sizes& sizes) {
    // Its lanes store a few floats of each row at a time, which makes a tile slow to end.
    return stretches_for(work.device(), sizes, {tile_side, tile_side, tile_slab, 2, 122, 80}, sizeof(float));
}

/// `in`, with each row padded by zeros to whole, aligned quads.
given_t<padded_factor> in_quads(job& work, const factor& in) {
    const std::size_t rows = in.batches * in.rows(), cols = in.cols(), padded = divide_up(cols, quad) * quad;
    const auto as_factor = [&](const buffer<const float>& elements) {
        return given_t<padded_factor>{elements, in.inner_is_last, static_cast<int>(in.outer_size),
                                      static_cast<int>(in.inner_size),
                                      wide(in.batches > 1 ? in.rows() * padded / quad : 0)};
    };
    if (const std::optional<typed_buffer> stored = in.stored_in_runs(quad))
        return as_factor(buffer<const float>(stored->elements));
    const buffer<float> copy = work.scratch<float>(rows * padded);
    work.launch({"pad_rows", _2D(rows, padded)}, pad_rows, walked_view(in.elements, {rows, cols}), wide(cols),
                copy.reshape(rows, padded));
    return as_factor(copy);
}

}  // namespace

bool pays_to_multiply_by_subgroups(const job& work, const product& of) {
    // The kernel counts in `int`s.
    constexpr std::size_t longest = std::size_t{1} << 30;
    const device& on = work.device();
    const product_sizes sizes = of.sizes();
    const int group = tile_subgroups * on.subgroup_size;
    if (!work.strategy().multiplies_by_subgroups || group_within(on, group, 0) != group ||
        std::max({sizes.batches, sizes.m, sizes.k, sizes.n}) >= longest)
        return false;
    // A device that is only planned for as if it had matrix units takes this way in order to test it.
    if (!on.has_tensor_cores) return on.subgroup_size <= 32 && std::min(sizes.m, sizes.n) > quarter_side;
    double cycles = subgroup_stretches(work, sizes).cycles;
    for (const factor& each : {of.a, of.b})
        cycles += (each.stored_in_runs(quad) ? 1 : 3) * cycles_to_move(on, sizeof(float) * each.elements.size());
    return cycles < cycles_by_tiles(work, sizes, type_of<float>());
}

void matmul_by_subgroups(job& work, const product& of, const typed_buffer& c) {
    const product_sizes sizes = of.sizes();
    const device& on = work.device();
    const std::size_t down = divide_up(sizes.m, tile_side), across = divide_up(sizes.n, tile_side);
    const given_t<padded_factor> a = in_quads(work, of.a), b = in_quads(work, of.b);
    const given_t<signal_word> cannot_split = survey_factors(work, std::get<0>(a), std::get<0>(b));
    const stretches inner = subgroup_stretches(work, sizes);
    with_stretches(work, c, c.type, inner, [&](const typed_buffer& out) {
        const _3D items(inner.count * sizes.batches, down,
                        across * static_cast<std::size_t>(tile_subgroups * on.subgroup_size));
        for (const bool splits : {true, false})
            work.launch({splits ? "matmul" : "matmul_unsplit", items}, multiply_by_subgroups, on.subgroup_size,
                        on.has_tensor_cores, splits, cannot_split, a, b, static_cast<int>(sizes.batches),
                        static_cast<int>(inner.length), buffer<float>(out.elements));
    });
}

}  // namespace quoth::detail::algorithms
