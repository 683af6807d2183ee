// A tile's entries, each an index above a bin, are sorted in local memory four bits at a time, by counters that each
// item has to itself (Merrill and Grimshaw, 2011). The keys, and then the values, follow their entries through the same
// memory, so that neighbouring items write neighbouring places.
#include "runtime/algorithm/sort/radix_tiles.hpp"

#include "runtime/algorithm/sort/onesweep_tile.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/tile.hpp"

namespace quoth::detail::algorithms {
namespace {

using word = std::uint32_t;

constexpr int nibble_bits = 4;
/// A word has the counts of two of the 16 values. One more row makes an item's run of words odd, to miss others' banks.
constexpr int counter_rows = 8, counter_run = counter_rows + 1, count_bits = 16, count_mask = (1 << count_bits) - 1;
/// While it is counted, an entry keeps its rank among its item's above its index.
constexpr int entry_bits = 24, entry_mask = (1 << entry_bits) - 1;

val<int> bin_of(const val<int>& entry) { return entry & (byte_values - 1); }

/// Sorts a tile of `entries` stably by their bins. It ends with a barrier.
void sort_entries(const _1D& r, const tiling& cut, const array<int>& entries) {
    const val<int> item = r.local_id();
    const local_array<word> counters(counter_run * cut.group());
    for (auto shift : loop(0, byte_bits, nibble_bits).unroll(1)) {
        const auto counter_of = [&](const val<int>& entry) {
            return counters[(entry >> shift & (counter_rows - 1)) * cut.group() + item];
        };
        const auto half_of = [&](const val<int>& entry) {
            return (entry >> shift & counter_rows) * (count_bits / counter_rows);
        };
        const private_array<int> own(cut.per_item);
        for (auto k : unrolled(cut.per_item)) own[k] = entries[item * cut.per_item + k];
        for (auto row : unrolled(counter_run)) counters[row * cut.group() + item] = 0U;
        for (auto k : unrolled(cut.per_item)) {
            const val<int> entry = own[k];
            const val<word> counts = counter_of(entry);
            counter_of(entry) = counts + (1U << half_of(entry));
            own[k] = entry | cast<int>(counts >> half_of(entry) << entry_bits);
        }
        barrier();
        var<word> sum;
        for (auto k : unrolled(counter_run)) sum += counters[item * counter_run + k];
        const preceding scanned = across_items(r, cut, sum, operation::plus());
        // The values in the words' high halves come after all those in the low ones.
        var<word> place = cond(item > 0, cast<word>(scanned.before), 0U) + (cast<word>(scanned.total) << count_bits);
        for (auto k : unrolled(counter_run)) {
            const val<word> counts = counters[item * counter_run + k];
            counters[item * counter_run + k] = place;
            place += counts;
        }
        barrier();
        for (auto k : unrolled(cut.per_item)) {
            const val<int> entry = own[k];
            entries[cast<int>(counter_of(entry) >> half_of(entry) & count_mask) + (entry >> entry_bits)] =
                entry & entry_mask;
        }
        barrier();
    }
}

std::size_t stage_bytes(ir::type_ref key, ir::type_ref value) {
    return std::max(staged_bytes(key, value), sizeof(int));
}

/// One group's way through its block.
class block_scatter {
public:
    block_scatter(const _1D& r, const tiling& cut, ir::type_ref place, const sort_input& in,
                  const array<const std::int64_t>& starts)
        : r_(r),
          cut_(cut),
          next_(place, byte_values),
          offsets_(place, byte_values),
          ends_(byte_values),
          stage_(ir::ulong_type(), divide_up(stage_bytes(in.keys.type(), in.values ? in.values->type() : nullptr) *
                                                 static_cast<std::size_t>(cut.tile()),
                                             sizeof(std::uint64_t))),
          sorted_(cut.per_item) {
        for_each_bin(r, cut.group(), [&](const val<int>& bin, const val<int>& slot) {
            next_[bin] = cast(starts[slot], place);
            ends_[bin] = 0;
        });
    }

    /// Gives each item its entries of the sorted tile, and each bin its offset. Those past the end sort last.
    void rank(const digit& by, const reader& keys, const position& start, const val<int>& valid) const {
        const array<int> entries = stage_.as<int>();
        if_(valid < cut_.tile(), [&] {
            for (auto i : loop(valid + r_.local_id(), cut_.tile(), cut_.group())) entries[i] = byte_values - 1;
        });
        stage(keys, start, valid,
              [&](const val<int>& i, const any_val& key) { entries[i] = i << byte_bits | by(key); });
        sort_entries(r_, cut_, entries);
        for (auto k : unrolled(cut_.per_item)) {
            const val<int> i = r_.local_id() + k * cut_.group();
            sorted_[k] = entries[i];
            const val<int> bin = bin_of(sorted_[k]), previous = bin_of(entries[max(i - 1, 0)]);
            if_((bin != previous) | (i == 0), [&] {
                offsets_[bin] = cast(next_[bin] - i, offsets_.type());
                if_(i > 0, [&] { ends_[previous] = i; });
            });
        }
        if_(r_.local_id() == cut_.group() - 1, [&] { ends_[bin_of(sorted_[cut_.per_item - 1])] = cut_.tile(); });
        barrier();
        for (auto bin : loop(r_.local_id(), byte_values, cut_.group()))
            if_(ends_[bin] > 0, [&] {
                next_[bin] = cast(offsets_[bin] + ends_[bin], next_.type());
                ends_[bin] = 0;
            });
    }

    /// Moves the tile's part of `in` as it was ranked. It ends with a barrier.
    void move(const reader& in, const position& start, const val<int>& valid, const any_array& out) const {
        const bool is_staged = is_staged_value(in.type());
        if (is_staged)
            stage(in, start, valid, [&](const val<int>& i, const any_val& x) { stage_.as(in.type())[i] = x; });
        for (auto k : unrolled(cut_.per_item)) {
            const val<int> i = r_.local_id() + k * cut_.group(), from = sorted_[k] >> byte_bits;
            const any_val x = is_staged ? any_val(stage_.as(in.type())[from]) : in[start + from];
            const any_val to = cast(offsets_[bin_of(sorted_[k])] + i, offsets_.type());
            if_(i < valid, [&] { out[to] = x; });
        }
        barrier();
    }

private:
    /// Gives `put` each element of the tile, with all of an item's loads in flight. It ends with a barrier.
    void stage(const reader& in, const position& start, const val<int>& valid,
               callback<void(const val<int>&, const any_val&)> put) const {
        if_(valid == cut_.tile(), [&] {
            const any_private_array x(in.type(), cut_.per_item);
            fetch(x, cut_.per_item, in, start + r_.local_id(), cut_.group());
            for (auto k : unrolled(cut_.per_item)) put(r_.local_id() + k * cut_.group(), x[k]);
        }).else_([&] {
            for (auto i : loop(r_.local_id(), valid, cut_.group())) put(i, in[start + i]);
        });
        barrier();
    }

    _1D r_;
    tiling cut_;
    any_local_array next_;     ///< For each bin, its next free place in the output.
    any_local_array offsets_;  ///< What turns a place in the sorted tile into one in the output.
    local_array<int> ends_;    ///< Where a bin's entries end in the sorted tile; 0 if it has none.
    any_local_array stage_;
    private_array<int> sorted_;
};

}  // namespace

void for_each_bin(const _1D& r, int group, callback<void(const val<int>& bin, const val<int>& slot)> visit) {
    for (auto bin : loop(r.local_id(), byte_values, group)) visit(bin, bin * r.num_groups() + r.group_id());
    barrier();
}

tiling radix_tiling(const job& work, const keyed_views& data) {
    constexpr std::size_t tables = byte_values * (2 * sizeof(std::int64_t) + sizeof(int)),
                          for_counts = (counter_run + 2) * sizeof(word);
    constexpr std::size_t longest_run = 31;
    const tile_tuning& tuned = work.strategy().gpu.radix;
    const std::size_t each = stage_bytes(data.keys.type(), data.values ? data.values->type() : nullptr);
    const int lanes = work.device().subgroup_size,
              group = std::max(group_within(work.device(), tuned.items, 2 * (for_counts + each)), lanes);
    const std::size_t room = (local_room(work.device()) - tables) / static_cast<std::size_t>(group) - for_counts;
    const std::size_t run =
        std::clamp<std::size_t>(std::min(room, static_cast<std::size_t>(tuned.bytes)) / each, 1, longest_run);
    return {lanes, group / lanes, (static_cast<int>(run) - 1) | 1};
}

void scatter_by_tiles(const _1D& r, tiling cut, ir::type_ref place, sort_direction direction, const val<int>& shift,
                      const position& block_size, const sort_input& in, const sort_output& out,
                      const array<const std::int64_t>& starts) {
    r.require_local_size(cut.group());
    const key_block block(r, block_size, in.size);
    const block_scatter tiles(r, cut, place, in, starts);
    for (auto start : loop(block.first, block.end, cut.tile())) {
        const val<int> valid = min(block.end - start, cut.tile());
        tiles.rank({shift, byte_values, direction}, in.keys, start, valid);
        tiles.move(in.keys, start, valid, out.keys);
        if (in.values && out.values) tiles.move(*in.values, start, valid, *out.values);
    }
}

}  // namespace quoth::detail::algorithms
