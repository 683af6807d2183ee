// Radix sort for any device. For each byte of the keys, each group counts its block; the counts are scanned; and the
// group moves its block's keys in order. It first sorts them where they are close at hand, so that its writes run
// together: on a GPU a tile at a time in local memory, two bits at a time; on a CPU, where a group is one item, in the
// cache.
//
// Scratch: a copy of the input, and counts: under 1 MiB on a GPU, and 2% on a CPU.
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

/// The same for one item, whose block has at most `room` elements. `place(bin)` is the first place of a bin's elements,
/// and `count(bin)` their number.
template <class E, class In, class Digit, class Out, class Place, class Count>
void scatter_in_cache(int room, const position& first, const position& end, const In& in, const Digit& digit,
                      const Out& out, const Place& place, const Count& count) {
    const private_array<E> sorted(room);
    const private_array<int> next(byte_values);
    var<int> start;
    for (auto bin : loop(byte_values)) next[bin] = start, start += count(bin);
    for (auto i : loop(first, end).unroll(4)) {
        const val<E> element = in[i];
        sorted[next[digit(In::key_of(element))]++] = element;
    }
    start = 0;
    for (auto bin : loop(byte_values)) {
        const position shift = place(bin) - start;
        for (auto i : loop(start, val<int>(next[bin]))) out.store(shift + i, sorted[i]);
        start = next[bin];
    }
}

template <class K, class V>
void radix_sort_blocks(job& work, sort_arrays<K, V>& data, bool descending) {
    const bool cpu = work.kind() == device_kind::cpu;
    const gpu_tuning& tuned = gpu_tuning_of(work);
    const int group = cpu ? 1 : group_within(work.device(), tuned.radix.subgroups, 64), run = tuned.radix.bytes / 4;
    using element = typename paired<K, V>::element;
    constexpr bool is_small = sizeof(element) <= 64;
    const int room = fitting<element>(any_cpu_tuning.sort_bytes, INT32_MAX);
    const std::size_t n = data.keys.size(),
                      most = work.device().cores * static_cast<std::size_t>(tuned.groups_per_core);
    const std::size_t blocks =
        cpu ? divide_up(n, room) : std::min({divide_up(n, any_cpu_tuning.block), most, std::size_t{384}});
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
        const digit_of<K> digit{shift, byte_values, descending};
        const auto start_of = [&](const val<int>& bin, int later = 0) {
            const position slot = bin * r.num_groups<std::int64_t>() + r.group_id() + later;
            return cond(slot < starts.size<std::int64_t>(), starts[slot], keys.template size<std::int64_t>());
        };
        if (cpu && is_small)
            return scatter_in_cache<element>(room, first, end, paired<const K, const V>{keys, values}, digit,
                                             paired<K, V>{keys_out, values_out}, start_of,
                                             [&](const val<int>& bin) { return start_of(bin, 1) - start_of(bin); });
        const local_array<std::int64_t> next(byte_values);
        for_each_bin(r, [&](const val<int>& bin, const val<int>& slot) { next[bin] = starts[slot]; });
        const auto digit_at = [&](const position& i) { return digit(keys[i]); };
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
