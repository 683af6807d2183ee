// On a GPU, each item keeps a square of the result in registers, and slabs of the factors pass through local memory. On
// a CPU, an item packs a strip of the right factor and runs down the left, six rows at a time, in vector registers.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// Inside a kernel, the factors of an (m x k) by (k x n) product.
class factors {
public:
    using parts = bundle<reader, reader, val<long4>>;
    factors(reader a, reader b, const val<long4>& sizes)
        : m(sizes.x), k(sizes.y), n(sizes.z), a_(std::move(a)), b_(std::move(b)) {}

    [[nodiscard]] any_val right_within(const position& inner, const position& col) const {
        return b_.at({inner * n + col, {inner, col}});
    }
    // Rows and columns past the end repeat the last; their results are not stored.
    [[nodiscard]] any_val left(const position& row, const position& inner) const {
        const position within = min(row, m - 1);
        return a_.at({within * k + inner, {within, inner}});
    }
    [[nodiscard]] any_val right(const position& inner, const position& col) const {
        return right_within(inner, min(col, n - 1));
    }

    const position m, k, n;

private:
    reader a_, b_;
};

/// A group of `side` x `side` items, each with `square` x `square` results, takes `slab` of the inner dimension at
/// once.
struct product_tile {
    int side, square, slab;

    [[nodiscard]] int width() const { return side * square; }
};

product_tile product_tile_for(const device& on, ir::type_ref element) {
    // The largest square whose sums stay in registers.
    int square = 1;
    if (element->size <= 16) square = 4;
    if (element->size <= 4) square = 8;
    const int group_bits = std::countr_zero(static_cast<unsigned>(group_within(on, 256, element->size)));
    return {.side = 1 << (group_bits / 2), .square = square, .slab = element->size <= 64 ? 8 : 1};
}

void multiply_tiles(const _2D& r, product_tile cut, const operation& multiply_add, const factors& in,
                    const any_array& c) {
    r.require_local_size(cut.side, cut.side);
    const int side = cut.side, slab = cut.slab, width = cut.width();
    const position row = r.group_id<std::int64_t>(0) * width, col = r.group_id<std::int64_t>(1) * width;
    const val<int> y = r.local_id(0), x = r.local_id(1);
    const any_local_array left(c.type(), slab, width + 1), right(c.type(), slab, width);
    const any_private_array sums(c.type(), cut.square, cut.square);
    for (auto inner : loop(0, in.k, slab)) {
        for (auto i : loop(y * side + x, slab * width, side * side)) {
            const auto of_left = [&] { return in.left(row + i / slab, inner + i % slab); };
            const auto of_right = [&] { return in.right(inner + i / width, col + i % width); };
            const auto zero = [&] { return zero_of(c.type()); };
            left(i % slab, i / slab) = cond(inner + i % slab < in.k, of_left, zero);
            right(i / width, i % width) = cond(inner + i / width < in.k, of_right, zero);
        }
        barrier();
        for (auto s : loop(slab).unroll(2))
            for (auto i : unrolled(cut.square))
                for (auto j : unrolled(cut.square))
                    sums(i, j) = multiply_add(sums(i, j), left(s, i * side + y), right(s, j * side + x));
        barrier();
    }
    for (auto i : unrolled(cut.square))
        for (auto j : unrolled(cut.square))
            if_(row + i * side + y < in.m && col + j * side + x < in.n,
                [&] { c[(row + i * side + y) * in.n + col + j * side + x] = sums(i, j); });
}

/// Twelve 256-bit accumulators leave AVX2 just enough registers; the packed strip fills the first-level cache.
constexpr int strip_rows = 6, strip_height = 32 * strip_rows, strip_depth = 512, strip_bytes = 64;

/// Narrower lanes would not be promoted as C++ promotes them.
bool multiplies_in_vectors(ir::type_ref element) { return element->is_scalar() && element->size >= sizeof(int); }

int strip_width(ir::type_ref element) { return strip_bytes / static_cast<int>(element->size); }

void multiply_strips(const _2D& r, const factors& in, const any_array& c) {
    r.require_local_size(1, 1);
    const int width = strip_width(c.type());
    const ir::type_ref line = ir::vector_type(c.type(), static_cast<std::size_t>(width));
    const position top = r.group_id<std::int64_t>(0) * strip_height, col = r.group_id<std::int64_t>(1) * width;
    const val<int> columns = min(in.n - col, width);
    const any_local_array packed(line, strip_depth);
    for (auto inner : loop(0, in.k, strip_depth)) {
        const val<int> depth = min(in.k - inner, strip_depth);
        for (auto s : loop(depth))
            if_(columns == width, [&] {
                for (auto x : unrolled(width)) packed.as(c.type())[s * width + x] = in.right_within(inner + s, col + x);
            }).else_([&] {
                for (auto x : loop(width)) packed.as(c.type())[s * width + x] = in.right(inner + s, col + x);
            });
        for (auto row : loop(top, min(top + strip_height, in.m), strip_rows)) {
            // Only constants index the sums, so that they stay in registers.
            const any_private_array sums(line, strip_rows), results(line, strip_rows);
            for (auto s : loop(depth))
                for (int y = 0; y < strip_rows; ++y) sums[y] += in.left(row + y, inner + s) * packed[s];
            for (int y = 0; y < strip_rows; ++y) results[y] = sums[y];
            for (auto y : loop(min(in.m - row, strip_rows)))
                for (auto x : loop(columns)) {
                    const position at = (row + y) * in.n + col + x;
                    const auto so_far = [&] { return any_val(c[at]); };
                    const auto zero = [&] { return zero_of(c.type()); };
                    const any_val earlier = cond(inner > 0, so_far, zero);
                    c[at] = results.as(c.type())[y * width + x] + earlier;
                }
        }
    }
}

}  // namespace

void matmul_plain(job& work, const any_view& a, const any_view& b, const typed_buffer& c, const product_sizes& sizes,
                  const operation& multiply_add) {
    const auto [m, k, n] = sizes;
    const given_t<factors> in{walked_view(a, {m, k}), walked_view(b, {k, n}), long4{wide(m), wide(k), wide(n), 0}};
    if (!work.strategy().cooperates && multiplies_in_vectors(c.type)) {
        const _2D strips(divide_up(m, strip_height), divide_up(n, strip_width(c.type)));
        return work.launch({"matmul", strips}, multiply_strips, in, c);
    }
    const product_tile cut = product_tile_for(work.device(), c.type);
    const auto side = static_cast<std::size_t>(cut.side);
    const _2D items(divide_up(m, cut.width()) * side, divide_up(n, cut.width()) * side);
    work.launch({"matmul", items}, multiply_tiles, cut, multiply_add, in, c);
}

}  // namespace quoth::detail::algorithms
