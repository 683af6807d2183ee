// Stable sort for any comparator. Pairs of runs are merged, with the output cut evenly along the merge path (Green,
// McColl and Bader, 2012). On a GPU, each group first sorts a tile, and merges in local memory.
//
// Scratch: a copy of the input, and one cut for each tile.
#pragma once

#include <quoth/algorithm/radix.hpp>

namespace quoth::detail {

/// Two neighbouring sorted runs, `a` to `b` and `b` to `end`.
template <class Index>
struct run_pair {
    val<Index> a, b, end;

    /// The pair of runs of length `run` that starts at `first`, within `n` elements.
    static run_pair at(const val<Index>& first, const val<Index>& run, const val<Index>& n) {
        return {min(first, n), min(first + run, n), min(first + 2 * run, n)};
    }

    /// How far into the first run their merge has come after `taken` elements.
    template <class Elements, class Less>
    val<Index> cut(const Elements& all, const val<Index>& taken, const Less& less) const {
        var<Index> low = a + max(taken - (end - b), 0), high = min(a + taken, b);
        const val<Index> mirror = a + b + taken - 1;
        while_(
            [&] { return low < high; },
            [&] {
                const val<Index> middle = (low + high) >> 1;
                if_(less(all[mirror - middle], all[middle]), [&] { high = middle; }).else_([&] { low = middle + 1; });
            });
        return low;
    }
};

/// A group's tile in local memory, of which each item holds a run in registers.
template <class E, class Less>
class merge_tile {
public:
    // An item reads past the end of a run before it knows that it is there.
    merge_tile(const _1D& r, int group, int run, const val<int>& valid, const Less& less)
        : item_(r.local_id()),
          group_(group),
          run_(run),
          valid_(valid),
          less_(less),
          shared_((group + 1) * run + 1),
          own_(run) {}

    template <class Source>
    void load(const Source& element) const {
        for (auto k : unrolled(run_)) own_[k] = element(min(k * group_ + item_, valid_ - 1));
        for (auto k : unrolled(run_)) shared_[k * group_ + item_] = own_[k];
        barrier();
    }

    void sort() const {
        for (auto k : unrolled(run_)) own_[k] = shared_[item_ * run_ + k];
        // Exchanging only neighbours keeps it stable.
        for (auto round : unrolled(run_))
            for (auto pair : unrolled(run_ / 2)) {
                const val<int> k = 2 * pair + 1 + (round & 1);
                if_(k < run_, [&] {
                    const val<E> x = own_[k - 1], y = own_[k];
                    const val<bool> exchange = cast<bool>(less_(y, x)) & (k < valid_ - item_ * run_);
                    own_[k - 1] = cond(exchange, y, x);
                    own_[k] = cond(exchange, x, y);
                });
            }
        for (auto level : loop(std::countr_zero(static_cast<unsigned>(group_)))) {
            share();
            merge(run_pair<int>::at((item_ & -(2 << level)) * run_, run_ << level, valid_));
        }
    }

    void merge(const run_pair<int>& runs) const {
        const val<int> taken = min(item_ * run_, valid_) - runs.a;
        var<int> i = runs.cut(shared_, taken, less_), j = runs.b + taken - (i - runs.a);
        var<E> x = shared_[i], y = shared_[j];
        for (auto k : unrolled(run_)) {
            const val<bool> second = j < runs.end && (i >= runs.b || [&] { return less_(y, x); });
            own_[k] = cond(second, y, x);
            const val<E> next = shared_[cond(second, j, i) + 1];
            if_(second, [&] { j += 1, y = next; }).else_([&] { i += 1, x = next; });
        }
    }

    template <class Out>
    void store(const Out& out, const position& start) const {
        share();
        for (auto k : unrolled(run_))
            if_(k * group_ + item_ < valid_,
                [&] { out.store(start + item_ + k * group_, shared_[k * group_ + item_]); });
    }

private:
    void share() const {
        barrier();
        for (auto k : unrolled(run_)) shared_[item_ * run_ + k] = own_[k];
        barrier();
    }

    val<int> item_;
    int group_, run_;
    val<int> valid_;
    const Less& less_;
    local_array<E> shared_;
    private_array<E> own_;
};

/// Launches `body(r, in, out, n, args...)` from the current arrays to the others.
template <class K, class V, class Body, class... Args>
void merge_pass(job& work, const char* name, int group, int run, std::size_t groups, sort_arrays<K, V>& data,
                const Body& body, const Args&... args) {
    const auto kernel = [&](const _1D& r, const array<const K>& keys, const array<const V>& values,
                            const array<K>& keys_out, const array<V>& values_out, const auto&... rest) {
        r.require_local_size(group);
        body(r, paired<const K, const V>{keys, values}, paired<K, V>{keys_out, values_out},
             keys.template size<std::int64_t>(), rest...);
    };
    work.launch(name, groups_of(group, groups), {group, run}, kernel, buffer<const K>(data.keys),
                buffer<const V>(data.values), data.other_keys, data.other_values, args...);
    data.swap();
}

template <class K, class V, class KeyLess, class Less>
void merge_sort_tiles(job& work, sort_arrays<K, V>& data, const KeyLess& key_less, const Less& less) {
    using E = typename paired<K, V>::element;
    using runs = run_pair<std::int64_t>;
    const tile_tuning& tuned = gpu_tuning_of(work).merge;
    const int run = (fitting<E>(tuned.bytes, 23) - 1) | 1;  // An odd run keeps the items in different banks.
    const int group = group_within(work.device(), tuned.subgroups * work.device().subgroup_size,
                                   sizeof(E) * static_cast<std::size_t>(run)),
              tile = group * run;
    const std::size_t tiles = divide_up(data.keys.size(), tile);
    merge_pass(work, "sort_tiles", group, run, tiles, data,
               [&](const _1D& r, const auto& in, const auto& out, const position& n) {
                   const position start = group_of(r) * tile;
                   const merge_tile<E, Less> own(r, group, run, min(n - start, tile), less);
                   own.load([&](const val<int>& i) { return in[start + i]; });
                   own.sort();
                   own.store(out, start);
               });

    const auto runs_of = [&](const position& index, const position& run_tiles, const position& n) {
        return runs::at((index & -(2 * run_tiles)) * tile, run_tiles * tile, n);
    };
    const auto find_cuts = [&](const _1D& r, const array<const K>& keys, const position& run_tiles,
                               const array<std::int64_t>& cuts) {
        const position index = r.global_id<std::int64_t>();
        const runs pair = runs_of(index, run_tiles, keys.template size<std::int64_t>());
        cuts[r] = pair.cut(keys, index * tile - pair.a, key_less);
    };
    const auto merge = [&](const _1D& r, const auto& in, const auto& out, const position& n, const position& run_tiles,
                           const array<const std::int64_t>& cuts) {
        const position start = group_of(r) * tile, from_a = cuts[group_of(r)];
        const runs pair = runs_of(group_of(r), run_tiles, n);
        const position from_b = pair.b + start - from_a;
        const val<int> valid = min(n - start, tile);
        // Clamping keeps a comparator that is no strict weak order within the arrays.
        const position to_a = cond(start + valid == pair.end, pair.b, cuts[group_of(r) + 1]);
        const val<int> count_a = clamp(to_a - from_a, max(valid - (pair.end - from_b), 0), valid);
        const merge_tile<E, Less> own(r, group, run, valid, less);
        own.load([&](const val<int>& i) { return in[i + cond(i < count_a, from_a, from_b - count_a)]; });
        own.merge({0, count_a, valid});
        own.store(out, start);
    };
    const buffer<std::int64_t> cuts = work.scratch<std::int64_t>(tiles);
    for (std::size_t run_tiles = 1; run_tiles < tiles; run_tiles *= 2) {
        work.launch("find_cuts", _1D(tiles, group_within(work.device(), 64, 0)), {tile}, find_cuts,
                    buffer<const K>(data.keys), wide(run_tiles), cuts);
        work.limit_registers(tuned.registers);
        merge_pass(work, "merge_runs", group, run, tiles, data, merge, wide(run_tiles),
                   buffer<const std::int64_t>(cuts));
    }
}

/// Each item makes one block of the output, from runs that start as single elements.
template <class K, class V, class Less>
void merge_sort_blocks(job& work, sort_arrays<K, V>& data, const Less& key_less) {
    const int block = block_size(work);
    const auto merge = [&](const _1D& r, const auto& in, const auto& out, const position& n, const position& run) {
        const position end = min((group_of(r) + 1) * block, n);
        for (auto start : loop(group_of(r) * block, end, 2 * run)) {
            const auto pair = run_pair<std::int64_t>::at(start & -(2 * run), run, n);
            var<std::int64_t> i = pair.cut(in.keys, start - pair.a, key_less), j = pair.b + start - i;
            for (auto to : loop(start, min(pair.end, end))) {
                const val<bool> second =
                    j < pair.end && (i >= pair.b || [&] { return key_less(in.keys[j], in.keys[i]); });
                out.store(to, in[cond(second, j, i)]);
                j += second;
                i += !second;
            }
        }
    };
    for (std::size_t run = 1; run < data.keys.size(); run *= 2)
        merge_pass(work, "merge_runs", 1, block, divide_up(data.keys.size(), block), data, merge, wide(run));
}

template <class K, class V, class Less>
void merge_sort(job& work, sort_arrays<K, V>& data, const Less& less) {
    using both = paired<K, V>;
    using E = typename both::element;
    const auto key_less = [&](const val<K>& a, const val<K>& b) { return cast<bool>(less(a, b)); };
    if (uses_tiles<E>(work))
        merge_sort_tiles(work, data, key_less,
                         [&](const val<E>& a, const val<E>& b) { return key_less(both::key_of(a), both::key_of(b)); });
    else
        merge_sort_blocks(work, data, key_less);
}

}  // namespace quoth::detail
