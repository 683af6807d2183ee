#include "runtime/algorithm/matmul/sharing.hpp"

#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/transform.hpp"

namespace quoth::detail::algorithms {
namespace {

// For a core of an H200. Only their proportions matter.
constexpr double launch_cycles = 6000, memory_bytes_in_cycle = 16, cache_bytes_in_cycle = 32;

}  // namespace

double cycles_to_move(const device& on, std::size_t bytes) {
    return launch_cycles + static_cast<double>(bytes) / (memory_bytes_in_cycle * static_cast<double>(on.cores));
}

stretches stretches_for(const device& on, const product_sizes& sizes, const tile_rate& tile, std::size_t element_bytes,
                        std::size_t most) {
    const std::size_t tiles = sizes.batches * divide_up(sizes.m, tile.height) * divide_up(sizes.n, tile.width);
    const double step_cycles =
        std::max(tile.height * tile.width / tile.products,
                 (tile.height + tile.width) * static_cast<double>(element_bytes) / cache_bytes_in_cycle);
    const auto in_parts = [&](std::size_t parts) {
        const std::size_t length =
                              divide_up(divide_up(sizes.k, parts), tile.step) * static_cast<std::size_t>(tile.step),
                          count = divide_up(sizes.k, length);
        const auto on_core = static_cast<double>(divide_up(tiles * count, on.cores));
        const double to_add =
            count == 1 ? 0 : cycles_to_move(on, 2 * count * sizes.batches * sizes.m * sizes.n * element_bytes);
        return stretches{count, length,
                         std::max(on_core, (on_core + tile.to_fill) / 2) * step_cycles *
                                 static_cast<double>(length + tile.overhead) +
                             to_add};
    };
    stretches best = in_parts(1);
    for (std::size_t on_core = 1; on_core <= 4 * static_cast<std::size_t>(tile.to_fill); ++on_core)
        if (const std::size_t parts = std::min({on_core * on.cores / tiles, most, sizes.k / 64}); parts > 1)
            best = std::ranges::min(best, in_parts(parts), {}, &stretches::cycles);
    return best;
}

void with_stretches(job& work, const typed_buffer& c, ir::type_ref sum, const stretches& inner,
                    callback<void(const typed_buffer&)> method) {
    if (inner.count == 1) return method(c);
    const typed_buffer partials = work.scratch(sum, inner.count * c.size()),
                       total = sum == c.type ? c : work.scratch(sum, c.size());
    method(partials);
    const std::string zero(sum->size, 0);
    reduce_middle(work, view_of(partials), total, inner.count, c.size(), {zero.data(), sum}, operation::plus());
    if (sum != c.type) copy_elements(work, view_of(total), c);
}

}  // namespace quoth::detail::algorithms
