// Radix sort for any device. For each byte of the keys, each group counts its block; the counts are scanned; and the
// group moves its block's keys in order. It first sorts them where they are close at hand, so that its writes run
// together: on a GPU a tile at a time in local memory, two bits at a time; on a CPU, where a group is one item, in the
// cache.
//
// Scratch: a copy of the input, and counts: under 1 MiB on a GPU, and 2% on a CPU.
#include "runtime/algorithm/scan.hpp"
#include "runtime/algorithm/sort/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

constexpr int byte_bits = 8, byte_values = 1 << byte_bits, byte_mask = byte_values - 1;

/// The elements that a group takes.
struct key_block {
    position first, end;

    static key_block of(const _1D& r, const position& n) {
        const position size = (n + r.num_groups() - 1) / r.num_groups();
        return {group_of(r) * size, min((group_of(r) + 1) * size, n)};
    }
};

/// Shares the bins out over a group's items. `slot` is this group's in the table of counts, which has all groups' for
/// one bin side by side. It ends with a barrier.
void for_each_bin(const _1D& r, int group, callback<void(const val<int>& bin, const val<int>& slot)> visit) {
    for (auto bin : loop(r.local_id(), byte_values, group)) visit(bin, bin * r.num_groups() + r.group_id());
    barrier();
}

void count_byte(const _1D& r, int group, sort_direction direction, const val<int>& shift, const reader& keys,
                const position& n, const array<std::int64_t>& counts) {
    r.require_local_size(group);
    const key_block block = key_block::of(r, n);
    const digit by{shift, byte_values, direction};
    const local_array<std::uint32_t> own(byte_values);
    for_each_bin(r, group, [&](const val<int>& bin, const val<int>&) { own[bin] = 0U; });
    for (auto i : loop(block.first + r.local_id(), block.end, group)) count_one(group, own[by(keys[i])]);
    barrier();
    for_each_bin(r, group, [&](const val<int>& bin, const val<int>& slot) { counts[slot] = own[bin]; });
}

/// Sorts `entries`, `run` for each item, stably by their low byte.
void sort_by_low_byte(const _1D& r, int run, const array<int>& entries) {
    // One word holds a count for each value of two bits. Multiplying it by this sums, for each, those below.
    constexpr int count_bits = 16, count_mask = (1 << count_bits) - 1;
    constexpr std::uint64_t sum_of_lower_counts = 0x0001000100010000U;
    const val<int> first = r.local_id() * run;
    for (auto shift : loop(0, byte_bits, 2)) {
        const auto field = [&](const val<int>& entry) { return (entry >> shift & 3) * count_bits; };
        const private_array<int> own(run);
        var<std::uint64_t> counts;
        for (auto k : unrolled(run)) {
            own[k] = entries[first + k];
            counts += std::uint64_t{1} << field(own[k]);
        }
        const val<std::uint64_t> upto = group_inclusive_scan(counts, std::plus<>{});
        var<std::uint64_t> next = upto - counts + group_broadcast(upto, r.local_size() - 1) * sum_of_lower_counts;
        for (auto k : unrolled(run)) {
            entries[next >> field(own[k]) & count_mask] = own[k];
            next += std::uint64_t{1} << field(own[k]);
        }
        barrier();
    }
}

void move_element(const sort_input& in, const position& from, const sort_output& out, const position& to) {
    out.keys[to] = in.keys[from];
    if (in.values && out.values) (*out.values)[to] = (*in.values)[from];
}

/// The next free place of each bin, for this group.
local_array<std::int64_t> first_places(const _1D& r, int group, const array<const std::int64_t>& starts) {
    local_array<std::int64_t> next(byte_values);
    for_each_bin(r, group, [&](const val<int>& bin, const val<int>& slot) { next[bin] = starts[slot]; });
    return next;
}

void scatter_by_tiles(const _1D& r, int group, int run, sort_direction direction, const val<int>& shift,
                      const sort_input& in, const sort_output& out, const array<const std::int64_t>& starts) {
    r.require_local_size(group);
    const key_block block = key_block::of(r, in.size);
    const digit by{shift, byte_values, direction};
    const int tile = group * run;
    const local_array<std::int64_t> next = first_places(r, group, starts);
    // An entry is an element's index in the tile, above its bin.
    const local_array<int> entries(tile), bin_start(byte_values);
    const auto bin_at = [&](const val<int>& i) { return entries[i] & byte_mask; };
    for (auto start : loop(block.first, block.end, tile)) {
        const val<int> valid = min(block.end - start, tile);
        const auto for_each_place = [&](callback<void(const val<int>& i, const val<int>& bin)> visit) {
            for (auto i : loop(r.local_id(), valid, group)) visit(i, bin_at(i));
            barrier();
        };
        for (auto i : loop(r.local_id(), tile, group)) {
            const auto own_bin = [&] { return by(in.keys[start + i]); };
            entries[i] = i << byte_bits | cond(i < valid, own_bin, byte_mask);
        }
        barrier();
        sort_by_low_byte(r, run, entries);
        for_each_place([&](const val<int>& i, const val<int>& bin) {
            if_(i == 0 || bin_at(i - 1) != bin, [&] { bin_start[bin] = i; });
        });
        for_each_place([&](const val<int>& i, const val<int>& bin) {
            move_element(in, start + (entries[i] >> byte_bits), out, next[bin] + (i - bin_start[bin]));
        });
        for_each_place([&](const val<int>& i, const val<int>& bin) {
            if_(i == valid - 1 || bin_at(i + 1) != bin, [&] { next[bin] += i + 1 - bin_start[bin]; });
        });
    }
}

/// For one item, whose block has at most `room` elements.
void scatter_in_cache(const _1D& r, int room, sort_direction direction, const val<int>& shift, const sort_input& in,
                      const sort_output& out, const array<const std::int64_t>& starts) {
    r.require_local_size(1);
    const key_block block = key_block::of(r, in.size);
    const digit by{shift, byte_values, direction};
    const auto slot_of = [&](const val<int>& bin) { return bin * r.num_groups<std::int64_t>() + r.group_id(); };
    const auto start_at = [&](const position& slot) {
        return cond(slot < starts.size<std::int64_t>(), starts[slot], in.size);
    };
    const any_private_array sorted(in.element_type(), room);
    const private_array<int> next(byte_values);
    var<int> start;
    for (auto bin : loop(byte_values)) {
        next[bin] = start;
        start += start_at(slot_of(bin) + 1) - start_at(slot_of(bin));
    }
    for (auto i : loop(block.first, block.end).unroll(4)) {
        const any_val element = in[i];
        sorted[next[by(in.key_of(element))]++] = element;
    }
    start = 0;
    for (auto bin : loop(byte_values)) {
        const position offset = start_at(slot_of(bin)) - start;
        for (auto i : loop(start, val<int>(next[bin]))) out.store(offset + i, sorted[i]);
        start = next[bin];
    }
}

/// For one item, and elements that each fill a cache line.
void scatter_directly(const _1D& r, sort_direction direction, const val<int>& shift, const sort_input& in,
                      const sort_output& out, const array<const std::int64_t>& starts) {
    r.require_local_size(1);
    const key_block block = key_block::of(r, in.size);
    const digit by{shift, byte_values, direction};
    const local_array<std::int64_t> next = first_places(r, 1, starts);
    for (auto i : loop(block.first, block.end)) move_element(in, i, out, next[by(in.keys[i])]++);
}

/// Enough to fill a GPU, while their counts stay under 1 MiB.
std::size_t blocks_for_groups(const job& work, std::size_t n) {
    constexpr std::size_t most_blocks = 384, least_keys = 8192;
    const std::size_t to_fill = work.device().cores * static_cast<std::size_t>(work.strategy().gpu.groups_per_core);
    return std::min({divide_up(n, least_keys), to_fill, most_blocks});
}

}  // namespace

void radix_sort_blocks(job& work, sort_buffers& data, sort_direction direction) {
    constexpr std::size_t cache_line = 64, local_bytes_per_item = 64;
    const strategy& chosen = work.strategy();
    const ir::type_ref element = data.input().element_type();
    const int group = chosen.cooperates ? group_within(work.device(), chosen.gpu.radix_group, local_bytes_per_item) : 1;
    const int room = fitting(element, chosen.cpu.sort_bytes, INT32_MAX);
    const std::size_t blocks =
        chosen.cooperates ? blocks_for_groups(work, data.input().size()) : divide_up(data.input().size(), room);
    const launch_site<1> counting{"count_digit", groups_of(group, blocks)}, moving{"sort_digit", counting.range};

    const buffer<std::int64_t> counts = work.scratch<std::int64_t>(blocks * byte_values);
    const typed_buffer table = erase_input(counts);
    const std::int64_t zero = 0;
    for (int shift = 0; shift < byte_bits * static_cast<int>(data.input().keys.type()->size); shift += byte_bits) {
        work.launch(counting, count_byte, group, direction, shift, data.input().keys, wide(data.input().size()),
                    counts);
        scan_elements(work, view_of(table), table, erase_value(zero), operation::plus());
        if (chosen.cooperates)
            work.launch(moving, scatter_by_tiles, group, chosen.gpu.radix_run, direction, shift, data.input().given(),
                        data.output().given(), counts);
        else if (element->size <= cache_line)
            work.launch(moving, scatter_in_cache, room, direction, shift, data.input().given(), data.output().given(),
                        counts);
        else
            work.launch(moving, scatter_directly, direction, shift, data.input().given(), data.output().given(),
                        counts);
        data.end_pass();
    }
}

}  // namespace quoth::detail::algorithms
