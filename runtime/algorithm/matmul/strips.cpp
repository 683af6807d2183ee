// On a CPU, an item takes a tile of the result. For each slab of the inner dimension it packs the left factor once, and
// then packs each strip of the right one and runs it down that, six rows at a time, in vector registers (Goto and van
// de Geijn, 2008). Complex numbers are taken as pairs of reals.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/lines.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Twelve 256-bit accumulators leave AVX2 just enough registers.
constexpr int panel_rows = 6, strip_bytes = 64;

/// The most of the left factor that is packed at once, in reals.
struct slab_shape {
    int height, depth;
};

ir::type_ref real_within(ir::type_ref element) { return element->is_scalar() ? element : element->part(0); }

/// A batch of small products would wait for memory as it packs, so each fetches the next one's factors as it goes.
struct next_factors {
    using parts = bundle<any_const_array, any_const_array, val<int>, val<int>>;
    any_const_array a, b;
    val<int> lines_of_a, lines_of_b;  ///< For each panel.
};

class tile_product {
public:
    tile_product(slab_shape slab, const factor_reader& a, const factor_reader& b, const any_array& c,
                 const position& batch, const std::optional<any_const_array>& rows_of_b,
                 const std::optional<next_factors>& next)
        : slab_(slab),
          a_(a),
          b_(b),
          c_(c),
          batch_(batch),
          rows_of_b_(rows_of_b),
          next_(next),
          parts_(c.type()->is_scalar() ? 1 : 2),
          real_(real_within(c.type())),
          line_(ir::vector_type(real_, strip_bytes / real_->size)),
          width_(strip_bytes / static_cast<int>(c.type()->size)),
          left_(real_, slab.height * pitch()),
          strip_(line_, slab.depth) {}

    void add_slab(const position& top, const val<int>& height, const position& left, const position& right,
                  const position& inner, const val<int>& depth) {
        pack_left(top, height, inner, depth);
        for (auto col : loop(left, right, width_)) {
            const val<int> columns = min(right - col, width_);
            pack_strip(col, columns, inner, depth);
            for (auto row : loop(0, height, panel_rows)) {
                if (next_) fetch_part_of(*next_);
                // Only constants index the sums, so that they stay in registers.
                const any_private_array sums(line_, panel_rows);
                for (auto s : loop(depth * parts_).unroll(4))
                    for (int y = 0; y < panel_rows; ++y) sums[y] += left_[place_of(row, y, s)] * strip_[s];
                store((batch_ * a_.outer_size + top + row) * b_.outer_size + col, min(height - row, panel_rows),
                      columns, sums, inner > 0);
            }
        }
    }

private:
    void fetch_part_of(const next_factors& next) {
        const auto fetch_lines = [&](const any_const_array& all, const factor_reader& of, const val<int>& lines) {
            for (auto line : loop(lines).unroll(1))
                fetch_ahead(all, of.flat(batch_ + 1, 0, 0) + (panels_done_ * lines + line) * width_);
        };
        fetch_lines(next.a, a_, next.lines_of_a);
        fetch_lines(next.b, b_, next.lines_of_b);
        panels_done_ += 1;
    }

    /// Keeps a panel's rows in different sets of the cache.
    [[nodiscard]] int pitch() const { return slab_.depth + 16; }

    /// The packed factor lies as the factor does, so that packing only copies runs.
    [[nodiscard]] position place_of(const position& panel, const position& y, const position& s) const {
        return panel * pitch() + (a_.inner_is_last ? y * pitch() + s : s * panel_rows + y);
    }

    [[nodiscard]] any_val part_of(const any_val& x, int k) const {
        return parts_ == 1 ? x : x.part(static_cast<std::size_t>(k));
    }

    // Rows and columns past the last hold any of the elements: nothing is stored for them.

    void pack_left(const position& top, const val<int>& height, const position& inner, const val<int>& depth) const {
        const auto pack = [&](const position& panel, const position& y, const position& s, const position& row) {
            const any_val x = a_.at(batch_, top + row, inner + s);
            for (int k = 0; k < parts_; ++k) left_[place_of(panel, y, s * parts_ + k)] = part_of(x, k);
        };
        const val<int> whole = a_.inner_is_last ? val<int>(0) : height / panel_rows * panel_rows;
        if (!a_.inner_is_last)
            for (auto s : loop(depth))
                for (auto panel : loop(0, whole, panel_rows).unroll(1))
                    for (int y = 0; y < panel_rows; ++y) pack(panel, y, s, position(panel) + y);
        for (auto panel : loop(whole, height, panel_rows))
            for (auto y : loop(panel_rows).unroll(1))
                for (auto s : loop(position(depth))) pack(panel, y, s, min(panel + y, height - 1));
    }

    void pack_strip(const position& col, const val<int>& columns, const position& inner, const val<int>& depth) const {
        const auto pack = [&](const position& s, const position& x, const position& from) {
            const any_val element = b_.at(batch_, col + from, inner + s);
            for (int k = 0; k < parts_; ++k)
                strip_.as(real_)[(s * parts_ * width_ + x) * parts_ + k] = part_of(element, k);
        };
        if_(columns == width_, [&] {
            for (auto s : loop(depth).unroll(1))
                for (int x = 0; x < width_; ++x) pack(s, x, x);
        }).else_([&] {
            // A line may run on into the next row, as long as there is one.
            var<int> s;
            const auto start = [&] { return b_.flat(batch_, col, inner + s); };
            if (rows_of_b_)
                while_([&] { return (s < depth) & (start() + width_ <= rows_of_b_->size()); },
                       [&] {
                           strip_[s * parts_] = load_line(*rows_of_b_, start() * parts_, line_);
                           s += 1;
                       });
            for (auto rest : loop(val<int>(s), depth))
                for (auto x : loop(width_).unroll(1)) pack(rest, x, min(x, columns - 1));
        });
        if (parts_ == 1) return;
        // The imaginary part of the left factor meets the right one times i.
        for (auto s : loop(depth)) {
            const any_val z = strip_[2 * s];
            strip_[2 * s + 1] = shuffled(z, -z, [&](int k) { return k % 2 == 0 ? 2 * width_ + k + 1 : k - 1; });
        }
    }

    void store(const position& corner, const val<int>& rows, const val<int>& columns, const any_private_array& sums,
               const val<bool>& adds) const {
        const auto start_of = [&](const position& y) { return (corner + y * b_.outer_size) * parts_; };
        if_((rows == panel_rows) & (columns == width_), [&] {
            if_(adds, [&] {
                for (int y = 0; y < panel_rows; ++y) sums[y] += load_line(c_, start_of(y), line_);
            });
            for (int y = 0; y < panel_rows; ++y) store_line(c_, start_of(y), sums[y]);
        }).else_([&] {
            const any_local_array edge(line_, panel_rows);
            const any_array reals = c_.as(real_);
            for (int y = 0; y < panel_rows; ++y) edge[y] = sums[y];
            for (auto y : loop(rows))
                for (auto x : loop(columns * parts_).unroll(1)) {
                    const auto so_far = [&] { return any_val(reals[start_of(y) + x]); };
                    const any_val earlier = cond(adds, so_far, [&] { return zero_of(real_); });
                    reals[start_of(y) + x] = edge.as(real_)[y * (width_ * parts_) + x] + earlier;
                }
        });
    }

    slab_shape slab_;
    const factor_reader &a_, &b_;
    const any_array& c_;
    position batch_;
    const std::optional<any_const_array>& rows_of_b_;  ///< If it is stored, and not transposed.
    const std::optional<next_factors>& next_;
    var<std::int64_t> panels_done_;
    int parts_;
    ir::type_ref real_, line_;
    int width_;  ///< Of a strip, in elements.
    any_local_array left_, strip_;
};

/// The range is (batches, tiles down, tiles across).
void multiply_strips(const _3D& r, slab_shape slab, const factor_reader& a, const factor_reader& b, const any_array& c,
                     const val<int>& height, const position& width, const val<int>& depth,
                     const std::optional<any_const_array>& rows_of_b, const std::optional<next_factors>& next) {
    r.require_local_size(1, 1, 1);
    const position top = r.group_id<std::int64_t>(1) * height, left = r.group_id<std::int64_t>(2) * width;
    tile_product own(slab, a, b, c, r.group_id<std::int64_t>(0), rows_of_b, next);
    for (auto inner : loop(0, a.inner_size, position(depth)))
        own.add_slab(top, min(a.outer_size - top, height), left, min(left + width, b.outer_size), inner,
                     min(a.inner_size - inner, depth));
}

/// A strip takes half of the first-level cache, and the slab a third of a small second-level one.
slab_shape slab_for(const device& on, std::size_t real_bytes) {
    const int depth = on.local_memory >= (128 << 10) ? 256 : 128;
    const std::size_t room = std::min<std::size_t>(on.local_memory * 5 / 8, 210 << 10);
    const std::size_t panels = room / (real_bytes * static_cast<std::size_t>(depth + 16) * panel_rows);
    return {panel_rows * static_cast<int>(std::max<std::size_t>(panels, 1)), depth};
}

/// The length of each of `count` even parts, in multiples of `unit`.
std::size_t even_part(std::size_t length, std::size_t count, int unit) {
    return divide_up(divide_up(length, count), unit) * static_cast<std::size_t>(unit);
}

/// For products that are one tile each, of this many panels.
given_t<std::optional<next_factors>> next_factors_of(const product& of, std::size_t panels) {
    constexpr std::size_t most_bytes = 384 << 10;
    const std::optional<typed_buffer> a = of.a.elements.source().stored(), b = of.b.elements.source().stored();
    const auto bytes_of = [](const factor& each) {
        return each.batches > 1 ? each.outer_size * each.inner_size * each.elements.type()->size : 0;
    };
    if (of.batches == 1 || !a || !b || bytes_of(of.a) + bytes_of(of.b) > most_bytes) return std::nullopt;
    const auto lines_of = [&](const factor& each) {
        return static_cast<int>(divide_up(bytes_of(each), panels * strip_bytes));
    };
    return given_t<next_factors>{a->flat(), b->flat(), lines_of(of.a), lines_of(of.b)};
}

}  // namespace

// Narrower lanes would not be promoted as C++ promotes them.
bool can_multiply_by_strips(const job& work, ir::type_ref element) {
    const bool is_complex = element == type_of<std::complex<float>>() || element == type_of<std::complex<double>>();
    return !work.strategy().cooperates && (is_complex || (element->is_scalar() && element->size >= sizeof(int)));
}

void matmul_by_strips(job& work, const product& of, const typed_buffer& c) {
    constexpr std::size_t widest_tile = 2048;
    const auto [batches, m, k, n] = of.sizes();
    const std::size_t real_bytes = real_within(c.type)->size, cores = work.device().cores;
    const slab_shape slab = slab_for(work.device(), real_bytes);
    std::size_t down = divide_up(m, slab.height), across = divide_up(n, widest_tile);
    // A few tiles must be shared evenly. Cutting the longer side repeats less packing.
    while (batches * down * across < 8 * cores && batches * down * across % cores != 0)
        ++(m / down > n / across ? down : across);
    const std::size_t height = even_part(m, down, panel_rows),
                      width = even_part(n, across, strip_bytes / static_cast<int>(c.type->size));
    const std::size_t depth = even_part(k, divide_up(k * c.type->size / real_bytes, slab.depth), 1);
    const std::size_t panels =
        divide_up(k, depth) * divide_up(n * c.type->size, strip_bytes) * divide_up(m, panel_rows);
    const std::optional<typed_buffer> stored = of.b.inner_is_last ? std::nullopt : of.b.elements.source().stored();
    const std::optional<typed_buffer> rows_of_b = stored ? std::optional(stored->flat()) : std::nullopt;
    work.launch({"matmul", _3D(batches, divide_up(m, height), divide_up(n, width))}, multiply_strips, slab,
                of.a.given(), of.b.given(), c, static_cast<int>(height), wide(width), static_cast<int>(depth),
                rows_of_b, down * across == 1 ? next_factors_of(of, panels) : std::nullopt);
}

}  // namespace quoth::detail::algorithms
