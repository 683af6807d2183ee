// Contract: `c` becomes the product of `a` and `b`, computed in its own element type; its old contents are never read.
// It may not overlap them. Elements are numbers, or anything else with `+` and `*` whose zero is all zero bits.
//
// Method: floats go to tensor cores where there are some (matmul_tensor.hpp). Otherwise, on a GPU, each item keeps a
// square of the result in registers and slabs of the factors pass through local memory. On a CPU, an item packs a strip
// of `b` and runs down `a`, six rows at a time, in vector registers.
//
// Scratch: none, except as matmul_tensor.hpp says.
#pragma once

#include <quoth/algorithm/matmul_tensor.hpp>

namespace quoth {
namespace detail {

/// The factors of a kernel, with the sizes of an (m x k) by (k x n) product.
template <class T, class A, class B>
struct factors {
    const A& a;
    const B& b;
    position m, k, n;

    // Rows and columns past the end repeat the last; their results are not stored.
    [[nodiscard]] val<T> left(const position& row, const position& inner) const {
        return a[min(row, m - 1) * k + inner];
    }
    [[nodiscard]] val<T> right(const position& inner, const position& col) const {
        return b[inner * n + min(col, n - 1)];
    }
};

/// A group of `side` x `side` items, each with `square` x `square` results.
template <class T, class Factors>
void multiply_tiles(const _2D& r, int side, int square, int slab, const Factors& in, const array<T>& c) {
    const int tile = side * square;
    const position row = r.group_id<std::int64_t>(0) * tile, col = r.group_id<std::int64_t>(1) * tile;
    const val<int> y = r.local_id(0), x = r.local_id(1);
    const local_array<T, 2> left(slab, tile + 1), right(slab, tile);
    const private_array<T, 2> sums(square, square);
    for (auto inner : loop(0, in.k, slab)) {
        for (auto i : loop(y * side + x, slab * tile, side * side)) {
            left(i % slab, i / slab) = cond(
                inner + i % slab < in.k, [&] { return in.left(row + i / slab, inner + i % slab); }, T{});
            right(i / tile, i % tile) = cond(
                inner + i / tile < in.k, [&] { return in.right(inner + i / tile, col + i % tile); }, T{});
        }
        barrier();
        for (auto s : loop(slab).unroll(2))
            for (auto i : unrolled(square))
                for (auto j : unrolled(square))
                    sums(i, j) = val<T>(sums(i, j)) + val<T>(left(s, i * side + y)) * val<T>(right(s, j * side + x));
        barrier();
    }
    for (auto i : unrolled(square))
        for (auto j : unrolled(square))
            if_(row + i * side + y < in.m && col + j * side + x < in.n,
                [&] { c[(row + i * side + y) * in.n + col + j * side + x] = sums(i, j); });
}

/// Twelve 256-bit accumulators leave AVX2 just enough registers; the packed strip fills the first-level cache.
inline constexpr int strip_rows = 6, strip_height = 32 * strip_rows, strip_depth = 512;

template <class T, class Factors>
void multiply_strip(const _2D& r, const Factors& in, const array<T>& c) {
    constexpr int width = 64 / sizeof(T);
    using line = vec<T, width>;
    const position top = r.group_id<std::int64_t>(0) * strip_height, col = r.group_id<std::int64_t>(1) * width;
    const val<int> columns = min(in.n - col, width);
    const local_array<line> packed(strip_depth);
    for (auto inner : loop(0, in.k, strip_depth)) {
        const val<int> depth = min(in.k - inner, strip_depth);
        for (auto s : loop(depth))
            if_(columns == width, [&] {
                for (auto x : unrolled(width))
                    packed.template as<T>()[s * width + x] = in.b[(inner + s) * in.n + col + x];
            }).else_([&] {
                for (auto x : loop(width)) packed.template as<T>()[s * width + x] = in.right(inner + s, col + x);
            });
        for (auto row : loop(top, min(top + strip_height, in.m), strip_rows)) {
            const private_array<line> sums(strip_rows), results(strip_rows);
            for (auto s : loop(depth))
                for (int y = 0; y < strip_rows; ++y) sums[y] += in.left(row + y, inner + s) * packed[s];
            for (int y = 0; y < strip_rows; ++y) results[y] = sums[y];
            for (auto y : loop(min(in.m - row, strip_rows)))
                for (auto x : loop(columns)) {
                    const position at = (row + y) * in.n + col + x;
                    c[at] = results.template as<T>()[y * width + x] + cond(inner > 0, c[at], T{});
                }
        }
    }
}

template <class T, view A, view B>
void matmul_plain(job& work, const A& a, const B& b, const buffer<T>& c) {
    constexpr bool has_vectors = number<T> && sizeof(T) >= 4;
    const bool strips = has_vectors && work.kind() == device_kind::cpu;
    const int square = sizeof(T) <= 4 ? 8 : sizeof(T) <= 16 ? 4 : 1, slab = sizeof(T) <= 64 ? 8 : 1;
    const int side =
        strips ? 1 : 1 << std::countr_zero(static_cast<unsigned>(group_within(work.device(), 256, sizeof(T)))) / 2;
    const auto kernel = [&]<class Left, class Right>(const _2D& r, const Left& left, const Right& right,
                                                     const array<T>& out, const val<long4>& sizes) {
        r.require_local_size(side, side);
        const factors<T, Left, Right> in{left, right, sizes.x, sizes.y, sizes.z};
        if constexpr (has_vectors)
            if (strips) return multiply_strip<T>(r, in, out);
        multiply_tiles<T>(r, side, square, slab, in, out);
    };
    const std::size_t m = a.shape().extents[0], k = a.shape().extents[1], n = b.shape().extents[1],
                      items = static_cast<std::size_t>(side);
    const _2D range(divide_up(m, strips ? strip_height : side * square) * items,
                    divide_up(n, strips ? fitting<T>(64, 16) : side * square) * items);
    work.launch("matmul", range, {side}, kernel, a, b, c, long4{wide(m), wide(k), wide(n), 0});
}

struct matmul_function {
    template <input A, input B, class T, int Rank, ordering Order = unordered>
    auto operator()(const A& a, const B& b, const buffer<T, Rank>& c, const Order& order = {},
                    location where = location::current()) const {
        static_assert(view_t<A>::rank == 2 && view_t<B>::rank == 2 && Rank == 2, "matmul takes matrices: use reshape");
        job work("matmul", owner_of(a, where), order_among(order), where);
        const auto left = work.accept(a);
        const auto right = work.accept(b);
        work.separate(left, c), work.separate(right, c);
        const std::size_t m = left.shape().extents[0], k = left.shape().extents[1], n = right.shape().extents[1];
        if (right.shape().extents[0] != k || c.extent(0) != m || c.extent(1) != n)
            work.refuse(describe(left.shape()) + " times " + describe(right.shape()) + " does not give " +
                            describe(c.erased().shape),
                        "Pass m x k, k x n and m x n.");
        const auto multiply = [&] {
            if (c.size() == 0 || k == 0) return work.fill(flat(c), T{});
            if constexpr (std::is_same_v<T, float>) {
                const bool has_unit = work.device().has_tensor_cores || work.device().subgroup_size == 1;
                if (work.kind() == device_kind::nvidia && has_unit && std::max({m, k, n}) < 1U << 30)
                    return matmul_tensor(work, left, right, flat(c));
            }
            matmul_plain(work, left, right, flat(c));
        };
        multiply();
        return conclude<Order>(work);
    }
};

}  // namespace detail

/// `matmul(a, b, c)` sets `c` to the matrix product of `a` and `b`.
inline constexpr detail::matmul_function matmul{};

}  // namespace quoth
