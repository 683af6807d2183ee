// Reals of 16 bits, on the host.
#pragma once

#include <quoth/dsl/vec.hpp>
#include <quoth/ir/detail/small_real.hpp>

#include <concepts>
#include <limits>
#include <utility>

namespace quoth {

/// The class behind `half` and `bfloat16`: a type to store in. It promotes to `float`, as `short` does to `int`, and
/// a conversion to it rounds to nearest, ties to even. `std::bit_cast` gives its bits.
template <int ExponentBits>
class basic_half {
public:
    /// Like a `float`, it is zero if it is value-initialised.
    basic_half() = default;
    /// The nearest to `x`, rounded once. Past the largest, that is infinity.
    template <class Number>
        requires(std::is_arithmetic_v<Number> || (std::is_enum_v<Number> && std::is_convertible_v<Number, int>))
    constexpr basic_half(Number x)
        : bits_(detail::ir::round_to_small_real(detail::ir::as_double_to_round(+x), ExponentBits)) {}
    /// The nearest to one of the other format.
    template <int OtherBits>
    constexpr basic_half(basic_half<OtherBits> x) : basic_half(static_cast<float>(x)) {}

    /// Its exact value.
    constexpr operator float() const { return detail::ir::value_of_small_real(bits_, ExponentBits); }

    /// Adds in the operands' common type, and rounds.
    template <std::convertible_to<double> X>
    constexpr basic_half& operator+=(const X& x) {
        return *this = promoted(*this) + promoted(x);
    }
    /// Subtracts likewise.
    template <std::convertible_to<double> X>
    constexpr basic_half& operator-=(const X& x) {
        return *this = promoted(*this) - promoted(x);
    }
    /// Multiplies likewise.
    template <std::convertible_to<double> X>
    constexpr basic_half& operator*=(const X& x) {
        return *this = promoted(*this) * promoted(x);
    }
    /// Divides likewise.
    template <std::convertible_to<double> X>
    constexpr basic_half& operator/=(const X& x) {
        return *this = promoted(*this) / promoted(x);
    }

    /// Adds 1.
    constexpr basic_half& operator++() { return *this += 1.0F; }
    /// Subtracts 1.
    constexpr basic_half& operator--() { return *this -= 1.0F; }
    /// Adds 1, and returns the old value.
    constexpr basic_half operator++(int) { return std::exchange(*this, *this + 1.0F); }
    /// Subtracts 1, and returns the old value.
    constexpr basic_half operator--(int) { return std::exchange(*this, *this - 1.0F); }

private:
    /// In the type that it has beside a float.
    template <class X>
    static constexpr auto promoted(const X& x) {
        return static_cast<std::conditional_t<std::is_floating_point_v<X>, X, float>>(x);
    }

    std::uint16_t bits_;
};

/// IEEE 754's binary16: 11 significant bits, up to 65,504.
using half = basic_half<detail::ir::half_exponent_bits>;

/// The upper half of a `float`: 8 significant bits, with the same range.
using bfloat16 = basic_half<detail::ir::bfloat16_exponent_bits>;

using half2 = vec<half, 2>;    ///< A `vec` of 2 lanes, under its name in OpenCL C.
using half3 = vec<half, 3>;    ///< A `vec` of 3 lanes, under its name in OpenCL C.
using half4 = vec<half, 4>;    ///< A `vec` of 4 lanes, under its name in OpenCL C.
using half8 = vec<half, 8>;    ///< A `vec` of 8 lanes, under its name in OpenCL C.
using half16 = vec<half, 16>;  ///< A `vec` of 16 lanes, under its name in OpenCL C.

}  // namespace quoth

/// @cond
template <int ExponentBits>
struct std::numeric_limits<quoth::basic_half<ExponentBits>> : std::numeric_limits<float> {
private:
    using real = quoth::basic_half<ExponentBits>;
    static constexpr bool is_half = ExponentBits == quoth::detail::ir::half_exponent_bits;
    static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
    static constexpr int unit = 1 << (15 - ExponentBits);  // What adds 1 to the exponent.
    static constexpr int infinite = (2 * bias + 1) * unit;
    static constexpr real with_bits(int bits) { return std::bit_cast<real>(static_cast<std::uint16_t>(bits)); }

public:
    static constexpr bool is_iec559 = is_half;
    static constexpr int digits = 16 - ExponentBits;
    static constexpr int digits10 = is_half ? 3 : 2;
    static constexpr int max_digits10 = is_half ? 5 : 4;
    static constexpr int min_exponent = 2 - bias;
    static constexpr int max_exponent = bias + 1;
    static constexpr int min_exponent10 = is_half ? -4 : -37;
    static constexpr int max_exponent10 = is_half ? 4 : 38;

    static constexpr real min() noexcept { return with_bits(unit); }
    static constexpr real max() noexcept { return with_bits(infinite - 1); }
    static constexpr real lowest() noexcept { return with_bits(0x8000 | (infinite - 1)); }
    static constexpr real epsilon() noexcept { return with_bits((bias + 1 - digits) * unit); }
    static constexpr real round_error() noexcept { return with_bits((bias - 1) * unit); }
    static constexpr real infinity() noexcept { return with_bits(infinite); }
    static constexpr real quiet_NaN() noexcept { return with_bits(infinite | unit / 2); }
    static constexpr real signaling_NaN() noexcept { return with_bits(infinite | unit / 4); }
    static constexpr real denorm_min() noexcept { return with_bits(1); }
};
/// @endcond
