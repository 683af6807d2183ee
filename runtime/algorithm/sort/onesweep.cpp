// Radix sort where groups may wait for each other (Adinets and Merrill, 2022). One pass counts all digits; then each
// digit takes one pass, in which a tile ranks its keys and looks back, bin by bin, for their places. Unlike theirs,
// keys that have no values are mostly ranked by one atomic addition each, and the order is checked afterwards.
//
// Scratch: a copy of the input, and a word for each bin of each tile: 3% more for 32-bit keys, 12% for bytes.
#include "runtime/algorithm/sort/methods.hpp"
#include "runtime/algorithm/sort/onesweep_tile.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/sweep.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// How a key is cut into digits.
struct digit_layout {
    int bits, count;

    [[nodiscard]] int bins() const { return 1 << bits; }
    [[nodiscard]] int all_bins() const { return count * bins(); }
};

/// An item looks back for each bin, so there are no more bins than items.
digit_layout digits_for(ir::type_ref key, int group) {
    const int group_bits = std::countr_zero(std::bit_floor(static_cast<unsigned>(group)));
    const int bits = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(group_bits, 8))));
    return {bits, 8 * static_cast<int>(key->size) / bits};
}

/// Adds to `totals` the keys in each bin of each digit and, after those, something if any key is ambiguous. Each bin
/// has several `copies` in local memory, so that neighbouring lanes count in different banks.
void count_digits(const _1D& r, sweep pass, digit_layout digits, int copies, sort_direction direction,
                  const reader& keys, const position& n, const array<std::int64_t>& totals) {
    const bool may_be_ambiguous = keys.type()->is_real();
    const local_array<std::uint32_t> own(digits.all_bins() * copies);
    for (auto i : loop(r.local_id(), own.size(), pass.group)) own[i] = 0U;
    barrier();
    var<bool> saw_ambiguous;
    pass.elements(r, keys, n, [&](const any_val& key) {
        if (may_be_ambiguous) saw_ambiguous |= is_ambiguous(key);
        for (auto d : unrolled(digits.count)) {
            const digit by{d * digits.bits, digits.bins(), direction};
            atomic_add(own[(d * digits.bins() + by(key)) * copies + (r.local_id() & (copies - 1))], 1U);
        }
    });
    if (may_be_ambiguous)
        if_(subgroup_any(saw_ambiguous) && r.lane_id() == 0, [&] { atomic_add(totals[digits.all_bins()], 1); });
    barrier();
    for (auto bin : loop(r.local_id(), digits.all_bins(), pass.group)) {
        const auto copy = [&](int c) { return any_val(own[bin * copies + c]); };
        atomic_add(totals[bin], cast<std::uint32_t>(fold_tree(copies, copy, operation::plus())));
    }
}

void scan_digit_counts(const _1D& r, int bins, const array<std::int64_t>& totals) {
    r.require_local_size(bins);
    totals[r] = group_exclusive_scan(totals[r], 0, std::plus<>{});
}

/// The first place of each bin of each digit, and then a count that is 0 if no key is ambiguous.
buffer<std::int64_t> digit_starts(job& work, const any_view& keys, digit_layout digits, sort_direction direction) {
    const int copies = keys.type()->size > 4 ? 4 : 8;
    const sweep_plan plan = plan_sweep(work, keys, digits.all_bins() * copies);
    buffer<std::int64_t> counts = work.scratch<std::int64_t>(static_cast<std::size_t>(digits.all_bins()) + 1);
    work.fill(counts.erased(), nullptr);
    work.launch({"count_digits", plan.range()}, count_digits, plan.pass, digits, copies, direction, keys,
                wide(keys.size()), counts);
    work.launch({"digit_starts", groups_of(digits.bins(), static_cast<std::size_t>(digits.count))}, scan_digit_counts,
                digits.bins(), counts);
    return counts;
}

/// As many keys for each item as are tuned, or as fit local memory beside the tables of bins.
tiling onesweep_tiling(const device& on, const tile_tuning& tuned, const sort_buffers& data, int bins) {
    const std::optional<any_view>& values = data.input().values;
    const int words_for_offset = 2, subgroups = onesweep_group(on, tuned) / on.subgroup_size,
              words_for_counters = values ? 0 : subgroups;
    const std::size_t tables = sizeof(int) * static_cast<std::size_t>((words_for_offset + words_for_counters) * bins);
    const std::size_t elements =
        (local_room(on) - tables) / staged_bytes(data.input().keys.type(), values ? values->type() : nullptr);
    const int fits = static_cast<int>(elements) / (subgroups * on.subgroup_size);
    return {on.subgroup_size, subgroups, std::min(tuned.bytes / 4, fits)};
}

tile_tuning tuning_for(const job& work, const sort_buffers& data) {
    const std::optional<any_view>& values = data.input().values;
    if (!values) return work.strategy().gpu.onesweep;
    // A full tile of pairs of words takes so long that a last wave of few would cost much, unless there are many waves.
    constexpr std::size_t few_on_core = 8;
    const tile_tuning& full = work.strategy().gpu.onesweep_pairs;
    const std::size_t tiles = data.input().size() / static_cast<std::size_t>(full.items * full.bytes / 4);
    if (tiles > few_on_core * work.device().cores || full.bytes < 128 ||
        staged_bytes(data.input().keys.type(), values->type()) > sizeof(int))
        return full;
    return {full.items, full.bytes / 2 + 2, full.registers * 5 / 8};
}

}  // namespace

// Each subgroup has a counter for each bin.
int onesweep_group(const device& on, const tile_tuning& tuned) { return std::min(tuned.items, 8 * on.subgroup_size); }

void onesweep(job& work, sort_buffers& data, sort_direction direction) {
    const tile_tuning tuned = tuning_for(work, data);
    const digit_layout digits = digits_for(data.input().keys.type(), onesweep_group(work.device(), tuned));
    const tiling cut = onesweep_tiling(work.device(), tuned, data, digits.bins());
    const std::size_t n = data.input().size(), bins = static_cast<std::size_t>(digits.bins());
    const auto tile = static_cast<std::size_t>(cut.tile());
    const std::size_t portion_tiles = std::min(bin_chain::most_keys / tile, divide_up(n, tile));
    const std::size_t portion = portion_tiles * tile;
    const ir::type_ref place = n > UINT32_MAX ? ir::long_type() : ir::uint_type();

    const buffer<std::int64_t> all_starts = digit_starts(work, data.input().keys, digits, direction);
    const buffer<const std::int64_t> ambiguous = all_starts.slice(all_starts.size() - 1, 1);
    // Each portion leaves the starts of the next in one half of this, and the next leaves its own in the other.
    const buffer<std::int64_t> handed_on = work.scratch<std::int64_t>(2 * bins);
    const buffer<std::uint32_t> status = work.scratch<std::uint32_t>(portion_tiles * bins);
    for (int pass = 0; pass < digits.count; ++pass) {
        const std::uint32_t empty = bin_chain::empty_word(pass);
        buffer<const std::int64_t> starts = all_starts.slice(static_cast<std::size_t>(pass) * bins, bins);
        for (std::size_t first = 0; first < n; first += portion) {
            const std::size_t count = std::min(portion, n - first);
            const buffer<std::int64_t> next_starts = handed_on.slice(first / portion % 2 * bins, bins);
            if (pass == 0 || portion < n) work.fill(status.erased(), &empty);
            work.launch({"sort_digit", groups_of(cut.group(), divide_up(count, tile)), tuned.registers},
                        sort_tile_by_digit, {cut, digits.bins(), direction}, place, pass * digits.bits, ambiguous,
                        data.input().part(first, count).given(), data.output().given(),
                        {digits.bins(), starts, next_starts, status, empty});
            starts = next_starts;
        }
        data.end_pass();
    }
}

}  // namespace quoth::detail::algorithms
