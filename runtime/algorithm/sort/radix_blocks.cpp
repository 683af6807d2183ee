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

void count_byte(const _1D& r, int group, sort_direction direction, const val<int>& shift, const position& block_size,
                const reader& keys, const position& n, const array<std::int64_t>& counts) {
    r.require_local_size(group);
    const key_block block(r, block_size, n);
    const digit by{shift, byte_values, direction};
    const local_array<std::uint32_t> own(byte_values);
    for_each_bin(r, group, [&](const val<int>& bin, const val<int>&) { own[bin] = 0U; });
    const auto count = [&](const any_val& key) { count_one(group, own[by(key)]); };
    const int loads = fitting(keys.type(), 32, 16);
    if (group == 1)
        for (auto i : loop(block.first, block.end)) count(keys[i]);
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
    for (int shift = 0; shift < byte_bits * static_cast<int>(data.input().keys.type()->size); shift += byte_bits) {
        work.launch(counting, count_byte, cut.group(), direction, shift, wide(block), data.input().keys, wide(n),
                    counts);
        scan_elements(work, view_of(table), table, erase_value(zero), operation::plus());
        if (chosen.cooperates)
            work.launch(moving, scatter_by_tiles, cut, place, direction, shift, wide(block), data.input().given(),
                        data.output().given(), counts);
        else if (element->size <= cache_line)
            work.launch(moving, scatter_in_cache, cut.per_item, direction, shift, wide(block), data.input().given(),
                        data.output().given(), counts);
        else
            work.launch(moving, scatter_directly, direction, shift, wide(block), data.input().given(),
                        data.output().given(), counts);
        data.end_pass();
    }
}

}  // namespace quoth::detail::algorithms
