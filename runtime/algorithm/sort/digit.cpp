#include "runtime/algorithm/sort/digit.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

int width_of(ir::type_ref type) { return 8 * static_cast<int>(type->size); }

ir::type_ref unsigned_like(ir::type_ref key) { return ir::integer_type(key->size, false); }

/// Narrow keys are ordered in 32 bits, as they would be promoted anyway.
ir::type_ref bits_type(ir::type_ref key) { return key->size == 8 ? ir::ulong_type() : ir::uint_type(); }

std::uint64_t sign_bit(ir::type_ref key) { return std::uint64_t{1} << (width_of(key) - 1); }

std::uint64_t all_bits(ir::type_ref key) { return sign_bit(key) | (sign_bit(key) - 1); }

any_val raw_bits(const any_val& key) { return cast(bit_cast(key, unsigned_like(key.type())), bits_type(key.type())); }

any_val with_bits(const any_val& bits, ir::type_ref key) { return bit_cast(cast(bits, unsigned_like(key)), key); }

/// The ordered bits of a float that is no NaN: its sign and magnitude, as an offset from the middle.
any_val bits_of_number(const any_val& key, sort_direction direction) {
    const ir::type_ref type = key.type(), bits = bits_type(type);
    const any_val raw = raw_bits(key);
    const any_val ones_if_negative = cast(cast(raw, ir::integer_type(type->size, true)) >> (width_of(type) - 1), bits);
    const any_val flipped = raw ^ (ones_if_negative | cast(sign_bit(type), bits));
    return direction == sort_direction::descending ? ones_if_negative - flipped : flipped - ones_if_negative;
}

/// Undoes `bits_of_number`. A zero is positive.
any_val number_of_bits(const any_val& ordered, ir::type_ref type, sort_direction direction) {
    const any_val zero = zero_of(ordered.type()), sign = cast(sign_bit(type), ordered.type());
    const any_val upward =
        direction == sort_direction::descending ? cast(zero - ordered, unsigned_like(type)) : ordered;
    return with_bits(cond(upward >= sign, upward ^ sign, zero - upward), type);
}

any_val ordered_bits(const any_val& key, sort_direction direction) {
    const ir::type_ref type = key.type(), bits = bits_type(type);
    if (type->is_real()) {
        const val<bool> is_nan = isnan(key);
        return cond(is_nan, cast(all_bits(type), bits), bits_of_number(key, direction));
    }
    std::uint64_t flip = type->is_signed ? sign_bit(type) : 0;
    if (direction == sort_direction::descending) flip ^= all_bits(type);
    const any_val raw = cast(cast(key, unsigned_like(type)), bits);
    return flip == 0 ? raw : raw ^ cast(flip, bits);
}

any_val bits_of_held(const any_val& held, const digit& by) {
    return by.form == key_form::ordered_bits ? raw_bits(held) : ordered_bits(held, by.direction);
}

}  // namespace

val<bool> is_ambiguous(const any_val& key) {
    const ir::type_ref bits = bits_type(key.type());
    const val<bool> is_negative_zero = raw_bits(key) == cast(sign_bit(key.type()), bits);
    return is_negative_zero | isnan(key);
}

val<int> digit::operator()(const any_val& held) const {
    return cast<int>(bits_of_held(held, *this) >> shift) & (bins - 1);
}

any_val digit::so_far(const any_val& held) const {
    const int above_lowest_digit = width_of(bits_type(held.type())) - std::countr_zero(static_cast<unsigned>(bins));
    return bits_of_held(held, *this) << (above_lowest_digit - shift);
}

any_val digit::hold(const any_val& key) const {
    return form == key_form::ordered_bits ? with_bits(bits_of_number(key, direction), key.type()) : key;
}

any_val digit::release(const any_val& held) const {
    return form == key_form::ordered_bits ? number_of_bits(bits_of_held(held, *this), held.type(), direction) : held;
}

any_val digit::last_key(ir::type_ref type) const {
    // All ones are both a NaN and the highest ordered bits.
    if (type->is_real()) return bit_cast(cast(all_bits(type), unsigned_like(type)), type);
    return cast(cast(~ordered_bits(zero_of(type), direction), unsigned_like(type)), type);
}

}  // namespace quoth::detail::algorithms
