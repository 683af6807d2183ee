// Stable sort for any comparator. Pairs of runs are merged, with the output cut evenly along the merge path (Green,
// McColl and Bader, 2012). On a GPU, each group first sorts a tile, and merges in local memory.
//
// Scratch: a copy of the input, and one cut for each tile.
#include "runtime/algorithm/sort/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

using comparator = callback<val<bool>(const any_val&, const any_val&)>;

/// Two neighbouring sorted runs, `a` to `b` and `b` to `end`.
template <class Index>
struct run_pair {
    val<Index> a, b, end;

    /// The pair of runs of length `run` that starts at `first`, within `n` elements.
    static run_pair at(const val<Index>& first, const val<Index>& run, const val<Index>& n) {
        return {min(first, n), min(first + run, n), min(first + 2 * run, n)};
    }

    /// How far into the first run their merge has come after `taken` elements.
    [[nodiscard]] val<Index> cut(const any_const_array& all, const val<Index>& taken, comparator less) const {
        var<Index> low = a + max(taken - (end - b), 0), high = min(a + taken, b);
        const val<Index> mirror = a + b + taken - 1;
        const auto halve = [&] {
            const val<Index> middle = (low + high) >> 1;
            const any_val of_second = all[mirror - middle];
            if_(less(of_second, all[middle]), [&] { high = middle; }).else_([&] { low = middle + 1; });
        };
        while_([&] { return low < high; }, halve);
        return low;
    }
};
using long_runs = run_pair<std::int64_t>;

auto on_keys(const operation& less) {
    return [&less](const any_val& a, const any_val& b) { return cast<bool>(less(a, b)); };
}

struct merge_shape {
    int group, run;

    [[nodiscard]] int tile() const { return group * run; }
};

/// A group's tile in local memory, of which each item holds a run in registers.
class merge_tile {
public:
    // An item reads past the end of a run before it knows that it is there.
    merge_tile(const _1D& r, merge_shape cut, const val<int>& valid, const sort_input& in, const operation& key_less)
        : item_(r.local_id()),
          group_(cut.group),
          run_(cut.run),
          valid_(valid),
          in_(in),
          key_less_(key_less),
          shared_(in.element_type(), (cut.group + 1) * cut.run + 1),
          own_(in.element_type(), cut.run) {}

    /// `source` gives the position in the input of each element of the tile.
    void load(callback<position(const val<int>&)> source) const {
        for (auto k : unrolled(run_)) own_[k] = in_[source(min(k * group_ + item_, valid_ - 1))];
        for (auto k : unrolled(run_)) shared_[k * group_ + item_] = own_[k];
        barrier();
    }

    void sort() const {
        for (auto k : unrolled(run_)) own_[k] = shared_[item_ * run_ + k];
        sort_own_run();
        for (auto level : loop(std::countr_zero(static_cast<unsigned>(group_)))) {
            share();
            const val<int> first_item = item_ & -(2 << level);
            merge(run_pair<int>::at(first_item * run_, run_ << level, valid_));
        }
    }

    void merge(const run_pair<int>& runs) const {
        const val<int> taken = min(item_ * run_, valid_) - runs.a;
        var<int> i = runs.cut(shared_, taken, [&](const any_val& a, const any_val& b) { return less(a, b); });
        var<int> j = runs.b + taken - (i - runs.a);
        any_var x = shared_[i], y = shared_[j];
        for (auto k : unrolled(run_)) {
            const val<bool> second = j < runs.end && (i >= runs.b || [&] { return less(y, x); });
            own_[k] = cond(second, y, x);
            const any_val next = shared_[cond(second, j, i) + 1];
            if_(second, [&] {
                j += 1;
                y = next;
            }).else_([&] {
                i += 1;
                x = next;
            });
        }
    }

    void store(const sort_output& out, const position& start) const {
        share();
        for (auto k : unrolled(run_))
            if_(k * group_ + item_ < valid_,
                [&] { out.store(start + item_ + k * group_, shared_[k * group_ + item_]); });
    }

private:
    [[nodiscard]] val<bool> less(const any_val& a, const any_val& b) const {
        return cast<bool>(key_less_(in_.key_of(a), in_.key_of(b)));
    }

    /// Exchanging only neighbours keeps it stable.
    void sort_own_run() const {
        for (auto round : unrolled(run_))
            for (auto pair : unrolled(run_ / 2)) {
                const val<int> k = 2 * pair + 1 + (round & 1);
                if_(k < run_, [&] {
                    const any_val x = own_[k - 1], y = own_[k];
                    const val<bool> exchange = less(y, x) & (k < valid_ - item_ * run_);
                    own_[k - 1] = cond(exchange, y, x);
                    own_[k] = cond(exchange, x, y);
                });
            }
    }

    void share() const {
        barrier();
        for (auto k : unrolled(run_)) shared_[item_ * run_ + k] = own_[k];
        barrier();
    }

    val<int> item_;
    int group_, run_;
    val<int> valid_;
    const sort_input& in_;
    const operation& key_less_;
    any_local_array shared_;
    any_private_array own_;
};

void sort_each_tile(const _1D& r, merge_shape cut, const operation& less, const sort_input& in,
                    const sort_output& out) {
    r.require_local_size(cut.group);
    const position start = group_of(r) * cut.tile();
    const merge_tile own(r, cut, min(in.size() - start, cut.tile()), in, less);
    own.load([&](const val<int>& i) { return start + i; });
    own.sort();
    own.store(out, start);
}

/// The pair of runs, of `run_tiles` tiles each, whose merge gives the tile with this `index`.
long_runs runs_of_tile(const position& index, int tile, const position& run_tiles, const position& n) {
    return long_runs::at((index & -(2 * run_tiles)) * tile, run_tiles * tile, n);
}

void find_cuts(const _1D& r, int tile, const operation& less, const any_const_array& keys, const position& run_tiles,
               const array<std::int64_t>& cuts) {
    const position index = r.global_id<std::int64_t>();
    const long_runs pair = runs_of_tile(index, tile, run_tiles, keys.size());
    cuts[r] = pair.cut(keys, index * tile - pair.a, on_keys(less));
}

void merge_into_tiles(const _1D& r, merge_shape cut, const operation& less, const sort_input& in,
                      const sort_output& out, const position& run_tiles, const array<const std::int64_t>& cuts) {
    r.require_local_size(cut.group);
    const position n = in.size(), start = group_of(r) * cut.tile(), from_a = cuts[group_of(r)];
    const long_runs pair = runs_of_tile(group_of(r), cut.tile(), run_tiles, n);
    const position from_b = pair.b + start - from_a;
    const val<int> valid = min(n - start, cut.tile());
    // Clamping keeps a comparator that is no strict weak order within the arrays.
    const position to_a = cond(start + valid == pair.end, pair.b, cuts[group_of(r) + 1]);
    const val<int> count_a = clamp(to_a - from_a, max(valid - (pair.end - from_b), 0), valid);
    const merge_tile own(r, cut, valid, in, less);
    own.load([&](const val<int>& i) { return i + cond(i < count_a, from_a, from_b - count_a); });
    own.merge({0, count_a, valid});
    own.store(out, start);
}

void merge_sort_tiles(job& work, sort_buffers& data, const operation& less) {
    constexpr int longest_run = 23, searches_per_group = 64;
    const tile_tuning& tuned = work.strategy().gpu.merge;
    const ir::type_ref element = data.element_type();
    // An odd run keeps the items in different banks.
    const int run = (fitting(element, tuned.bytes, longest_run) - 1) | 1;
    const int group = group_within(work.device(), tuned.subgroups * work.device().subgroup_size,
                                   element->size * static_cast<std::size_t>(run));
    const merge_shape cut{group, run};
    const std::size_t tiles = divide_up(data.size(), cut.tile());
    work.launch({"sort_tiles", groups_of(group, tiles)}, sort_each_tile, cut, less, data.input(), data.output());
    data.end_pass();

    const buffer<std::int64_t> cuts = work.scratch<std::int64_t>(tiles);
    for (std::size_t run_tiles = 1; run_tiles < tiles; run_tiles *= 2) {
        work.launch({"find_cuts", _1D(tiles, group_within(work.device(), searches_per_group, 0))}, find_cuts,
                    cut.tile(), less, data.keys(), wide(run_tiles), cuts);
        work.launch({"merge_runs", groups_of(group, tiles), tuned.registers}, merge_into_tiles, cut, less, data.input(),
                    data.output(), wide(run_tiles), cuts);
        data.end_pass();
    }
}

/// Each item makes one `block` of the output, from runs of length `run`.
void merge_into_blocks(const _1D& r, int block, const operation& less, const sort_input& in, const sort_output& out,
                       const position& run) {
    r.require_local_size(1);
    const position n = in.size(), end = min((group_of(r) + 1) * block, n);
    for (auto start : loop(group_of(r) * block, end, 2 * run)) {
        const long_runs pair = long_runs::at(start & -(2 * run), run, n);
        var<std::int64_t> i = pair.cut(in.keys, start - pair.a, on_keys(less)), j = pair.b + start - i;
        const auto second_is_less = [&] {
            const any_val of_second = in.keys[j];
            return cast<bool>(less(of_second, in.keys[i]));
        };
        for (auto to : loop(start, min(pair.end, end))) {
            const val<bool> second = j < pair.end && (i >= pair.b || second_is_less);
            out.store(to, in[cond(second, j, i)]);
            j += second;
            i += !second;
        }
    }
}

void merge_sort_blocks(job& work, sort_buffers& data, const operation& less) {
    const int block = work.strategy().block_size();
    for (std::size_t run = 1; run < data.size(); run *= 2) {
        work.launch({"merge_runs", groups_of(1, divide_up(data.size(), block))}, merge_into_blocks, block, less,
                    data.input(), data.output(), wide(run));
        data.end_pass();
    }
}

}  // namespace

void merge_sort(job& work, sort_buffers& data, const operation& less) {
    if (work.strategy().uses_tiles(data.element_type()))
        merge_sort_tiles(work, data, less);
    else
        merge_sort_blocks(work, data, less);
}

}  // namespace quoth::detail::algorithms
