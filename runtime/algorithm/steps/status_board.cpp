#include "runtime/algorithm/steps/status_board.hpp"

#include "runtime/algorithm/launch/strategy.hpp"

namespace quoth::detail::algorithms {
namespace {

// The high half of a word, from the top: 14 bits of generation, the flag, and bits 32 to 47 of a count.
constexpr int flag_bits = 2, high_count_bits = 16;
constexpr std::uint32_t flag_mask = (1U << flag_bits) - 1, high_count_mask = (1U << high_count_bits) - 1;

/// Room for one value, in whole pieces of 32 bits.
any_private_array room_in_pieces(ir::type_ref type) {
    return {type, divide_up(4 * divide_up(type->size, 4), type->size)};
}

}  // namespace

status_board::status_board(const array<std::uint64_t>& words, const val<std::uint32_t>& generation, posting form,
                           int stride)
    : words_(words), tag_of_empty_(generation << flag_bits), form_(form), stride_(stride) {}

void status_board::post(const position& slot, flag state, const any_val& value) const {
    const any_private_array whole = room_in_pieces(value.type());
    const array<std::uint32_t> pieces = whole.as<std::uint32_t>();
    whole[0] = value;
    const val<std::uint32_t> tag = (tag_of_empty_ | std::uint32_t{state}) << high_count_bits;
    for (int w = 0; w < form_.words(); ++w) {
        const val<std::uint32_t> high = is_count(w) ? tag | pieces[1] : tag;
        atomic_store(words_[slot * stride_ + w], upsample(high, pieces[piece_of(w)]), std::memory_order_relaxed);
    }
}

void status_board::peek(const position& slot, var<std::uint32_t>& state, any_var& value) const {
    const any_private_array whole = room_in_pieces(value.type());
    const array<std::uint32_t> pieces = whole.as<std::uint32_t>();
    const private_array<std::uint64_t> seen(form_.words());
    for (int w = 0; w < form_.words(); ++w)
        seen[w] = atomic_load(words_[slot * stride_ + w], std::memory_order_relaxed);
    state = flag_mask;
    for (int w = 0; w < form_.words(); ++w) {
        const val<std::uint32_t> high = seen[w] >> 32;
        // Only the flag is left if the generation is this launch's.
        const val<std::uint32_t> difference = (high >> high_count_bits) ^ tag_of_empty_;
        pieces[piece_of(w)] = seen[w];
        if (is_count(w)) pieces[1] = high & high_count_mask;
        state &= cond(difference <= flag_mask, difference, 0U);
    }
    value = whole[0];
}

}  // namespace quoth::detail::algorithms
