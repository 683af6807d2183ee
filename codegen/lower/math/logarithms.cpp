#include "codegen/lower/math/texts.hpp"

namespace quoth::detail::codegen::math {

std::string_view logarithms() {
    return R"(
// A positive x is 2^e times 1 more than the result, which is within a factor of sqrt(2) of 1.
real reduced_log(real x, real* e)
{
    const bool is_subnormal = x < LEAST_NORMAL;
    const unsigned word bits = as_unsigned_word(is_subnormal ? x * 0x1p60 : x);
    const unsigned word biased = (bits + (as_unsigned_word(1.0) - as_unsigned_word(ROOT_OF_HALF))) >> FRACTION_BITS;
    *e = as_real(biased | as_unsigned_word(ROUNDER)) - (is_subnormal ? ROUNDER + BIAS + 60.0 : ROUNDER + BIAS);
    return as_real(bits + as_unsigned_word(1.0) - (biased << FRACTION_BITS)) - 1.0;
}

real or_log_of_special(real x, real ordinary)
{
    return x > 0.0 ? (x < INFINITY ? ordinary : x) : x == 0.0 ? -INFINITY : NAN;
}

// log(1 + f) - f, for an f from `reduced_log`.
real log_past_line(real f)
{
    const real s = f / (2.0 + f), square = s * s;
    return s * fma(square, atanh_series(square), -f);
}

// log(x) + low.
real log_and(real x, real low)
{
    real e;
    const real f = reduced_log(x, &e);
    return or_log_of_special(x, fma(e, LN2, f + (log_past_line(f) + fma(e, LN2_LOW, low))));
}

real log(real x)
{
    return log_and(x, 0.0);
}

real log2(real x)
{
    real e;
    const real f = reduced_log(x, &e);
    return or_log_of_special(x, e + fma(f, LOG2_E, log_past_line(f) * LOG2_E));
}

real log1p(real x)
{
    const real sum = 1.0 + x;
    return sum == 1.0 ? x : log_and(sum, (x - (sum - 1.0)) / sum);
}

// The logarithm is the result plus `low`, to 63 bits.
double precise_log_in_double(double x, double* low)
{
    double e;
    const double f = reduced_log(x, &e), inverse = 1.0 / (2.0 + f);
    const double s = f * inverse, s_low = fma(-s, f, fma(-2.0, s, f)) * inverse;
    const double square = s * s, square_low = fma(s, s, -square);
    const double cube = square * s, cube_low = fma(square, s, -cube) + square_low * s;
    const double term = cube * (2.0 / 3.0);
    const double term_low = fma(cube, 2.0 / 3.0, -term) + fma(cube, 0x1.5555555555555p-55, cube_low * (2.0 / 3.0));
    const double small = term_low + 2.0 * s_low / (1.0 - square) + cube * square * atanh_tail(square);
    const double near = 2.0 * s + term, near_low = (2.0 * s - near) + term;
    const double far = e * LN2, far_low = fma(e, LN2_LOW, fma(e, LN2, -far));
    const double sum = far + near, rest = ((far - sum) + near) + (far_low + (near_low + small)), high = sum + rest;
    *low = (sum - high) + rest;
    return or_log_of_special(x, high);
}

// These are exact for powers of ten.
float log10_in_float(float x)
{
    float e;
    const double f = reduced_log(x, &e), s = f / (2 + f);
    return or_log_of_special(x, (float)(fma(s, log2_series_in_double(s * s), (double)e) * M_LN2 * M_LOG10E));
}

double log10_in_double(double x)
{
    double low;
    const double high = precise_log(x, &low);
    return or_log_of_special(x, fma(high, M_LOG10E, fma(high, 0x1.95355baaafad3p-57, low * M_LOG10E)));
}

real asinh(real x)
{
    const real a = fabs(x);
    const bool is_huge = a > 0x1p28;
    const real size = log1p(is_huge ? a - 1.0 : a + a * a / (1.0 + sqrt(fma(a, a, 1.0))));
    return copysign(is_huge ? size + LN2 : size, x);
}

real acosh(real x)
{
    const real t = x - 1.0;
    const bool is_huge = x > 0x1p28;
    const real size = log1p(is_huge ? t : t + sqrt(fma(t, t, 2.0 * t)));
    return x < 1.0 ? NAN : is_huge ? size + LN2 : size;
}

real atanh(real x)
{
    const real a = fabs(x);
    return copysign(0.5 * log1p(2.0 * a / (1.0 - a)), x);
}
)";
}

}  // namespace quoth::detail::codegen::math
