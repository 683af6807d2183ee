#include "codegen/lower/math/texts.hpp"

namespace quoth::detail::codegen::math {

std::string_view special_functions() {
    return R"(
// Of an `a` from a half.
real erfc_of_large(real a)
{
    const real x = a > 28.0 ? 28.0 : a, inverse = 1.0 / (x + 3.0), square = x * x;
    return inverse * erfc_factor((x - 3.0) * inverse) * exp_of_sum(-square, fma(-x, x, square));
}

real erf_of_small(real x)
{
    return fma(x, erf_series(x * x), x);
}

float erf_in_float(float x)
{
    const float a = fabs(x), exponent = erfc_exponent(a > 4.0 ? 4.0 : a), k = RINT(exponent), r = (exponent - k) * LN2;
    const float rest = (1.0 + fma(r * r, exp_series(r), r)) * two_to_the(k);
    return a >= 1.0 ? copysign(1.0 - rest, x) : erf_of_small(x);
}

double erf_in_double(double x)
{
    return fabs(x) < 1.0 ? erf_of_small(x) : copysign(1.0 - erfc_of_large(fabs(x)), x);
}

real erfc(real x)
{
    const real large = erfc_of_large(fabs(x));
    return fabs(x) < 0.5 ? 1.0 - erf_of_small(x) : x < 0.0 ? 2.0 - large : large;
}

// The squares are scaled to where they neither overflow nor vanish.
real hypot(real x, real y)
{
    const real size = fabs(x) + fabs(y), scale = size > SQUARE_LIMIT ? 1.0 / RESCALE : size < 1.0 / SQUARE_LIMIT ? RESCALE : 1.0;
    const real a = x * scale, b = y * scale;
    return fabs(x) == INFINITY || fabs(y) == INFINITY ? INFINITY : sqrt(fma(a, a, b * b)) / scale;
}

// log(abs(gamma(x))), for a float's precision: Stirling's series, eight steps up, and reflected if x is negative.
double log_gamma_in_double(double x)
{
    const double a = fabs(x), z = a + 8.0, w = 1.0 / (z * z);
    const double steps = (a + 1.0) * (a + 2.0) * (a + 3.0) * (a + 4.0) * (a + 5.0) * (a + 6.0) * (a + 7.0);
    const double tail = fma(w, fma(w, fma(w, -691.0 / 360360.0, 1.0 / 1188.0), -1.0 / 1680.0), 1.0 / 1260.0);
    const double stirling = (z - 0.5) * log(z) - z + 0.91893853320467274 + fma(w, fma(w, tail, -1.0 / 360.0), 1.0 / 12.0) / z;
    const double correction = log(x < 0.0 ? steps * PI / fabs(sinpi(a)) : steps * a);
    return a == INFINITY ? a : x < 0.0 ? correction - stirling : stirling - correction;
}

float lgamma_in_float(float x)
{
    return x == 1.0 || x == 2.0 ? 0.0 : (float)log_gamma_in_double(x);
}

float tgamma_in_float(float x)
{
    const float size = (float)exp_in_double(log_gamma_in_double(x));
    return x >= 0.0 ? copysign(size, x) : RINT(x) == x ? NAN : copysign(size, sinpi(x));
}

// What is left of a float `a` after about the nearest multiple of d. Each step is exact, and takes off 50 bits.
double leftover_in_double(double a, double d)
{
    const double inverse = 1.0 / d;
    a = fma(-RINT(a * inverse), d, a);
    a = fma(-RINT(a * inverse), d, a);
    a = fma(-RINT(a * inverse), d, a);
    a = fma(-RINT(a * inverse), d, a);
    a = fma(-RINT(a * inverse), d, a);
    return fma(-RINT(a * inverse), d, a);
}

float fmod_in_float(float x, float y)
{
    const double d = fabs(y), r = leftover_in_double(fabs(x), d);
    return fabs(x) < fabs(y) ? x : copysign((float)(r < 0 ? r + d : r), x);
}

float remainder_in_float(float x, float y)
{
    const double d = fabs(y), r = leftover_in_double(fabs(x), 2 * d);
    return fabs(x) < INFINITY && d == INFINITY ? x : times_sign_of((float)fma(-__builtin_rint(r / d), d, r), x);
}
)";
}

}  // namespace quoth::detail::codegen::math
