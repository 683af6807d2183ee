// The two formats of 16 bits, told apart by the bits of their exponents: 5 for IEEE's binary16, and 8 for bfloat16.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace quoth::detail::ir {

inline constexpr int half_exponent_bits = 5;
inline constexpr int bfloat16_exponent_bits = 8;

/// The bits of the value nearest to `x`, or of the even one of two. A NaN stays one.
constexpr std::uint16_t round_to_small_real(double x, int exponent_bits) {
    constexpr int wide_fraction_bits = 52, wide_bias = 1023;
    constexpr std::uint64_t one = 1;
    const int fraction_bits = 15 - exponent_bits, lowest_exponent = 2 - (1 << (exponent_bits - 1));
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const std::uint64_t sign = bits >> 63 << 15, fraction = bits & ((one << wide_fraction_bits) - 1);
    const std::uint64_t infinity = ((one << exponent_bits) - 1) << fraction_bits;
    const int exponent = static_cast<int>(bits << 1 >> (wide_fraction_bits + 1)) - wide_bias;
    int dropped = wide_fraction_bits - fraction_bits;
    if (exponent > wide_bias && fraction != 0)
        return static_cast<std::uint16_t>(sign | infinity | one << (fraction_bits - 1) | fraction >> dropped);

    const bool subnormal = exponent < lowest_exponent;
    if (subnormal) dropped += lowest_exponent - exponent;
    if (dropped > wide_fraction_bits + 1) return static_cast<std::uint16_t>(sign);
    const std::uint64_t digits = fraction | one << wide_fraction_bits;
    const std::uint64_t kept = (digits + (one << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    // The leading digit, and any carry out of the fraction, add to the exponent.
    const std::uint64_t magnitude =
        kept + (subnormal ? 0 : static_cast<std::uint64_t>(exponent - lowest_exponent) << fraction_bits);
    return static_cast<std::uint16_t>(sign | (magnitude < infinity ? magnitude : infinity));
}

constexpr float value_of_small_real(std::uint16_t bits, int exponent_bits) {
    if (exponent_bits == bfloat16_exponent_bits) return std::bit_cast<float>(std::uint32_t{bits} << 16);
    const std::uint32_t sign = (bits & 0x8000U) << 16, magnitude = bits & 0x7fffU;
    if (magnitude < 0x400)
        return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
    const std::uint32_t added_to_exponent = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
    return std::bit_cast<float>(sign | ((magnitude << 13) + (added_to_exponent << 23)));
}

/// `x`, or else its odd neighbour among the doubles, which rounds to fewer digits just as `x` does.
template <class Number>
constexpr double as_double_to_round(Number x) {
    if constexpr (std::is_integral_v<Number> && sizeof(Number) == 8) {
        constexpr Number dropped = 0x7ff;
        const double nearest = static_cast<double>(x);
        if ((nearest < 0x1p53 && nearest > -0x1p53) || (x & dropped) == 0) return nearest;
        return static_cast<double>((x & ~dropped) | (dropped + 1));
    } else if constexpr (std::is_same_v<Number, long double>) {
        const auto nearest = static_cast<double>(x);
        if (nearest == x || x != x) return nearest;  // NOLINT(*-redundant-expression)
        const bool overshoots = x < 0 ? nearest < x : nearest > x;
        return std::bit_cast<double>((std::bit_cast<std::uint64_t>(nearest) - (overshoots ? 1 : 0)) | 1);
    } else {
        return static_cast<double>(x);
    }
}

}  // namespace quoth::detail::ir
