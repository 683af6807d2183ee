// Radix sort where groups may wait for each other (Adinets and Merrill, 2022). One pass counts all digits; then each
// digit takes one pass, in which a tile ranks its keys and looks back, bin by bin, for their places. Unlike theirs,
// keys that have no values are mostly ranked by one atomic addition each, and the order is checked afterwards.
//
// Scratch: a copy of the input, and a word for each bin of each tile: 3% more for 32-bit keys, 12% for bytes.
#pragma once

#include <quoth/algorithm/radix.hpp>
#include <quoth/algorithm/sweep.hpp>
#include <quoth/algorithm/tile.hpp>

namespace quoth::detail {

/// A status word is a flag above a count. Longer inputs go in portions whose counts fit. Every other
/// pass flips the top bit, so that the running counts of the pass before read as empty.
inline constexpr std::uint32_t own_count = 1U << 30, running_count = 1U << 31, count_mask = own_count - 1;

/// One tile's pass. `Place` holds an index into the output.
template <class K, class V, class Place>
class onesweep_tile {
public:
    /// Larger values go straight to their places, since each fills much of a memory transaction by itself.
    static constexpr bool stages_values = sizeof(V) <= 8 && !std::is_same_v<V, no_value>;
    static constexpr bool guessable = std::is_same_v<V, no_value>;
    static constexpr std::size_t staged_bytes = std::max(sizeof(K), stages_values ? sizeof(V) : 1);

    onesweep_tile(const _1D& r, const tiling& cut, const digit_of<K>& digit, const position& n, const val<bool>& twins)
        : r_(r),
          cut_(cut),
          digit_(digit),
          twins_(twins),
          bins_(digit.bins),
          start_(group_of(r) * cut.tile()),
          valid_(min(n - start_, cut.tile())),
          first_(r.subgroup_id() * cut.share() + r.lane_id()),
          keys_(cut.per_item),
          target_(bins_),
          staged_(std::max(divide_up(static_cast<std::size_t>(cut.tile()) * staged_bytes, 8),
                           divide_up(static_cast<std::size_t>(cut.subgroups) * static_cast<std::size_t>(bins_), 2))),
          next_(guessable ? local_array<int>(cut.subgroups * bins_) : staged_.template as<int>()) {}

    void run(const val<std::uint32_t>& flip, const array<const K>& keys, const array<const V>& values,
             const array<K>& keys_out, const array<V>& values_out, const array<const std::int64_t>& starts,
             const array<std::int64_t>& next_starts, const array<std::uint32_t>& status) {
        const val<int> item = r_.local_id();
        const array<K> staged = staged_.template as<K>();
        var<bool> guesses;
        in_held_form([&] {
            load_and_count(keys);
            if (guessable) guesses = may_guess();
        });
        if (guessable) if_(item == 0, [&] { disordered_[0] = 0; });
        barrier();
        const position word = group_of(r_) * bins_ + item;
        var<int> count;
        if_(item < bins_, [&] {
            for (auto s : unrolled(cut_.subgroups)) count += next_[s * bins_ + item];
            // Posting before the ranking means that later tiles rarely wait.
            atomic_store(status[word], (own_count | cast<std::uint32_t>(count)) ^ flip, std::memory_order_relaxed);
        });
        const val<int> bin_start = lay_out_bins(count);

        const private_array<int> ranks(cut_.per_item);
        const auto rank_by_votes = [&] {
            for (auto k : unrolled(cut_.per_item)) {
                ranks[k] = rank(digit_(keys_[k]));
                if (guessable) staged[ranks[k]] = keys_[k];
            }
        };
        in_held_form([&] {
            if constexpr (guessable)
                if_(guesses, [&] { stage_by_guess(staged); }).else_(rank_by_votes);
            else
                rank_by_votes();
        });
        if (!guessable) {
            barrier();
            for (auto k : unrolled(cut_.per_item)) staged[ranks[k]] = keys_[k];
        }
        if_(item < bins_, [&] {
            const val<std::uint32_t> before = look_back(status, flip);
            atomic_store(status[word], (running_count | (before + count)) ^ flip, std::memory_order_relaxed);
            target_[item] = starts[item] + before - bin_start;
            if_(r_.group_id() == r_.num_groups() - 1, [&] { next_starts[item] = starts[item] + before + count; });
        });
        barrier();

        var<bool> wrong;
        in_held_form([&] {
            for_valid(item, cut_.group(), [&](const val<int>& k, const val<int>& i) {
                const val<K> key = staged[i];
                keys_out[place_of(digit_(key), i)] = digit_.release(key);
                if (guessable) wrong |= digit_.so_far(key) < digit_.so_far(staged[max(i - 1, 0)]);
                // The value that comes here needs this digit, and registers are short.
                if (stages_values) ranks[k] |= digit_(key) << 16;
            });
        });
        if (guessable) repair_if(wrong, keys, keys_out, bin_start);
        if constexpr (stages_values) {
            const private_array<V> held(cut_.per_item);
            const array<V> staged_values = staged_.template as<V>();
            for_valid(first_, cut_.lanes, [&](const val<int>& k, const val<int>& i) { held[k] = values[start_ + i]; });
            barrier();
            for (auto k : unrolled(cut_.per_item)) staged_values[ranks[k] & 0xffff] = held[k];
            barrier();
            for_valid(item, cut_.group(), [&](const val<int>& k, const val<int>& i) {
                values_out[place_of(ranks[k] >> 16, i)] = staged_values[i];
            });
        } else if constexpr (!std::is_same_v<V, no_value>) {
            in_held_form([&] {
                for_valid(first_, cut_.lanes, [&](const val<int>& k, const val<int>& i) {
                    values_out[place_of(digit_(keys_[k]), ranks[k])] = values[start_ + i];
                });
            });
        }
    }

private:
    /// Floats are cheaper to hold as their ordered bits, which is possible unless one has a twin. PoCL miscompiles a
    /// barrier in such a step.
    template <class Step>
    void in_held_form(const Step& step) {
        if constexpr (std::is_floating_point_v<K>)
            if_(twins_, [&] { digit_.holds_bits = false, step(); }).else_([&] { digit_.holds_bits = true, step(); });
        else
            step();
    }

    template <class Visit>
    void for_valid(const val<int>& first, int step, const Visit& visit) const {
        if_(valid_ == cut_.tile(), [&] {
            for (auto k : unrolled(cut_.per_item)) visit(k, first + k * step);
        }).else_([&] {
            for (auto k : unrolled(cut_.per_item)) if_(first + k * step < valid_, [&] { visit(k, first + k * step); });
        });
    }

    /// The key that comes after all others, as it is held. It pads the last tile.
    [[nodiscard]] val<K> last_key() const {
        using bits = unsigned_of_size<sizeof(K)>;
        if constexpr (std::is_floating_point_v<K>)
            return std::bit_cast<K>(~bits{0});
        else
            return cast<K>(cast<bits>(~ordered_bits(cast<K>(bits{0}), digit_.descending)));
    }

    void load_and_count(const array<const K>& keys) {
        for (auto k : unrolled(cut_.per_item)) keys_[k] = last_key();
        for_valid(first_, cut_.lanes,
                  [&](const val<int>& k, const val<int>& i) { keys_[k] = digit_.hold(keys[start_ + i]); });
        for (auto b : unrolled(bins_ / cut_.lanes)) own_bin(b * cut_.lanes + r_.lane_id()) = 0;
        subgroup_barrier();
        for (auto k : unrolled(cut_.per_item)) atomic_add(own_bin(digit_(keys_[k])), 1);
    }

    [[nodiscard]] basic_element<int> own_bin(const val<int>& bin) const {
        return next_[r_.subgroup_id() * bins_ + bin];
    }

    [[nodiscard]] val<Place> place_of(const val<int>& digit, const val<int>& in_tile) const {
        return cast<Place>(target_[digit] + in_tile);
    }

    /// Turns each subgroup's counts into its first places in the tile, and returns that of this item's bin.
    val<int> lay_out_bins(const val<int>& count) {
        const val<int> upto = subgroup_inclusive_scan(count, std::plus<>{});
        const auto within = across_subgroups<int>(r_, cut_, upto, std::plus<>{});
        const val<int> bin_start = upto - count + cond(r_.subgroup_id() > 0, within.before, 0);
        if_(r_.local_id() < bins_, [&] {
            var<int> place = bin_start;
            for (auto s : unrolled(cut_.subgroups)) {
                const val<int> here = next_[s * bins_ + r_.local_id()];
                next_[s * bins_ + r_.local_id()] = place;
                place += here;
            }
        });
        barrier();
        return bin_start;
    }

    val<int> rank(const val<int>& digit) const {
        const val<std::uint32_t> same = subgroup_match<std::uint32_t>(cast<std::uint8_t>(digit));
        const val<int> leader = 31 - clz(same), below = popcount(same & ((1U << r_.lane_id()) - 1));
        var<int> place;
        if_(r_.lane_id() == leader, [&] { place = atomic_add(own_bin(digit), below + 1); });
        return subgroup_shuffle(place, leader) + below;
    }

    /// Whether this subgroup's keys are spread over the bins, and any that are equal have the same bits.
    [[nodiscard]] val<bool> may_guess() const {
        const int crowd = 16;  // Lanes that add to one counter take turns.
        subgroup_barrier();
        var<bool> unfit = valid_ < cut_.tile();
        for (auto b : unrolled(bins_ / cut_.lanes)) unfit |= own_bin(b * cut_.lanes + r_.lane_id()) >= crowd;
        if constexpr (std::is_floating_point_v<K>)
            if (!digit_.holds_bits)
                for (auto k : unrolled(cut_.per_item)) unfit |= has_twin(val<K>(keys_[k]));
        return !subgroup_any(unfit);
    }

    // Lanes that add to one counter are seen to get their turns in order, which ranks them with no votes. Nothing
    // promises that, so the result is checked. Subgroups of one, which only tests have here, go wrong on purpose.
    void stage_by_guess(const array<K>& staged) const {
        for (auto turn : unrolled(cut_.per_item)) {
            const val<K> key = keys_[cut_.lanes == 1 ? cut_.per_item - 1 - turn : turn];
            staged[atomic_add(own_bin(digit_(key)), 1)] = key;
        }
    }

    /// If the tile is out of order by the digits so far, each bin's item picks out its keys again, one by one.
    void repair_if(const val<bool>& wrong, const array<const K>& keys, const array<K>& keys_out,
                   const val<int>& bin_start) const {
        const digit_of<K> digit{digit_.shift, bins_, digit_.descending};
        if_(wrong, [&] { atomic_or(disordered_[0], 1); });
        barrier();
        if_(disordered_[0] != 0 && r_.local_id() < bins_, [&] {
            var<Place> place = target_[r_.local_id()] + bin_start;
            for (auto i : loop(valid_).unroll(1))
                if_(digit(keys[start_ + i]) == r_.local_id(), [&] { keys_out[place++] = keys[start_ + i]; });
        });
    }

    val<std::uint32_t> look_back(const array<std::uint32_t>& status, const val<std::uint32_t>& flip) const {
        var<std::uint32_t> before, seen;
        var<int> word = (r_.group_id() - 1) * bins_ + r_.local_id();
        while_([&] { return word >= 0 && seen < running_count; },
               [&] {
                   seen = atomic_load(status[word], std::memory_order_relaxed) ^ flip;
                   if_(seen >= own_count, [&] { before += seen & count_mask, word -= bins_; });
               });
        return before;
    }

    _1D r_;
    tiling cut_;
    digit_of<K> digit_;
    val<bool> twins_;
    int bins_;
    position start_;
    val<int> valid_, first_;
    private_array<K> keys_;
    local_array<Place> target_;
    local_array<std::uint64_t> staged_;
    /// For each subgroup and bin: a count, and later the next free place. Keys with values keep their ranks, and so can
    /// be staged over these afterwards, which leaves room for a larger tile.
    array<int> next_;
    local_array<int> disordered_{1};
};

/// The first place of each bin, for each digit, and then a count that is 0 if no key has a twin.
template <class K>
buffer<std::int64_t> digit_starts(job& work, const buffer<const K>& keys, int bits, bool descending) {
    const int bins = 1 << bits, digits = 8 * static_cast<int>(sizeof(K)) / bits;
    const int copies = sizeof(K) > 4 ? 4 : 8;  // Neighbouring lanes count in different banks.
    const sweep shape(work, keys.size(), sizeof(K), digits * bins * copies);
    buffer<std::int64_t> counts = work.scratch<std::int64_t>((static_cast<std::size_t>(digits) << bits) + 1);
    work.fill(counts, std::int64_t{0});
    const auto count = [&](const _1D& r, const auto& in, const position& n, const array<std::int64_t>& totals) {
        const local_array<std::uint32_t> own(digits * bins * copies);
        for (auto i : loop(r.local_id(), own.size(), shape.group)) own[i] = 0U;
        barrier();
        var<bool> twins;
        shape.elements(r, in, n, [&](const val<K>& key) {
            if constexpr (std::is_floating_point_v<K>) twins |= has_twin(key);
            for (auto d : unrolled(digits))
                atomic_add(own[(d * bins + digit_of<K>{d * bits, bins, descending}(key)) * copies +
                               (r.local_id() & (copies - 1))],
                           1U);
        });
        if constexpr (std::is_floating_point_v<K>)
            if_(subgroup_any(twins) && r.lane_id() == 0, [&] { atomic_add(totals[digits * bins], 1); });
        barrier();
        for (auto b : loop(r.local_id(), digits * bins, shape.group))
            atomic_add(totals[b], fold_tree<std::uint32_t>(
                                      0, copies, [&](int c) { return own[b * copies + c]; }, std::plus<>{}));
    };
    work.launch("count_digits", shape.range(), {shape.group, shape.loads, bits, descending}, count, as_view(keys),
                wide(keys.size()), counts);
    const auto scan = [&](const _1D& r, const array<std::int64_t>& totals) {
        r.require_local_size(bins);
        totals[r] = group_exclusive_scan(totals[r], 0, std::plus<>{});
    };
    work.launch("digit_starts", groups_of(bins, static_cast<std::size_t>(digits)), {bits}, scan, counts);
    return counts;
}

template <class K, class V>
void onesweep(job& work, sort_arrays<K, V>& data, bool descending) {
    // An item looks back for each bin, so the few items of subgroups of one have few bins.
    const int lanes = work.device().subgroup_size, bits = lanes == 1 ? 2 : 8, bins = 1 << bits;
    const tile_tuning& tuned = data.has_values ? gpu_tuning_of(work).radix_pairs : gpu_tuning_of(work).radix;
    const std::size_t n = data.keys.size(), staged_bytes = onesweep_tile<K, V, int>::staged_bytes;
    const std::size_t room =
        local_room(work.device()) -
        static_cast<std::size_t>(((data.has_values ? 0 : tuned.subgroups) + 2) * bins) * sizeof(int);
    const int fits = static_cast<int>(room / staged_bytes) / (tuned.subgroups * lanes);
    const tiling cut{lanes, tuned.subgroups, std::min(tuned.bytes / 4, fits)};
    const std::size_t portion = std::min(count_mask / static_cast<std::size_t>(cut.tile()), divide_up(n, cut.tile())),
                      span = portion * static_cast<std::size_t>(cut.tile());
    const bool far = n > UINT32_MAX;
    const auto kernel = [&](const _1D& r, const val<int>& shift, const array<const std::int64_t>& twins,
                            const array<const K>& keys, const auto&... rest) {
        r.require_local_size(cut.group());
        const auto sweep_with = [&]<class Place>(Place) {
            onesweep_tile<K, V, Place>(r, cut, {shift, bins, descending}, keys.template size<std::int64_t>(),
                                       twins[0] != 0)
                .run(cast<std::uint32_t>(shift / bits) << 31, keys, rest...);
        };
        far ? sweep_with(std::int64_t{}) : sweep_with(std::uint32_t{});
    };

    const buffer<std::int64_t> starts = digit_starts<K>(work, data.keys, bits, descending),
                               carried = work.scratch<std::int64_t>(std::size_t{2} << bits);
    const buffer<const std::int64_t> twins = starts.slice(starts.size() - 1, 1);
    const buffer<std::uint32_t> status = work.scratch<std::uint32_t>(portion << bits);
    for (int shift = 0; shift < 8 * static_cast<int>(sizeof(K)); shift += bits, data.swap())
        for (std::size_t first = 0, turn = 0; first < n; first += span, turn ^= 1) {
            const std::size_t count = std::min(span, n - first);
            const buffer<const std::int64_t> from =
                first == 0 ? starts.slice(shift / bits * bins, bins) : carried.slice((turn ^ 1) << bits, bins);
            if (shift == 0 || span < n) work.fill(status, static_cast<std::uint32_t>(shift / bits) << 31);
            work.limit_registers(tuned.registers);
            work.launch("sort_digit", groups_of(cut.group(), divide_up(count, cut.tile())),
                        {cut.subgroups, cut.per_item, descending, far}, kernel, shift, twins,
                        buffer<const K>(data.keys.slice(first, count)),
                        buffer<const V>(data.has_values ? data.values.slice(first, count) : data.values),
                        data.other_keys, data.other_values, from, carried.slice(turn << bits, bins), status);
        }
}

}  // namespace quoth::detail
