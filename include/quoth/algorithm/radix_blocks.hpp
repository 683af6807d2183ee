// Radix sort for any device. For each byte of the keys, each group counts its block; the counts are scanned; and the
// group moves its block's keys in order. On a CPU a group is one item. On a GPU it sorts a tile at a time in local
// memory, two bits at a time, so that its writes run together.
//
// Scratch: a copy of the input, and under 1 MiB of counts.
#pragma once

#include <quoth/algorithm/histogram.hpp>
#include <quoth/algorithm/radix.hpp>
#include <quoth/algorithm/scan.hpp>

namespace quoth::detail {

inline constexpr int byte_values = 256;

/// Sorts `entries`, `run` for each item, stably by their low byte.
inline void sort_by_low_byte(const _1D& r, int run, const array<int>& entries) {
    const val<int> first = r.local_id() * run;
    for (auto shift : loop(0, 8, 2)) {
        // One word holds a 16-bit count for each value of the two bits.
        const auto field = [&](const val<int>& entry) { return (entry >> shift & 3) * 16; };
        const private_array<int> own(run);
        var<std::uint64_t> counts;
        for (auto k : unrolled(run)) {
            own[k] = entries[first + k];
            counts += std::uint64_t{1} << field(own[k]);
        }
        const val<std::uint64_t> upto = group_inclusive_scan(counts, std::plus<>{});
        var<std::uint64_t> next = upto - counts + group_broadcast(upto, r.local_size() - 1) * 0x0001000100010000U;
        for (auto k : unrolled(run)) {
            entries[next >> field(own[k]) & 0xffff] = own[k];
            next += std::uint64_t{1} << field(own[k]);
        }
        barrier();
    }
}

/// Calls `move(from, to)` for the elements `first` to `end - 1`. `next` has the next free place of each bin.
template <class Digit, class Move>
void scatter_by_tiles(const _1D& r, int group, int run, const position& first, const position& end,
                      const array<std::int64_t>& next, const Digit& digit_at, const Move& move) {
    const int tile = group * run;
    const local_array<int> entries(tile), bin_start(byte_values);
    for (auto start : loop(first, end, tile)) {
        const val<int> valid = min(end - start, tile);
        const auto for_each_place = [&](const auto& visit) {
            for (auto i : loop(r.local_id(), valid, group)) visit(i, entries[i] & 255);
            barrier();
        };
        for (auto i : loop(r.local_id(), tile, group))
            entries[i] = i << 8 | cond(
                                      i < valid, [&] { return digit_at(start + i); }, 255);
        barrier();
        sort_by_low_byte(r, run, entries);
        for_each_place([&](const val<int>& i, const val<int>& bin) {
            if_(i == 0 || (entries[i - 1] & 255) != bin, [&] { bin_start[bin] = i; });
        });
        for_each_place([&](const val<int>& i, const val<int>& bin) {
            move(start + (entries[i] >> 8), next[bin] + (i - bin_start[bin]));
        });
        for_each_place([&](const val<int>& i, const val<int>& bin) {
            if_(i == valid - 1 || (entries[i + 1] & 255) != bin, [&] { next[bin] += i + 1 - bin_start[bin]; });
        });
    }
}

template <class K, class V>
void radix_sort_blocks(job& work, sort_arrays<K, V>& data, bool descending) {
    const bool cpu = work.kind() == device_kind::cpu;
    const gpu_tuning& tuned = gpu_tuning_of(work);
    const int group = cpu ? 1 : group_within(work.device(), tuned.radix.subgroups, 64), run = tuned.radix.bytes / 4;
    const std::size_t n = data.keys.size(),
                      per_core = static_cast<std::size_t>(cpu ? any_cpu_tuning.blocks_per_core : tuned.groups_per_core);
    const std::size_t blocks =
        std::min({divide_up(n, any_cpu_tuning.block), work.device().cores * per_core, std::size_t{384}});
    const auto bounds = [&](const _1D& r, const array<const K>& keys) {
        const position size = keys.template size<std::int64_t>(), block = (size + r.num_groups() - 1) / r.num_groups();
        return std::pair(group_of(r) * block, min((group_of(r) + 1) * block, size));
    };
    const auto for_each_bin = [&](const _1D& r, const auto& visit) {
        for (auto bin : loop(r.local_id(), byte_values, group)) visit(bin, bin * r.num_groups() + r.group_id());
        barrier();
    };
    const auto count = [&](const _1D& r, const val<int>& shift, const array<const K>& keys,
                           const array<std::int64_t>& counts) {
        r.require_local_size(group);
        const auto [first, end] = bounds(r, keys);
        const local_array<std::uint32_t> own(byte_values);
        for_each_bin(r, [&](const val<int>& bin, const val<int>&) { own[bin] = 0U; });
        for (auto i : loop(first + r.local_id(), end, group))
            count_one(group, own[digit_of<K>{shift, byte_values, descending}(keys[i])]);
        barrier();
        for_each_bin(r, [&](const val<int>& bin, const val<int>& slot) { counts[slot] = own[bin]; });
    };
    const auto scatter = [&](const _1D& r, const val<int>& shift, const array<const K>& keys,
                             const array<const V>& values, const array<K>& keys_out, const array<V>& values_out,
                             const array<const std::int64_t>& starts) {
        r.require_local_size(group);
        const auto [first, end] = bounds(r, keys);
        const local_array<std::int64_t> next(byte_values);
        for_each_bin(r, [&](const val<int>& bin, const val<int>& slot) { next[bin] = starts[slot]; });
        const auto digit_at = [&](const position& i) { return digit_of<K>{shift, byte_values, descending}(keys[i]); };
        const auto move = [&](const position& from, const position& to) {
            keys_out[to] = keys[from];
            if (data.has_values) values_out[to] = values[from];
        };
        if (!cpu) return scatter_by_tiles(r, group, run, first, end, next, digit_at, move);
        for (auto i : loop(first, end)) move(i, next[digit_at(i)]++);
    };

    const buffer<std::int64_t> counts = work.scratch<std::int64_t>(blocks * byte_values);
    for (int shift = 0; shift < 8 * static_cast<int>(sizeof(K)); shift += 8, data.swap()) {
        const buffer<const K> keys = data.keys;
        work.launch("count_digit", groups_of(group, blocks), {group, descending}, count, shift, keys, counts);
        scan_elements(work, as_view(counts), counts, std::int64_t{0}, std::plus<>{});
        work.launch("sort_digit", groups_of(group, blocks), {group, descending}, scatter, shift, keys,
                    buffer<const V>(data.values), data.other_keys, data.other_values,
                    buffer<const std::int64_t>(counts));
    }
}

}  // namespace quoth::detail
