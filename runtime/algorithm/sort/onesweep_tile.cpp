#include "runtime/algorithm/sort/onesweep_tile.hpp"

#include "runtime/algorithm/sort/bin_counters.hpp"
#include "runtime/algorithm/sort/order_check.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Registers are short, so one holds both the rank of a key that an item read and the bin of one that it writes.
constexpr int rank_bits = 16, rank_mask = (1 << rank_bits) - 1;

/// One tile's pass. Keys are read by subgroups, each from its own share; put in order on a stage in local memory; and
/// written from there by the whole group, so that neighbouring items write neighbouring places.
class onesweep_tile {
public:
    onesweep_tile(const _1D& r, const tiling& cut, const digit& by, const val<bool>& any_ambiguous, ir::type_ref place,
                  const sort_input& in, const sort_output& out)
        : r_(r),
          cut_(cut),
          digit_(by),
          any_ambiguous_(any_ambiguous),
          in_(in),
          out_(out),
          start_(group_of(r) * cut.tile()),
          valid_(min(in.size - start_, cut.tile())),
          keys_(in.keys.type(), cut.per_item),
          ranks_(cut.per_item),
          offsets_(place, by.bins),
          stage_(ir::ulong_type(), stage_words()),
          counters_(r, cut, by.bins, in.values ? stage_.as<int>() : local_array<int>(cut.subgroups * by.bins)) {}

    void sort_keys(const bin_chain& chain) const {
        var<bool> guesses;
        in_held_form([&](const digit& by) {
            load_and_count(by);
            guesses = may_guess(by);
        });
        order_check check(r_);
        const bin_layout bin = lay_out_bins(chain);
        in_held_form([&](const digit& by) {
            if_(guesses, [&] { stage_keys(by, &bin_counters::rank_by_guess); }).else_([&] {
                stage_keys(by, &bin_counters::rank_by_votes);
            });
        });
        find_offsets(chain, bin);
        write_keys([&](const digit& by, const any_val& key, const val<int>&, const val<int>& i) {
            check.compare(by, staged_keys()[max(i - 1, 0)], key);
        });
        check.repair(digit_, in_.keys, start_, valid_, out_.keys, [&] { return place_of(r_.local_id(), bin.start); });
    }

    void sort_pairs(const bin_chain& chain, const reader& values, const any_array& values_out) const {
        in_held_form([&](const digit& by) { load_and_count(by); });
        const bin_layout bin = lay_out_bins(chain);
        in_held_form([&](const digit& by) {
            for (auto k : unrolled(cut_.per_item)) ranks_[k] = counters_.rank_by_votes(by(keys_[k]));
        });
        barrier();
        for (auto k : unrolled(cut_.per_item)) staged_keys()[ranks_[k]] = keys_[k];
        find_offsets(chain, bin);
        const bool stages_values = is_staged_value(values.type());
        write_keys([&](const digit& by, const any_val& key, const val<int>& k, const val<int>&) {
            if (stages_values) ranks_[k] |= by(key) << rank_bits;
        });
        if (stages_values)
            move_values_by_stage(values, values_out);
        else
            move_values_directly(values, values_out);
    }

private:
    /// Of the bin that has this item's number, within the tile.
    struct bin_layout {
        val<int> start, count;
    };
    /// Takes which of an item's elements it is, and its index in the tile.
    using slot_visitor = callback<void(const val<int>& k, const val<int>& i)>;
    using key_visitor = callback<void(const digit& by, const any_val& key, const val<int>& k, const val<int>& i)>;

    /// Keys with values keep their ranks in registers, and so can be staged over the counters, which leaves room for a
    /// larger tile.
    [[nodiscard]] std::size_t stage_words() const {
        const std::size_t each = staged_bytes(in_.keys.type(), in_.values ? in_.values->type() : nullptr);
        const std::size_t for_elements = each * static_cast<std::size_t>(cut_.tile());
        const std::size_t for_counters = sizeof(int) * static_cast<std::size_t>(cut_.subgroups * digit_.bins);
        return divide_up(std::max(for_elements, for_counters), sizeof(std::uint64_t));
    }

    [[nodiscard]] any_array staged_keys() const { return stage_.as(keys_.type()); }

    [[nodiscard]] any_val place_of(const val<int>& bin, const val<int>& in_tile) const {
        return cast(offsets_[bin] + in_tile, offsets_.type());
    }

    /// Records `step` for each form in which the keys may be held. It may hold no barrier.
    void in_held_form(callback<void(const digit&)> step) const {
        if (!keys_.type()->is_real()) return step(digit_);
        if_(any_ambiguous_, [&] { step(digit_); }).else_([&] { step(digit_.of_form(key_form::ordered_bits)); });
    }

    void for_each_valid(const val<int>& first, int step, slot_visitor visit) const {
        if_(valid_ == cut_.tile(), [&] {
            for (auto k : unrolled(cut_.per_item)) visit(k, first + k * step);
        }).else_([&] {
            for (auto k : unrolled(cut_.per_item)) if_(first + k * step < valid_, [&] { visit(k, first + k * step); });
        });
    }
    void for_each_read(slot_visitor visit) const {
        for_each_valid(r_.subgroup_id() * cut_.share() + r_.lane_id(), cut_.lanes, visit);
    }
    void for_each_written(slot_visitor visit) const { for_each_valid(r_.local_id(), cut_.group(), visit); }

    void load_and_count(const digit& by) const {
        for (auto k : unrolled(cut_.per_item)) keys_[k] = by.last_key(keys_.type());
        for_each_read([&](const val<int>& k, const val<int>& i) { keys_[k] = by.hold(in_.keys[start_ + i]); });
        counters_.clear();
        for (auto k : unrolled(cut_.per_item)) counters_.count(by(keys_[k]));
    }

    /// Whether this subgroup's keys are spread over the bins, and any that are equal have the same bits.
    [[nodiscard]] val<bool> may_guess(const digit& by) const {
        var<bool> unfit = counters_.sees_crowded_bin();
        unfit |= valid_ < cut_.tile();
        if (keys_.type()->is_real() && by.form == key_form::as_given)
            for (auto k : unrolled(cut_.per_item)) unfit |= is_ambiguous(keys_[k]);
        return !subgroup_any(unfit);
    }

    [[nodiscard]] bin_layout lay_out_bins(const bin_chain& chain) const {
        barrier();
        var<int> count;
        if_(r_.local_id() < digit_.bins, [&] {
            count = counters_.total();
            // Publishing before the ranking means that later tiles rarely wait.
            chain.publish(r_, count);
        });
        return {counters_.lay_out(count), count};
    }

    void stage_keys(const digit& by, val<int> (bin_counters::*rank)(const val<int>&) const) const {
        for (auto k : unrolled(cut_.per_item)) {
            const any_val key = keys_[k];
            staged_keys()[(counters_.*rank)(by(key))] = key;
        }
    }

    void find_offsets(const bin_chain& chain, const bin_layout& bin) const {
        if_(r_.local_id() < digit_.bins,
            [&] { offsets_[r_.local_id()] = chain.await_place(r_, bin.count) - bin.start; });
        barrier();
    }

    void write_keys(key_visitor after_each) const {
        in_held_form([&](const digit& by) {
            for_each_written([&](const val<int>& k, const val<int>& i) {
                const any_val key = staged_keys()[i];
                out_.keys[place_of(by(key), i)] = by.release(key);
                after_each(by, key, k, i);
            });
        });
    }

    void move_values_by_stage(const reader& values, const any_array& out) const {
        const any_private_array held(values.type(), cut_.per_item);
        const any_array staged = stage_.as(values.type());
        for_each_read([&](const val<int>& k, const val<int>& i) { held[k] = values[start_ + i]; });
        barrier();
        for (auto k : unrolled(cut_.per_item)) staged[ranks_[k] & rank_mask] = held[k];
        barrier();
        for_each_written(
            [&](const val<int>& k, const val<int>& i) { out[place_of(ranks_[k] >> rank_bits, i)] = staged[i]; });
    }

    void move_values_directly(const reader& values, const any_array& out) const {
        in_held_form([&](const digit& by) {
            for_each_read([&](const val<int>& k, const val<int>& i) {
                out[place_of(by(keys_[k]), ranks_[k])] = values[start_ + i];
            });
        });
    }

    _1D r_;
    tiling cut_;
    digit digit_;
    val<bool> any_ambiguous_;
    const sort_input& in_;
    const sort_output& out_;
    position start_;
    val<int> valid_;  ///< How many elements the tile has. The last is padded with keys that sort after them.
    any_private_array keys_;
    private_array<int> ranks_;
    any_local_array offsets_;  ///< For each bin, what turns a place on the stage into one in the output.
    any_local_array stage_;
    bin_counters counters_;
};

}  // namespace

std::size_t staged_bytes(ir::type_ref key, ir::type_ref value) {
    return value != nullptr && is_staged_value(value) ? std::max(key->size, value->size) : key->size;
}

void sort_tile_by_digit(const _1D& r, onesweep_pass pass, ir::type_ref place, const val<int>& shift,
                        const array<const std::int64_t>& ambiguous, const sort_input& in, const sort_output& out,
                        const bin_chain& chain) {
    r.require_local_size(pass.cut.group());
    const onesweep_tile tile(r, pass.cut, {shift, pass.bins, pass.direction}, ambiguous[0] != 0, place, in, out);
    if (in.values && out.values)
        tile.sort_pairs(chain, *in.values, *out.values);
    else
        tile.sort_keys(chain);
}

}  // namespace quoth::detail::algorithms
