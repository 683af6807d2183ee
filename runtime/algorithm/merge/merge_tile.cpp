#include "runtime/algorithm/merge/merge_tile.hpp"

#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {

merge_shape merge_shape_for(const job& work, const tile_tuning& tuned, ir::type_ref element, std::size_t spare_bytes) {
    if (!work.strategy().uses_tiles(element)) return {1, work.strategy().block_size(), 0};
    constexpr int longest_run = 23;
    // An odd run keeps the items in different banks.
    const int run = (fitting(element, tuned.bytes, longest_run) - 1) | 1;
    const std::size_t bytes = element->size * static_cast<std::size_t>(run) + spare_bytes;
    return {group_within(work.device(), tuned.items, bytes), run, 1};
}

// An item reads past the end of a run before it knows that it is there.
merge_tile::merge_tile(const _1D& r, merge_shape cut, const val<int>& valid, const sort_input& in,
                       const operation& key_less)
    : item_(r.local_id()),
      group_(cut.group),
      run_(cut.run),
      valid_(valid),
      in_(in),
      key_less_(key_less),
      shared_(in.element_type(), (cut.group + 1) * cut.run + 1),
      own_(in.element_type(), cut.run) {}

void merge_tile::load(callback<position(const val<int>&)> source) const {
    for (auto k : unrolled(run_)) own_[k] = in_[source(min(k * group_ + item_, valid_ - 1))];
    for (auto k : unrolled(run_)) shared_[k * group_ + item_] = own_[k];
    barrier();
}

void merge_tile::sort() const {
    sort_own_run(0U);
    for (auto level : loop(std::countr_zero(static_cast<unsigned>(group_)))) {
        share();
        merge(runs_at(level));
    }
}

// Of two runs, only the segment that straddles them has to be merged. So each run knows where its first segment ends
// and its last begins.
void merge_tile::sort_segments(const val<std::uint32_t>& begins, const array<std::uint32_t>& words) const {
    constexpr int place_bits = 16, nowhere = (1 << place_bits) - 1;
    const val<int> own_first = item_ * run_;
    sort_own_run(begins);
    var<int> first_begin = cond(begins != 0U, own_first + cast<int>(popcount(~begins & (begins - 1))), nowhere);
    var<int> last_begin = cond(begins != 0U, own_first + 31 - cast<int>(clz(begins)), 0);
    var<bool> has_changed = true;
    for (auto level : loop(std::countr_zero(static_cast<unsigned>(group_)))) {
        barrier();
        if_(has_changed, [&] {
            for (auto k : unrolled(run_)) shared_[own_first + k] = own_[k];
        });
        words[item_] = cast<std::uint32_t>(first_begin) << place_bits | cast<std::uint32_t>(last_begin);
        barrier();
        const val<std::uint32_t> other = words[item_ ^ (1 << level)];
        const val<int> other_first = other >> place_bits, other_last = other & nowhere;
        const val<bool> is_in_second = (item_ >> level) & 1;
        const val<int> from = cond(is_in_second, other_last, last_begin),
                       to = cond(is_in_second, first_begin, other_first);
        const run_pair<int> runs = runs_at(level);
        has_changed = (min(to, runs.end) > runs.b) & (own_first < to) & (own_first + run_ > from);
        if_(has_changed,
            [&] { merge_where(runs, [&](const val<int>& j, const val<int>& i) { return (i >= from) & (j < to); }); });
        first_begin = min(first_begin, other_first);
        last_begin = max(last_begin, other_last);
    }
}

void merge_tile::merge(const run_pair<int>& runs) const {
    merge_where(runs, [](const val<int>&, const val<int>&) { return val<bool>(true); });
}

void merge_tile::merge_where(const run_pair<int>& runs, place_test may_cross) const {
    const val<int> taken = min(item_ * run_, valid_) - runs.a;
    var<int> i = runs.cut(taken, [&](const val<int>& of_second, const val<int>& of_first) {
        const any_val later = shared_[of_second];
        return may_cross(of_second, of_first) & less(later, shared_[of_first]);
    });
    var<int> j = runs.b + taken - (i - runs.a);
    any_var x = shared_[i], y = shared_[j];
    for (auto k : unrolled(run_)) {
        const val<bool> second = j < runs.end && (i >= runs.b || [&] { return may_cross(j, i) & less(y, x); });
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

void merge_tile::store(callback<void(const val<int>&, const any_val&)> write) const {
    share();
    for (auto k : unrolled(run_))
        if_(k * group_ + item_ < valid_, [&] { write(item_ + k * group_, shared_[k * group_ + item_]); });
}

val<bool> merge_tile::less(const any_val& a, const any_val& b) const {
    return key_less_.sorts_before(in_.key_of(a), in_.key_of(b));
}

run_pair<int> merge_tile::runs_at(const val<int>& level) const {
    return run_pair<int>::at((item_ & -(2 << level)) * run_, run_ << level, valid_);
}

// Exchanging only neighbours keeps it stable.
void merge_tile::sort_own_run(const val<std::uint32_t>& begins) const {
    const val<std::uint32_t> stays = begins | (~0U << clamp(valid_ - item_ * run_, 0, run_));
    for (auto k : unrolled(run_)) own_[k] = shared_[item_ * run_ + k];
    for (auto round : unrolled(run_))
        for (auto pair : unrolled(run_ / 2)) {
            const val<int> k = 2 * pair + 1 + (round & 1);
            if_(k < run_, [&] {
                const any_val x = own_[k - 1], y = own_[k];
                const val<bool> exchange = less(y, x) & ((stays & (1U << k)) == 0U);
                own_[k - 1] = cond(exchange, y, x);
                own_[k] = cond(exchange, x, y);
            });
        }
}

void merge_tile::share() const {
    barrier();
    for (auto k : unrolled(run_)) shared_[item_ * run_ + k] = own_[k];
    barrier();
}

}  // namespace quoth::detail::algorithms
