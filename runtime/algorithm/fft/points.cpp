#include "runtime/algorithm/fft/points.hpp"

#include <bit>
#include <numbers>

namespace quoth::detail::algorithms {
namespace {

long double angle_of(std::size_t k, std::size_t n) {
    return 2 * std::numbers::pi_v<long double> * static_cast<long double>(k % n) / static_cast<long double>(n);
}

/// Up to `largest_radix`, the largest first.
std::vector<std::size_t> small_primes_of(std::size_t n) {
    std::vector<std::size_t> primes;
    for (std::size_t p = 2; p <= std::min(n, largest_radix); p += p == 2 ? 1 : 2)
        for (; n % p == 0; n /= p) primes.push_back(p);
    std::ranges::reverse(primes);
    return primes;
}

/// Whether `length` is a product of that many `steps` up to `largest`. If so, the most even ones are added to
/// `radices`.
bool add_radices(int length, int steps, int largest, std::vector<int>& radices) {
    if (steps == 0) return length == 1;
    for (int radix = 1; radix <= largest; ++radix)
        if (length % radix == 0 && add_radices(length / radix, steps - 1, radix, radices)) {
            radices.push_back(radix);
            return true;
        }
    return false;
}

// Results k and n - k share their products, by the symmetry of the roots.
points prime_fft(const points& x) {
    const std::size_t n = x.size(), half = n / 2;
    if (n == 2) return {x[0] + x[1], x[0] - x[1]};
    points sums, differences, lower, upper, total{x[0]};
    for (std::size_t j = 1; j <= half; ++j) {
        sums.push_back(x[j] + x[n - j]);
        differences.push_back(x[j] - x[n - j]);
        total.push_back(total.back() + sums.back());
    }
    lower.push_back(total.back());
    for (std::size_t k = 1; k <= half; ++k) {
        points even{x[0]}, odd;
        for (std::size_t j = 1; j <= half; ++j) {
            even.push_back(even.back() + sums[j - 1] * real_like(x[0].re, std::cos(angle_of(j * k, n))));
            const point term = differences[j - 1] * real_like(x[0].re, std::sin(angle_of(j * k, n)));
            odd.push_back(j == 1 ? term : odd.back() + term);
        }
        const point &a = even.back(), &b = odd.back();
        lower.push_back({a.re + b.im, a.im - b.re});
        upper.push_back({a.re - b.im, a.im + b.re});
    }
    std::copy(upper.rbegin(), upper.rend(), std::back_inserter(lower));
    return lower;
}

/// A driver's functions of vectors are calls, and those of doubles read tables. This is Taylor's series from the
/// nearest quarter turn.
point root_by_series(const any_val& half_turns) {
    const ir::type_ref line = half_turns.type(),
                       counts = line->is_vector() ? ir::vector_type(ir::int_type(), line->count) : ir::int_type();
    const auto number = [&](long double x) { return real_like(half_turns, x); };
    const any_val quarters = cast(half_turns * number(2) + number(0.5), counts);
    const any_val angle = (half_turns - cast(quarters, line) * number(0.5)) * number(std::numbers::pi_v<long double>);
    const auto series = [&](int lowest) {
        const int highest = lowest + (number(0).type() == type_of<float>() ? 8 : 16);
        const auto term = [&](int power) { return number((power / 2 % 2 == 0 ? 1 : -1) / std::tgamma(power + 1.0L)); };
        any_var sum = cast(term(highest), line);
        for (int power = highest - 2; power >= lowest; power -= 2) sum = sum * (angle * angle) + term(power);
        return any_val(sum);
    };
    const any_val sign = 1 - (quarters & 2), odd = quarters & 1;
    return (point{series(0), angle * series(1)} * point{cast(sign * (1 - odd), line), cast(sign * odd, line)})
        .conjugate();
}

}  // namespace

any_val point::as(ir::type_ref complex) const {
    return composed(complex, [&](int part) { return part == 0 ? re : im; });
}

point point::turned(int k, int n) const {
    if (k == 0) return *this;
    if (4 * k == n) return {im, -re};
    const long double angle = angle_of(static_cast<std::size_t>(k), static_cast<std::size_t>(n));
    return *this * point{real_like(re, std::cos(angle)), real_like(re, -std::sin(angle))};
}

any_val real_like(const any_val& like, long double x) {
    const ir::type_ref real = like.type()->is_scalar() ? like.type() : like.type()->element;
    return real == type_of<float>() ? any_val(static_cast<float>(x)) : any_val(static_cast<double>(x));
}

point root_of_unity(const any_val& half_turns) {
    const ir::type_ref type = half_turns.type();
    if (type->is_vector() || type == type_of<double>()) return root_by_series(half_turns);
    const auto call = [&](const builtin& entry) {
        return any_val(type, record_builtin(entry, {type, type}, {half_turns.as_operand()}));
    };
    return {call(builtins::cospi_entry), -call(builtins::sinpi_entry)};
}

// The first and the fourth are computed afresh, which bounds the error.
points powers_of_root(const any_val& half_turns, int highest) {
    points powers;
    for (unsigned i = 1; i <= static_cast<unsigned>(highest); ++i) {
        const unsigned lower = std::has_single_bit(i) ? i / 2 : std::bit_floor(i);
        powers.push_back(i == 1 || i == 4 ? root_of_unity(half_turns * real_like(half_turns, i))
                                          : powers[lower - 1] * powers[i - lower - 1]);
    }
    return powers;
}

points small_fft(const points& x) {
    const std::size_t n = x.size();
    if (n == 1) return x;
    const std::size_t radix = small_primes_of(n).back(), rest = n / radix;
    std::vector<points> parts, joined;
    for (std::size_t q = 0; q < radix; ++q) {
        points every;
        for (std::size_t i = q; i < n; i += radix) every.push_back(x[i]);
        parts.push_back(small_fft(every));
    }
    for (std::size_t k = 0; k < rest; ++k) {
        points across;
        for (std::size_t q = 0; q < radix; ++q)
            across.push_back(parts[q][k].turned(static_cast<int>(q * k), static_cast<int>(n)));
        joined.push_back(prime_fft(across));
    }
    points result;
    for (std::size_t i = 0; i < n; ++i) result.push_back(joined[i % rest][i / rest]);
    return result;
}

std::size_t rough_part(std::size_t length) { return length / even_factors(length, 1)[0]; }

std::vector<std::size_t> even_factors(std::size_t length, std::size_t count) {
    std::vector<std::size_t> factors(count, 1);
    for (const std::size_t prime : small_primes_of(length)) *std::ranges::min_element(factors) *= prime;
    std::ranges::sort(factors, std::greater{});
    return factors;
}

std::vector<int> step_radices(int length, int largest) {
    std::vector<int> radices;
    for (const std::size_t each : small_primes_of(static_cast<std::size_t>(length)))
        if (const auto prime = static_cast<int>(each); prime > largest) {
            radices.push_back(prime);
            length /= prime;
        }
    int steps = radices.empty() ? 1 : 0;
    while (!add_radices(length, steps, largest, radices)) ++steps;
    std::ranges::sort(radices, std::greater{});
    return radices;
}

}  // namespace quoth::detail::algorithms
