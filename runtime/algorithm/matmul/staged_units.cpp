// Products on matrix units that read their factors as they are. Four subgroups share slabs of them through local
// memory, and the next slab is fetched while one is used.
//
// Scratch: partial results as in `with_stretches`.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/matmul/unit_sums.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

constexpr int staged_group = 4 * warp_lanes;

struct staged_tile {
    strip_form of_a, of_b;
    int across;  ///< Of the subgroups, side by side.

    [[nodiscard]] int height() const { return 4 / across * of_a.width(); }
    [[nodiscard]] int width() const { return across * of_b.width(); }
};

/// The words of a slab's row or column. Of 16-bit reals, word i has elements i and 16 + i.
int slab_words(const fragment_form& form) { return 16 / form.planes(); }
int slab_length(const fragment_form& form) { return slab_words(form) * form.per_word(); }

/// One factor's way through local memory, where a slab lies as it does in the factor.
class word_slab {
public:
    /// From row or column `first` of the factor, and from `inner` on.
    word_slab(const factor_reader& from, int width, const val<int>& item, const position& batch, const position& first,
              const position& inner)
        : from_(from),
          form_{from.type()},
          along_(from.inner_is_last ? slab_words(form_) : width),
          loads_(width * slab_words(form_) / staged_group),
          // The gaps put what the lanes read at once in different banks.
          pitch_(along_ + (from.inner_is_last ? 4 : 32 / static_cast<int>(word()->size))),
          row_(item / along_),
          col_(item % along_),
          batch_(batch),
          outer_(first + (from.inner_is_last ? row_ : col_)),
          outers_left_(clamp(from.outer_size - outer_, 0, width)),
          within_(from.inner_is_last ? col_ : row_),
          flat_(from.flat(batch, outer_, inner + within_)),
          next_(word(), form_.per_word(), loads_),
          shared_(word(), width * slab_words(form_) / along_ * pitch_) {}

    /// Takes the next slab, which must begin at `inner`. Zeros lie past the factor's last row or column, and past the
    /// `end` of the inner dimension.
    void fetch(const position& inner, const position& end) {
        const val<int> length = min(end - inner, slab_length(form_));
        for (int part = 0; part < form_.per_word(); ++part) {
            fetch_part(part, inner + part * slab_words(form_), length - part * slab_words(form_));
            flat_ += from_.inner_is_last ? position(slab_words(form_)) : slab_words(form_) * from_.outer_size;
        }
    }

    void share() const {
        for (int k = 0; k < loads_; ++k)
            shared_[(row_ + k * rows_at_once()) * pitch_ + col_] =
                form_.of_doubles() ? any_val(next_(0, k)) : next_(0, k) | next_(1, k) << 16;
    }

    [[nodiscard]] any_val at(const val<int>& outer, const val<int>& inner) const {
        return shared_[from_.inner_is_last ? outer * pitch_ + inner : inner * pitch_ + outer];
    }

private:
    [[nodiscard]] ir::type_ref word() const { return form_.of_doubles() ? form_.element : form_.word(); }
    [[nodiscard]] int rows_at_once() const { return staged_group / along_; }

    void fetch_part(int part, const position& inner, const val<int>& length) const {
        const bool is_last = from_.inner_is_last;
        const val<int> inners_left = length - within_;
        const val<int> rows = is_last ? cond(inners_left > 0, outers_left_, 0) : cond(outers_left_ > 0, inners_left, 0);
        // Places that are worked out one from another take no registers between the slabs.
        const position stride = rows_at_once() * (is_last ? from_.inner_size : from_.outer_size);
        var<std::int64_t> flat = flat_;
        for (int k = 0; k < loads_; ++k, flat += stride) {
            const int row = k * rows_at_once();
            const auto load = [&] {
                const any_val x =
                    from_.at(batch_, outer_ + (is_last ? row : 0), inner + within_ + (is_last ? 0 : row), flat);
                return form_.of_doubles() ? x : cast(bit_cast(x, type_of<std::uint16_t>()), word());
            };
            next_(part, k) = cond(row < rows, load, [&] { return zero_of(word()); });
        }
    }

    const factor_reader& from_;
    fragment_form form_;
    int along_, loads_, pitch_;
    val<int> row_, col_;
    /// Of this item's first element of the next slab.
    position batch_, outer_;
    val<int> outers_left_, within_;
    var<std::int64_t> flat_;
    any_private_array next_;
    any_local_array shared_;
};

/// A subgroup's strip of a slab.
struct slab_strip {
    const word_slab& all;
    val<int> first;
    int panels;
};

void multiply_slabs(const slab_strip& a, const slab_strip& b, const fragment_form& form, const val<int>& lane,
                    const unit_sums& sums) {
    const auto plane_of = [](const any_val& x, int plane) {
        return x.type()->is_scalar() ? x : x.part(static_cast<std::size_t>(plane));
    };
    for (int step = 0; step < slab_words(form); step += 8) {
        const auto word = [&](const slab_strip& of, int band, int half) {
            return of.all.at(of.first + (lane >> 2) + band * 8, (lane & 3) + step + half * 4);
        };
        std::vector<any_val> left, right;
        for (int k = 0; k < 4 * b.panels; ++k) right.push_back(word(b, k / 2, k % 2));
        for (int k = 0; k < 4 * a.panels; ++k) left.push_back(word(a, k / 4 * 2 + k % 2, k / 2 % 2));
        sums.multiply(
            [&](int i, int k, int plane) { return plane_of(left[static_cast<unsigned>(4 * i + k)], plane); },
            [&](int j, int k, int plane) { return plane_of(right[static_cast<unsigned>(2 * j + k)], plane); });
    }
}

/// The same for a device that is only planned for as if it had matrix units.
void multiply_slabs_plainly(const slab_strip& a, const slab_strip& b, const fragment_form& form, const val<int>& lane,
                            const unit_sums& sums) {
    const auto part_of = [&](const any_val& word, int part) {
        if (form.of_doubles()) return word;
        return cast(bit_cast(cast(word >> 16 * part, type_of<std::uint16_t>()), form.element), form.sum());
    };
    for (auto band : loop(2 * a.panels).unroll(1))
        for (auto column : loop(4 * b.panels).unroll(1))
            for (auto inner : loop(slab_words(form)).unroll(1)) {
                const any_val x = a.all.at(a.first + band * 8 + (lane >> 2), inner);
                const any_val y = b.all.at(b.first + (column >> 1) * 8 + (lane & 3) * 2 + (column & 1), inner);
                for (int part = 0; part < form.per_word(); ++part)
                    sums.add_to(band, column >> 1, column & 1, part_of(x, part) * part_of(y, part));
            }
}

/// A lane's single results would each fill only part of a sector of memory, so they are traded for whole rows first.
void store_by_rows(const unit_sums& sums, const staged_tile& cut, const any_array& c, const unit_sums::corner& at,
                   const val<int>& warp, const val<int>& lane) {
    const int width = cut.of_b.width(), pitch = width + 1;
    const any_local_array bands(sums.type(), staged_group / warp_lanes * 8 * pitch);
    const auto traded = [&](const val<int>& row, const val<int>& col) { return bands[(warp * 8 + row) * pitch + col]; };
    for (int band = 0; band < 2 * cut.of_a.panels; ++band) {
        barrier();
        for (int k = 0; k < width / 4; ++k)
            traded(lane >> 2, k / 2 * 8 + (lane & 3) * 2 + k % 2) = sums.result(band, k);
        barrier();
        for (auto k : unrolled(width / 4)) {
            const val<int> i = k * warp_lanes + lane;
            const position row = at.top + band * 8 + i / width, col = at.left + i % width;
            if_((row < at.m) & (col < at.n),
                [&] { c[(at.plane * at.m + row) * at.n + col] = traded(i / width, i % width); });
        }
    }
}

/// The range is (stretches times batches, tiles down, tiles across).
void multiply_staged(const _3D& r, staged_tile cut, bool in_hardware, bool stores_runs, const factor_reader& a,
                     const factor_reader& b, const position& batches, const position& length, const any_array& c) {
    r.require_local_size(1, 1, staged_group);
    const val<int> item = r.local_id(2) & (staged_group - 1), lane = item % warp_lanes, warp = item / warp_lanes;
    const position plane = r.group_id<std::int64_t>(0), stretch = quotient(plane, batches, true),
                   batch = plane - stretch * batches;
    const position first = stretch * length, end = min(first + length, a.inner_size);
    const std::pair<position, position> tile = tile_in_bands(r);
    const int height = cut.height(), width = cut.width();
    const position top = tile.first * height, left = tile.second * width;
    word_slab of_a(a, height, item, batch, top, first), of_b(b, width, item, batch, left, first);
    const slab_strip rows{of_a, warp / cut.across * cut.of_a.width(), cut.of_a.panels},
        columns{of_b, warp % cut.across * cut.of_b.width(), cut.of_b.panels};
    const fragment_form form{a.type()};
    const int slab = slab_length(form);
    const unit_sums sums(form, cut.of_a, cut.of_b);
    of_a.fetch(first, end);
    of_b.fetch(first, end);
    for (auto inner : loop(first, end, slab).unroll(1)) {
        barrier();
        of_a.share();
        of_b.share();
        barrier();
        of_a.fetch(inner + slab, end);
        of_b.fetch(inner + slab, end);
        (in_hardware ? multiply_slabs : multiply_slabs_plainly)(rows, columns, form, lane, sums);
    }
    const unit_sums::corner own{plane, top + rows.first, left + columns.first, a.outer_size, b.outer_size};
    if (stores_runs) return sums.store(c, own, lane, true);
    store_by_rows(sums, cut, c, own, warp, lane);
}

struct staged_plan {
    staged_tile cut;
    stretches inner;
};

/// These are faster than fewer groups with larger tiles.
int groups_on_core(const fragment_form& form) { return form.of_doubles() ? 3 : 4; }
int staged_registers(const fragment_form& form) { return 65536 / (groups_on_core(form) * staged_group) / 8 * 8; }

staged_plan plan_staged(const job& work, const fragment_form& form, const product_sizes& sizes) {
    // With each is how many products a core then makes in a cycle.
    using options = std::vector<std::pair<staged_tile, double>>;
    const staged_tile square{{2, 1}, {2, 0}, 2}, broad{{1, 1}, {2, 0}, 2}, tall{{1, 1}, {2, 0}, 1};
    const options all = form.planes() == 2  ? options{{broad, 28}, {tall, 28}}
                        : form.of_doubles() ? options{{square, 100}, {broad, 70}, {tall, 70}}
                                            : options{{square, 200}, {broad, 140}, {tall, 140}};
    std::optional<staged_plan> best;
    for (const auto& [cut, products] : all) {
        const tile_rate rate{cut.height(),         cut.width(), slab_length(form),
                             groups_on_core(form), products,    form.of_doubles() ? 32U : 96U};
        const stretches inner = stretches_for(work.device(), sizes, rate, form.element->size);
        if (!best || inner.cycles < best->inner.cycles) best = {cut, inner};
    }
    return best.value();
}

}  // namespace

double cycles_by_staged_units(const job& work, const product_sizes& sizes, ir::type_ref element) {
    return plan_staged(work, {element}, sizes).inner.cycles;
}

void matmul_by_staged_units(job& work, const product& of, const typed_buffer& c) {
    const fragment_form form{of.a.elements.type()};
    const product_sizes sizes = of.sizes();
    const staged_plan plan = plan_staged(work, form, sizes);
    const _3D items(plan.inner.count * sizes.batches, divide_up(sizes.m, plan.cut.height()),
                    divide_up(sizes.n, plan.cut.width()) * staged_group);
    with_stretches(work, c, form.sum(), plan.inner, [&](const typed_buffer& out) {
        // Only a pair of real doubles is worth a store by itself.
        const bool stores_runs = out.type == type_of<double>() && has_whole_runs(out, sizes.n, plan.cut.of_b);
        work.launch({"matmul", items, staged_registers(form)}, multiply_staged, plan.cut,
                    work.device().has_tensor_cores, stores_runs, of.a.given(), of.b.given(), wide(sizes.batches),
                    wide(plan.inner.length), out);
    });
}

}  // namespace quoth::detail::algorithms
