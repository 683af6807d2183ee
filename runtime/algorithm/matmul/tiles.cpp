// For any element on a GPU: each item keeps a block of the result in registers, and slabs of the factors pass through
// local memory. The next slab is fetched while one is used.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <bit>
#include <utility>

namespace quoth::detail::algorithms {
namespace {

/// Along one side of a tile, each of `items` has `each` results, in runs of `run` that it reads as one vector.
struct block_line {
    int items, each, run;
    /// 1 if the results of a run lie `items` apart instead, as suits storing them one at a time.
    int is_spread = 0;

    [[nodiscard]] int width() const { return items * each; }
    /// The gap keeps a slab's columns in different banks.
    [[nodiscard]] int pitch() const { return width() + run; }
    /// Of an item's k-th result.
    [[nodiscard]] val<int> place(const val<int>& item, int k) const {
        return is_spread != 0 ? k * items + item : (k / run * items + item) * run + k % run;
    }
    /// Of the result that a slab has in this slot.
    [[nodiscard]] val<int> place_of_slot(const val<int>& slot) const {
        if (is_spread == 0) return slot;
        const val<unsigned> i = slot, runs = i / static_cast<unsigned>(run);
        return (runs / static_cast<unsigned>(items) * run + i % static_cast<unsigned>(run)) * items +
               runs % static_cast<unsigned>(items);
    }
};

struct product_tile {
    block_line down, across;
    int slab;
    /// 1 if neighbouring items take whole rows of items, for longer stores, instead of patches.
    int is_in_rows = 0;

    [[nodiscard]] int group() const { return down.items * across.items; }
};

struct tile_choice {
    product_tile cut;
    stretches inner;
};

tile_choice choose_tile(const job& work, ir::type_ref element, const product_sizes& sizes, bool may_split) {
    const device& on = work.device();
    const std::size_t bytes = element->size;
    const int run = element->is_scalar() && bytes >= sizeof(int) ? static_cast<int>(16 / bytes) : 1;
    const int side = 1 << std::countr_zero(static_cast<unsigned>(group_within(on, 256, bytes))) / 2;
    // First the largest block whose sums stay in registers, and then some that waste less on a narrow result. With each
    // is the share of a core's arithmetic that it uses.
    const int words = work.strategy().cooperates ? work.strategy().gpu.product_words : 64;
    const int tall = bytes <= 8    ? words / 8
                     : bytes <= 16 ? words / 16
                                   : 1,
              broad = bytes <= 4    ? 8
                      : bytes <= 16 ? 4
                                    : 1;
    std::vector<std::pair<product_tile, double>> all{{{{side, tall, run}, {side, broad, run}, 8}, 0.72}};
    // A deep slab's loads run out of registers if each is of one element, with the place of its matrix to add.
    const auto whole = static_cast<std::size_t>(run);
    const double if_deep = sizes.batches > 1 && (sizes.k % whole != 0 || sizes.n % whole != 0) ? 0.7 : 1;
    const bool has_choice = std::cmp_less_equal(8 * bytes, words) && side == 16 && work.strategy().cooperates;
    if (has_choice && element->is_scalar())
        all.insert(all.end(), {{{{8, 8, run}, {16, 4, run}, 16}, 0.6 * if_deep},
                               {{{8, 8, run}, {16, 4, run}, 8}, 0.57},
                               {{{16, 8, run}, {8, 4, run}, 8}, 0.55},
                               {{{8, 4, run}, {16, 8, run}, 8}, 0.55},
                               {{{8, 4, run}, {8, 4, run}, 16}, 0.4 * if_deep},
                               {{{8, 4, run}, {4, 4, run}, 8}, 0.25},
                               {{{4, 4, run}, {8, 4, run}, 8}, 0.25}});
    // A complex product is four real ones, so a small block does nearly as well.
    if (has_choice && !element->is_scalar())
        all = {{{{8, 8, run}, {16, 4, run}, 16}, 0.73},
               {{{16, 4, run}, {8, 4, run}, 8}, 0.71},
               {{{8, 4, run}, {8, 4, run}, 8}, 0.67}};
    const double peak =
        128.0 / static_cast<double>(std::max<std::size_t>(bytes / 4, 1)) / (element->is_scalar() ? 1 : 2);
    std::optional<tile_choice> best;
    for (auto [cut, share] : all) {
        const std::size_t slab_bytes = 2 * bytes * static_cast<std::size_t>(cut.down.pitch() + cut.across.pitch());
        while (cut.slab > 1 && slab_bytes * static_cast<std::size_t>(cut.slab) > local_room(on)) cut.slab /= 2;
        const tile_rate rate{cut.down.width(), cut.across.width(), cut.slab, std::min(512 / cut.group(), 8),
                             share * peak};
        const stretches inner =
            stretches_for(on, sizes, rate, bytes, may_split && work.strategy().cooperates ? SIZE_MAX : 1);
        if (!best || inner.cycles < best->inner.cycles) best = {cut, inner};
    }
    return best.value();
}

/// A factor's own memory, if its rows are whole, aligned runs.
using stored_runs = std::optional<any_const_array>;

/// One factor's way through local memory, which has two halves that take turns.
class slab_stage {
public:
    slab_stage(const factor_reader& from, const stored_runs& stored, const product_tile& cut, const block_line& side,
               const val<int>& item, const position& batch, const position& first)
        : from_(from),
          stored_(stored),
          side_(side),
          slab_(cut.slab),
          group_(cut.group()),
          at_once_(stored ? side.run : 1),
          loads_((side.width() * slab_ / at_once_ + group_ - 1) / group_),
          item_(item),
          batch_(batch),
          first_(first),
          next_(run_of(at_once_), loads_),
          runs_(run_of(side.run), 2 * slab_ * side.pitch() / side.run) {}

    /// Rows and columns past the end repeat the last. The inner dimension goes on with zeros after `end`, if one is
    /// given.
    void fetch(const position& inner, const position* end) const {
        for_each_load([&](int k, const val<int>& outer, const val<int>& within) {
            const auto load = [&]() -> any_val {
                const position line =
                    min(first_ + side_.place_of_slot(outer), from_.outer_size - (from_.inner_is_last ? 1 : at_once_));
                if (!stored_) return from_.at(batch_, line, inner + within);
                return any_array(stored_->type(), stored_->handle())
                    .as(next_.type())[whole_runs(from_.flat(batch_, line, inner + within))];
            };
            next_[k] =
                end == nullptr ? load() : cond(inner + within < *end, load, [&] { return zero_of(next_.type()); });
        });
    }

    void share(const val<int>& half) const {
        const any_array elements = side_.run > 1 ? runs_.as(from_.type()) : any_array(runs_);
        for_each_load([&](int k, const val<int>& outer, const val<int>& within) {
            const val<int> place = (half * slab_ + within) * side_.pitch() + outer;
            const any_val loaded = next_[k];
            if (at_once_ == 1)
                elements[place] = loaded;
            else if (!from_.inner_is_last)
                runs_[whole_runs(place)] = loaded;
            else
                for (int i = 0; i < at_once_; ++i)
                    elements[place + i * side_.pitch()] = loaded.part(static_cast<std::size_t>(i));
        });
    }

    [[nodiscard]] std::vector<any_val> read(const val<int>& half, const val<int>& within, const val<int>& own) const {
        std::vector<any_val> all;
        for (int k = 0; k < side_.each / side_.run; ++k) {
            const any_val run = runs_[(half * slab_ + within) * (side_.pitch() / side_.run) + k * side_.items + own];
            for (int i = 0; i < side_.run; ++i)
                all.push_back(side_.run > 1 ? run.part(static_cast<std::size_t>(i)) : run);
        }
        return all;
    }

private:
    [[nodiscard]] ir::type_ref run_of(int count) const {
        return count > 1 ? ir::vector_type(from_.type(), static_cast<std::size_t>(count)) : from_.type();
    }

    template <class Index>
    [[nodiscard]] Index whole_runs(const Index& elements) const {
        return elements >> std::countr_zero(static_cast<unsigned>(at_once_));
    }

    /// Neighbouring items take elements that are neighbours in memory.
    void for_each_load(callback<void(int k, const val<int>& outer, const val<int>& within)> visit) const {
        const auto along = static_cast<unsigned>(from_.inner_is_last ? slab_ : side_.width());
        for (int k = 0; k < loads_; ++k) {
            const val<int> i = (k * group_ + item_) * at_once_, far = i >> std::countr_zero(along),
                           near = i & static_cast<int>(along - 1);
            const auto take = [&] { from_.inner_is_last ? visit(k, far, near) : visit(k, near, far); };
            if (side_.width() * slab_ < group_ * at_once_)
                if_(i < side_.width() * slab_, take);
            else
                take();
        }
    }

    const factor_reader& from_;
    const stored_runs& stored_;
    block_line side_;
    int slab_, group_, at_once_, loads_;
    val<int> item_;
    position batch_, first_;
    any_private_array next_;
    any_local_array runs_;
};

/// An item's row and column among the items. Each 32 take a patch of 4 by 8, for which they read the least of a slab.
std::pair<val<int>, val<int>> place_in_tile(const val<int>& item, const product_tile& cut) {
    if (cut.across.items <= 8 || cut.is_in_rows != 0) return {item / cut.across.items, item % cut.across.items};
    const int patches = cut.across.items / 8;
    return {item / 32 / patches * 4 + item / 8 % 4, item / 32 % patches * 8 + item % 8};
}

/// The range is (stretches times batches, tiles down, tiles across).
void multiply_tiles(const _3D& r, product_tile cut, const std::optional<operation>& multiply_add,
                    const factor_reader& a, const stored_runs& runs_of_a, const factor_reader& b,
                    const stored_runs& runs_of_b, const position& batches, const position& length, const any_array& c) {
    r.require_local_size(1, 1, cut.group());
    const position plane = r.group_id<std::int64_t>(0), stretch = quotient(plane, batches, true),
                   batch = plane - stretch * batches;
    const position top = r.group_id<std::int64_t>(1) * cut.down.width(),
                   left = r.group_id<std::int64_t>(2) * cut.across.width();
    const position first = stretch * length, end = min(first + length, a.inner_size), m = a.outer_size,
                   n = b.outer_size;
    const val<int> item = r.local_id(2) & (cut.group() - 1);
    const std::pair<val<int>, val<int>> own = place_in_tile(item, cut);
    const val<int>&y = own.first, &x = own.second;
    const slab_stage of_a(a, runs_of_a, cut, cut.down, item, batch, top),
        of_b(b, runs_of_b, cut, cut.across, item, batch, left);
    const any_private_array sums(c.type(), cut.down.each, cut.across.each);
    const auto fetch = [&](const position& inner, const position* limit) {
        of_a.fetch(inner, limit);
        of_b.fetch(inner, limit);
    };
    fetch(first, &end);
    var<int> half;
    for (auto inner : loop(first, end, cut.slab)) {
        of_a.share(half);
        of_b.share(half);
        barrier();
        const position next = inner + cut.slab;
        if_(next + cut.slab <= end, [&] { fetch(next, nullptr); }).else_if(next < end, [&] { fetch(next, &end); });
        for (auto within : unrolled(cut.slab)) {
            const std::vector<any_val> column = of_a.read(half, within, y), row = of_b.read(half, within, x);
            for (std::size_t i = 0; i < column.size(); ++i)
                for (std::size_t j = 0; j < row.size(); ++j)
                    sums(i, j) = add_product_to(sums(i, j), column[i], row[j], multiply_add);
        }
        half ^= 1;
    }
    const int run = cut.across.is_spread != 0 ? 1 : cut.across.run;
    for (int i = 0; i < cut.down.each; ++i)
        for (int j = 0; j < cut.across.each; j += run) {
            const position row = top + cut.down.place(y, i), col = left + cut.across.place(x, j),
                           at = (plane * m + row) * n + col;
            if_((row < m) & (col < n), [&] {
                if (run == 1) return c[at] = sums(i, j);
                const ir::type_ref line = ir::vector_type(c.type(), static_cast<std::size_t>(run));
                c.as(line)[at >> std::countr_zero(line->count)] =
                    composed(line, [&](int k) { return any_val(sums(i, j + k)); });
            });
        }
}

}  // namespace

double cycles_by_tiles(const job& work, const product_sizes& sizes, ir::type_ref element) {
    return choose_tile(work, element, sizes, true).inner.cycles;
}

void matmul_by_tiles(job& work, const product& of, const typed_buffer& c,
                     const std::optional<operation>& multiply_add) {
    const product_sizes sizes = of.sizes();
    const tile_choice chosen = choose_tile(work, c.type, sizes, !multiply_add);
    product_tile cut = chosen.cut;
    const stretches& inner = chosen.inner;
    const std::size_t down = divide_up(sizes.m, cut.down.width()), across = divide_up(sizes.n, cut.across.width());
    with_stretches(work, c, c.type, inner, [&](const typed_buffer& out) {
        const auto run = static_cast<std::size_t>(cut.across.run);
        const _3D items(inner.count * sizes.batches, down, across * static_cast<std::size_t>(cut.group()));
        const auto in_runs = [&](const factor& each) {
            return run > 1 && cut.slab >= cut.across.run ? each.stored_in_runs(run) : std::nullopt;
        };
        const bool stores_runs = sizes.n % run == 0 && out.elements.offset % run == 0;
        cut.across.is_spread = stores_runs ? 0 : 1;
        // A short product's time goes to storing it.
        cut.is_in_rows = !stores_runs && sizes.k < 64 ? 1 : 0;
        const int registers = c.type->size == 4 ? 128 : 0;
        work.launch({"matmul", items, registers}, multiply_tiles, cut, multiply_add, of.a.given(), in_runs(of.a),
                    of.b.given(), stores_runs || of.b.inner_is_last ? in_runs(of.b) : std::nullopt, wide(sizes.batches),
                    wide(inner.length), out);
    });
}

}  // namespace quoth::detail::algorithms
