// Radix sort for any device. For each byte of the keys, each group counts its block; the counts are scanned; and the
// group moves its block's keys in order. It first sorts them where they are close at hand, so that its writes run
// together: on a GPU a tile at a time in local memory; on a CPU, where a group is one item, in the cache.
//
// Scratch: a copy of the input, and counts. On a GPU those take at most 64 KiB for each core, or with values half a
// byte for each element; on a CPU, 2%.
#include "runtime/algorithm/scan.hpp"
#include "runtime/algorithm/sort/methods.hpp"
#include "runtime/algorithm/sort/radix_tiles.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/sweep.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Sets `disorder[0]` if any key should come before the one that it follows. Most input shows that at once.
void find_disorder(const _1D& r, sort_direction direction, const position& block_size, const reader& keys,
                   const position& n, const array<int>& disorder) {
    constexpr int many = 256;
    r.require_local_size(1);
    const key_block block(r, block_size, n);
    const digit highest{byte_bits * (static_cast<int>(keys.type()->size) - 1), byte_values, direction};
    var<int> found;
    for (auto first : loop(max(block.first, 1), block.end, many)) {
        for (auto i : in_vectors(first, min(first + many, block.end)))
            found |= cast<int>(highest.so_far(keys[i]) < highest.so_far(keys[i - 1]));
        if_(found != 0, [&] {
            atomic_or(disorder[0], 1);
            break_();
        });
    }
}

/// As the high bytes of small keys have. Each of its keys would wait for the same counter.
val<bool> has_one_digit(const key_block& block, const digit& by, const reader& keys) {
    const val<int> bin = by(keys[block.first]);
    var<int> differences = (bin ^ by(keys[block.end - 1])) | (bin ^ by(keys[(block.first + block.end) >> 1]));
    for (auto i : in_vectors(block.first, cond(differences == 0, block.end, block.first)))
        differences |= bin ^ by(keys[i]);
    return differences == 0;
}

/// Where there is known to be no `disorder`, all keys count as of the first bin.
void count_byte(const _1D& r, int group, sort_direction direction, const val<int>& shift, const position& block_size,
                const reader& keys, const position& n, const std::optional<array<const int>>& disorder,
                const array<std::int64_t>& counts) {
    r.require_local_size(group);
    const key_block block(r, block_size, n);
    const digit by{shift, byte_values, direction};
    const local_array<std::uint32_t> own(byte_values);
    for_each_bin(r, group, [&](const val<int>& bin, const val<int>&) { own[bin] = 0U; });
    const auto count = [&](const any_val& key) { count_one(group, own[by(key)]); };
    const int loads = fitting(keys.type(), 32, 16);
    const auto count_each = [&] {
        for (auto i : loop(block.first, block.end).unroll(4)) count(keys[i]);
    };
    const auto count_as_one = [&](const val<int>& bin) { own[bin] = block.end - block.first; };
    if (group == 1)
        if_(disorder ? (*disorder)[0] == 0 : val<bool>(false), [&] { count_as_one(0); }).else_([&] {
            if_(has_one_digit(block, by, keys), [&] { count_as_one(by(keys[block.first])); }).else_(count_each);
        });
    else
        for_each_batch(keys, block.end, block.first + r.local_id(), group * loads, group, loads, false,
                       [&](const batch& some) { some.for_each(0, count); });
    barrier();
    for_each_bin(r, group, [&](const val<int>& bin, const val<int>& slot) { counts[slot] = own[bin]; });
}

/// For one item, whose block has at most `room` elements.
void scatter_in_cache(const _1D& r, int room, sort_direction direction, const val<int>& shift,
                      const position& block_size, const sort_input& in, const sort_output& out,
                      const array<const std::int64_t>& starts) {
    r.require_local_size(1);
    const key_block block(r, block_size, in.size);
    const digit by{shift, byte_values, direction};
    const auto slot_of = [&](const val<int>& bin) { return bin * r.num_groups<std::int64_t>() + r.group_id(); };
    const auto start_at = [&](const position& slot) {
        return cond(slot < starts.size<std::int64_t>(), starts[slot], in.size);
    };
    const auto has_all = [&](const val<int>& bin) {
        return start_at(slot_of(bin) + 1) - start_at(slot_of(bin)) == block.end - block.first;
    };
    const val<int> likely = cond(has_all(0), 0, by(in.keys[block.first]));
    if_(has_all(likely), [&] {
        const position offset = start_at(slot_of(likely)) - block.first;
        for (auto i : in_vectors(block.first, block.end)) out.store(i + offset, in[i]);
        return_();
    });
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
void scatter_directly(const _1D& r, sort_direction direction, const val<int>& shift, const position& block_size,
                      const sort_input& in, const sort_output& out, const array<const std::int64_t>& starts) {
    r.require_local_size(1);
    const key_block block(r, block_size, in.size);
    const digit by{shift, byte_values, direction};
    const local_array<std::int64_t> next(byte_values);
    for_each_bin(r, 1, [&](const val<int>& bin, const val<int>& slot) { next[bin] = starts[slot]; });
    for (auto i : loop(block.first, block.end)) {
        const position to = next[by(in.keys[i])]++;
        out.keys[to] = in.keys[i];
        if (in.values && out.values) (*out.values)[to] = (*in.values)[i];
    }
}

/// Whole tiles, for so many waves of groups that the last one's idle cores hardly count. With values, the cache could
/// not hold a line for each bin of each such group; short blocks run side by side, and so fill lines together.
std::size_t block_for_groups(const job& work, const keyed_views& data, const tiling& cut) {
    constexpr std::size_t blocks_for_core = 32, least_tiles = 2, short_block = 4096;
    const std::size_t tiles =
        data.values ? divide_up(short_block, cut.tile())
                    : std::max(divide_up(divide_up(data.size(), cut.tile()), work.device().cores * blocks_for_core),
                               least_tiles);
    return tiles * static_cast<std::size_t>(cut.tile());
}

}  // namespace

void radix_sort_blocks(job& work, sort_buffers& data, sort_direction direction) {
    constexpr std::size_t cache_line = 64;
    const strategy& chosen = work.strategy();
    const std::size_t n = data.input().size();
    const ir::type_ref element = data.input().element_type(),
                       place = n > UINT32_MAX ? ir::long_type() : ir::uint_type();
    const tiling cut = chosen.cooperates ? radix_tiling(work, data.input())
                                         : tiling{1, 1, fitting(element, chosen.cpu.sort_bytes, INT32_MAX)};
    const std::size_t block =
        chosen.cooperates ? block_for_groups(work, data.input(), cut) : divide_up(n, divide_up(n, cut.per_item));
    const std::size_t blocks = divide_up(n, block);
    const launch_site<1> counting{"count_digit", groups_of(cut.group(), blocks)},
        moving{"sort_digit", counting.range, chosen.gpu.radix.registers};

    const buffer<std::int64_t> counts = work.scratch<std::int64_t>(blocks * byte_values);
    const typed_buffer table = erase_input(counts);
    const std::int64_t zero = 0;
    const bool sorts_in_cache = !chosen.cooperates && element->size <= cache_line;
    std::optional<buffer<int>> disorder;
    if (sorts_in_cache && blocks > 1) {
        work.fill(disorder.emplace(work.scratch<int>(1)).erased(), nullptr);
        work.launch({"find_disorder", counting.range}, find_disorder, direction, wide(block), data.input().keys,
                    wide(n), *disorder);
    }
    for (int shift = 0; shift < byte_bits * static_cast<int>(data.input().keys.type()->size); shift += byte_bits) {
        work.launch(counting, count_byte, cut.group(), direction, shift, wide(block), data.input().keys, wide(n),
                    disorder, counts);
        scan_elements(work, view_of(table), table, erase_value(zero), operation::plus());
        if (chosen.cooperates)
            work.launch(moving, scatter_by_tiles, cut, place, direction, shift, wide(block), data.input().given(),
                        data.output().given(), counts);
        else if (sorts_in_cache)
            work.launch(moving, scatter_in_cache, cut.per_item, direction, shift, wide(block), data.input().given(),
                        data.output().given(), counts);
        else
            work.launch(moving, scatter_directly, direction, shift, wide(block), data.input().given(),
                        data.output().given(), counts);
        data.end_pass();
    }
}

}  // namespace quoth::detail::algorithms
