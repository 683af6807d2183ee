#include "codegen/lower/math/texts.hpp"

namespace quoth::detail::codegen::math {

std::string_view exponentials() {
    return R"(
// Of a whole number k.
real two_to_the(real k)
{
    return as_real(as_unsigned_word(k + (ROUNDER + BIAS)) << FRACTION_BITS);
}

// In two steps, to reach subnormals and infinity.
real times_two_to_the(real x, real k)
{
    const real part = RINT(0.5 * k);
    return x * two_to_the(part) * two_to_the(k - part);
}

// Beyond these, exp(x) / 2 is 0 or infinite.
real within_exp_range(real x)
{
    const real below = x > EXP_LIMIT ? EXP_LIMIT : x;
    return below < -EXP_LIMIT ? -EXP_LIMIT : below;
}

// exp(x + low) is 2^k times 1 more than the result.
real reduced_exp(real x, real low, real* k)
{
    *k = RINT(x * LOG2_E);
    const real head = fma(*k, -LN2, x), tail = fma(*k, -LN2_LOW, low), r = head + tail;
    return head + fma(r * r, exp_series(r), tail);
}

real exp_of_sum(real x, real low)
{
    real k;
    const real q = reduced_exp(within_exp_range(x), fabs(x) < EXP_LIMIT ? low : 0.0, &k);
    return times_two_to_the(1.0 + q, k);
}

real exp(real x)
{
    return exp_of_sum(x, 0.0);
}

real exp2(real x)
{
    const real high = x * LN2;
    return exp_of_sum(high, fma(x, LN2_LOW, fma(x, LN2, -high)));
}

real exp10(real x)
{
    const real high = x * LN10;
    return exp_of_sum(high, fma(x, LN10_LOW, fma(x, LN10, -high)));
}

real expm1(real x)
{
    real k;
    const real q = reduced_exp(within_exp_range(x), 0.0, &k), half_power = times_two_to_the(0.5, k);
    return fabs(x) < 0x1p-60 ? x : k > BIAS + 1.0 ? half_power : 2.0 * fma(half_power, q, half_power - 0.5);
}

real half_of_exp(real x)
{
    real k;
    const real q = reduced_exp(within_exp_range(x), 0.0, &k);
    return times_two_to_the(1.0 + q, k - 1.0);
}

real cosh(real x)
{
    const real e = half_of_exp(fabs(x));
    return e + 0.25 / e;
}

real sinh(real x)
{
    const real e = half_of_exp(fabs(x)), square = x * x;
    return square < 1.0 ? fma(x * square, sinh_series(square), x) : copysign(e - 0.25 / e, x);
}

real tanh(real x)
{
    real k;
    const real a = fabs(x), q = reduced_exp(2.0 * (a > 20.0 ? 20.0 : a), 0.0, &k), scale = two_to_the(k);
    const real e = fma(scale, q, scale - 1.0);
    return copysign(e / (e + 2.0), x);
}

// Of an `a` that is not negative. Doubles hold the logarithm, whose error y multiplies.
float power_in_float(float a, double y)
{
    float e;
    const double f = reduced_log(a, &e), s = f / (2 + f);
    const double product = y * fma(s, log2_series_in_double(s * s), (double)or_log_of_special(a, e));
    const double below = product > 200 ? 200 : product, t = below < -200 ? -200 : below, k = __builtin_rint(t);
    return (float)(fma(t - k, exp2_series_in_double(t - k), (double)1) * two_to_the_in_double(k));
}

double power_in_double(double a, double y)
{
    double low;
    const double high = precise_log(a, &low), product = high * y;
    return exp_of_sum(product, fma(low, y, fma(high, y, -product)));
}

real pow(real x, real y)
{
    const real a = fabs(x), size = y == 0.0 || a == 1.0 ? 1.0 : power(a, y);
    const bool is_whole = RINT(y) == y, is_odd = is_whole && RINT(0.5 * y) != 0.5 * y;
    return x < 0.0 && a < INFINITY && !is_whole ? NAN : is_odd ? copysign(size, x) : size;
}

real pown(real x, int n)
{
    const real size = n == 0 ? 1.0 : power(fabs(x), n);
    return n & 1 ? copysign(size, x) : size;
}

real powr(real x, real y)
{
    return x < 0.0 ? NAN : power(fabs(x), y);
}

real rootn(real x, int n)
{
    double low;
    const double high = precise_log_in_double(fabs(x), &low), quotient = high / n;
    const real size = (real)exp_of_sum_in_double(quotient, (fma(-quotient, (double)n, high) + low) / n);
    return n & 1 ? copysign(size, x) : n == 0 || x < 0.0 ? NAN : size;
}

// A step of Newton's method corrects the guess.
real cbrt(real x)
{
    const real a = fabs(x), guess = exp(log(a) * (1.0 / 3.0)), quotient = a / guess;
    const real rest = fma(-quotient, guess, a) / guess, excess = fma(guess, guess, -quotient) - rest;
    return a > 0.0 && a < INFINITY ? copysign(guess - excess / (3.0 * guess), x) : x;
}
)";
}

}  // namespace quoth::detail::codegen::math
