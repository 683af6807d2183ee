// Complex arithmetic for transforms. The parts are floats or doubles, or vectors of those for several transforms at
// once.
#pragma once

#include <quoth/dsl/detail/any_values.hpp>

#include <vector>

namespace quoth::detail::algorithms {

struct point {
    any_val re, im;

    /// From a `std::complex`, and back.
    static point of(const any_val& z) { return {z.first(), z.second()}; }
    [[nodiscard]] any_val as(ir::type_ref complex) const;

    [[nodiscard]] point conjugate() const { return {re, -im}; }
    /// Times the `k`-th power of the `n`-th root of unity, clockwise.
    [[nodiscard]] point turned(int k, int n) const;

    friend point operator+(const point& a, const point& b) { return {a.re + b.re, a.im + b.im}; }
    friend point operator-(const point& a, const point& b) { return {a.re - b.re, a.im - b.im}; }
    friend point operator*(const point& a, const point& b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    friend point operator*(const point& a, const any_val& real) { return {a.re * real, a.im * real}; }
};
using points = std::vector<point>;

/// A constant with the precision of `like`.
any_val real_like(const any_val& like, long double x);

/// e to the power -i pi `half_turns`. Those are from 0 to 4.
point root_of_unity(const any_val& half_turns);
/// Its powers from 1 to `highest`.
points powers_of_root(const any_val& half_turns, int highest);

/// The transform of a few points, spelled out.
points small_fft(const points& x);

/// The largest prime that `small_fft` is given.
inline constexpr std::size_t largest_radix = 31;

/// The product of its primes above that.
std::size_t rough_part(std::size_t length);
inline bool is_smooth(std::size_t length) { return rough_part(length) == 1; }
/// A smooth `length` as `count` factors that are about equal, the largest first.
std::vector<std::size_t> even_factors(std::size_t length, std::size_t count);
/// The radices of the fewest steps that make a smooth `length`: up to `largest`, or a prime.
std::vector<int> step_radices(int length, int largest = 16);

}  // namespace quoth::detail::algorithms
