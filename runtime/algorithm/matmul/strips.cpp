// On a CPU, an item packs a strip of the right factor and runs down the left, six rows at a time, in vector registers.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Twelve 256-bit accumulators leave AVX2 just enough registers; the packed strip fills the first-level cache.
constexpr int strip_rows = 6, strip_height = 32 * strip_rows, strip_depth = 512, strip_bytes = 64;

int strip_width(ir::type_ref element) { return strip_bytes / static_cast<int>(element->size); }

void multiply_strips(const _3D& r, const factor_reader& a, const factor_reader& b, const any_array& c) {
    r.require_local_size(1, 1, 1);
    const int width = strip_width(c.type());
    const ir::type_ref line = ir::vector_type(c.type(), static_cast<std::size_t>(width));
    const position batch = r.group_id<std::int64_t>(0), m = a.outer_size, k = a.inner_size, n = b.outer_size;
    const position top = r.group_id<std::int64_t>(1) * strip_height, col = r.group_id<std::int64_t>(2) * width;
    const val<int> columns = min(n - col, width);
    const any_local_array packed(line, strip_depth);
    for (auto inner : loop(0, k, strip_depth)) {
        const val<int> depth = min(k - inner, strip_depth);
        for (auto s : loop(depth))
            if_(columns == width, [&] {
                for (auto x : unrolled(width)) packed.as(c.type())[s * width + x] = b.at(batch, col + x, inner + s);
            }).else_([&] {
                for (auto x : loop(width))
                    packed.as(c.type())[s * width + x] = b.at(batch, min(col + x, n - 1), inner + s);
            });
        for (auto row : loop(top, min(top + strip_height, m), strip_rows)) {
            // Only constants index the sums, so that they stay in registers.
            const any_private_array sums(line, strip_rows), results(line, strip_rows);
            for (auto s : loop(depth))
                for (int y = 0; y < strip_rows; ++y) sums[y] += a.at(batch, min(row + y, m - 1), inner + s) * packed[s];
            for (int y = 0; y < strip_rows; ++y) results[y] = sums[y];
            for (auto y : loop(min(m - row, strip_rows)))
                for (auto x : loop(columns)) {
                    const position at = (batch * m + row + y) * n + col + x;
                    const auto so_far = [&] { return any_val(c[at]); };
                    const auto zero = [&] { return zero_of(c.type()); };
                    const any_val earlier = cond(inner > 0, so_far, zero);
                    c[at] = results.as(c.type())[y * width + x] + earlier;
                }
        }
    }
}

}  // namespace

// Narrower lanes would not be promoted as C++ promotes them.
bool can_multiply_by_strips(const job& work, ir::type_ref element) {
    return !work.strategy().cooperates && element->is_scalar() && element->size >= sizeof(int);
}

void matmul_by_strips(job& work, const product& of, const typed_buffer& c) {
    const product_sizes sizes = of.sizes();
    const _3D strips(sizes.batches, divide_up(sizes.m, strip_height), divide_up(sizes.n, strip_width(c.type)));
    work.launch({"matmul", strips}, multiply_strips, of.a.given(), of.b.given(), c);
}

}  // namespace quoth::detail::algorithms
