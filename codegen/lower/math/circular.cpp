#include "codegen/lower/math/texts.hpp"

namespace quoth::detail::codegen::math {

std::string_view circular_functions() {
    return R"(
// An `a` that is not negative is the result plus a number of quarter turns, whose last two bits are those of `quarters`.
// For a large one, the bits of 2 / pi that would only add whole turns are left out.
float reduced_angle_in_float(float a, uint* quarters)
{
    const double x = a;
    const double high = x < 0x1p50 ? 0x1.45f306dc9c883p-1l : x < 0x1p77 ? -0x1.1b1bbead603d9p-28l
                      : x < 0x1p102 ? 0x1.4a7f09d5f47d5p-54l : -0x1.505c1596447e5p-81l;
    const double low = x < 0x1p50 ? -0x1.6b01ec5417056p-55l : x < 0x1p77 ? 0x1.5f47d4d377037p-82l
                     : x < 0x1p102 ? -0x1.6447e493ad4cep-109l : 0x1.b14acc9e21c82p-135l;
    const double shifted = fma(x, high, 0x1.8p52l);
    *quarters = (uint)as_ulong(shifted);
    return (float)(fma(x, low, fma(x, high, 0x1.8p52l - shifted)) * M_PI_2);
}

// Entry i has 48 bits of 2^(16 i) 2 / pi, modulo 4.
constant double turn_bits_in_double[] = {
    0x28be60db9391p-46, 0x60db9391054ap-46, 0x9391054a7f09p-46, 0x054a7f09d5f4p-46, 0x7f09d5f47d4dp-46,
    0xd5f47d4d3770p-46, 0x7d4d377036d8p-46, 0x377036d8a566p-46, 0x36d8a5664f10p-46, 0xa5664f10e410p-46,
    0x4f10e4107f94p-46, 0xe4107f9458eap-46, 0x7f9458eaf7aep-46, 0x58eaf7aef158p-46, 0xf7aef1586dc9p-46,
    0xf1586dc91b8ep-46, 0x6dc91b8e9093p-46, 0x1b8e909374b8p-46, 0x909374b80192p-46, 0x74b801924bbap-46,
    0x01924bba8274p-46, 0x4bba82746487p-46, 0x827464873f87p-46, 0x64873f877ac7p-46, 0x3f877ac72c4ap-46,
    0x7ac72c4a69cfp-46, 0x2c4a69cfba20p-46, 0x69cfba208d7dp-46, 0xba208d7d4baep-46, 0x8d7d4baed121p-46,
    0x4baed1213a67p-46, 0xd1213a671c09p-46, 0x3a671c09ad17p-46, 0x1c09ad17df90p-46, 0xad17df904e64p-46,
    0xdf904e64758ep-46, 0x4e64758e60d4p-46, 0x758e60d4ce7dp-46, 0x60d4ce7d2721p-46, 0xce7d272117e2p-46,
    0x272117e2ef7ep-46, 0x17e2ef7e4a0ep-46, 0xef7e4a0ec7fep-46, 0x4a0ec7fe25ffp-46, 0xc7fe25fff781p-46,
    0x25fff7816603p-46, 0xf7816603fbcbp-46, 0x6603fbcbc462p-46, 0xfbcbc462d682p-46, 0xc462d6829b47p-46,
    0xd6829b47db4dp-46, 0x9b47db4d9fb3p-46, 0xdb4d9fb3c9f2p-46, 0x9fb3c9f2c26dp-46, 0xc9f2c26dd3d1p-46,
    0xc26dd3d18fd9p-46, 0xd3d18fd9a797p-46, 0x8fd9a797fa8bp-46, 0xa797fa8b5d49p-46, 0xfa8b5d49eeb1p-46,
    0x5d49eeb1faf9p-46, 0xeeb1faf97c5ep-46, 0xfaf97c5ecf41p-46, 0x7c5ecf41ce7dp-46, 0xcf41ce7de294p-46,
    0xce7de294a4bap-46, 0xe294a4ba9afep-46, 0xa4ba9afed7ecp-46, 0x9afed7ec47e3p-46, 0xd7ec47e35742p-46,
};

// For a huge one, each step is exact unless it leaves far more than the later ones add (after Payne and Hanek).
double reduced_angle_in_double(double a, ulong* quarters)
{
    const double k = RINT(a * M_2_PI);
    const double near = fma(k, 0x1.f1976b7ed8fbcp-110, fma(k, -0.5 * PI_LOW, fma(k, -M_PI_2, a)));
    const long i = max((long)(as_ulong(a) >> 52 & 0x7ff) - 1075, 0L) >> 4;
    const double y = as_double(as_long(a) - (i << 56)), first = turn_bits[i], second = turn_bits[i + 3] * 0x1p-48;
    const double within = fma(y, first, -4.0 * RINT(0.25 * y * first)), count = RINT(fma(y, second, within));
    const double coarse = fma(y, turn_bits[i + 6] * 0x1p-96, fma(y, second, within - count));
    const double fine = fma(y, turn_bits[i + 9] * 0x1p-144, coarse), far = fma(fine, M_PI_2, fine * (0.5 * PI_LOW));
    *quarters = as_ulong((a < 0x1p48 ? k : count) + ROUNDER);
    return a < 0x1p48 ? near : a < INFINITY ? far : NAN;
}

// The same for an `a` that counts half turns.
real reduced_half_turns(real a, unsigned word* quarters)
{
    const real within = fma(-2.0, RINT(0.5 * a), a), k = RINT(2.0 * within), r = fma(-0.5, k, within);
    *quarters = as_unsigned_word(k + ROUNDER);
    return fma(r, PI, r * PI_LOW);
}

real sine_past(unsigned word quarters, real r)
{
    const real square = r * r, sine = fma(r * square, sin_series(square), r);
    const real size = quarters & 1 ? fma(square, cos_series(square), 1.0) : sine;
    return as_real(as_unsigned_word(size) ^ quarters >> 1 << SIGN_BIT);
}

real times_sign_of(real x, real y)
{
    return as_real(as_unsigned_word(x) ^ as_unsigned_word(y) >> SIGN_BIT << SIGN_BIT);
}

real sin(real x)
{
    unsigned word quarters;
    const real r = reduced_angle(fabs(x), &quarters);
    return times_sign_of(sine_past(quarters, r), x);
}

real cos(real x)
{
    unsigned word quarters;
    const real r = reduced_angle(fabs(x), &quarters);
    return sine_past(quarters + 1, r);
}

real tan(real x)
{
    return sin(x) / cos(x);
}

// Adding 0 makes a zero positive.
real sinpi(real x)
{
    unsigned word quarters;
    const real r = reduced_half_turns(fabs(x), &quarters);
    return times_sign_of(sine_past(quarters, r) + 0.0, x);
}

real cospi(real x)
{
    unsigned word quarters;
    const real r = reduced_half_turns(fabs(x), &quarters);
    return sine_past(quarters + 1, r) + 0.0;
}

real tanpi(real x)
{
    return sinpi(x) / cospi(x);
}

real atan2(real y, real x)
{
    const bool is_steep = fabs(y) > fabs(x);
    const real rise = is_steep ? fabs(x) : fabs(y), run = is_steep ? fabs(y) : fabs(x);
    const real slope = rise != run ? rise / run : run != 0.0 ? 1.0 : 0.0;
    const real t = slope > 0.5 ? (slope - 1.0) / (slope + 1.0) : slope, square = t * t;
    const real small = fma(t * square, atan_series(square), t);
    const real eighth = slope > 0.5 ? (small + 0.25 * PI_LOW) + 0.25 * PI : small;
    const real quarter = is_steep ? 0.5 * PI - (eighth - 0.5 * PI_LOW) : eighth;
    return copysign(as_word(x) >= 0 ? quarter : is_steep ? 0.5 * PI + (eighth + 0.5 * PI_LOW) : PI - (eighth - PI_LOW), y);
}

real atan(real x)
{
    return atan2(x, 1.0);
}

// asin(a), up to a half; from there, acos(a) / 2.
real reduced_asin(real a)
{
    const real square = a > 0.5 ? 0.5 - 0.5 * a : a * a, s = a > 0.5 ? sqrt(square) : a;
    return fma(s * square, asin_series(square), s);
}

real asin(real x)
{
    const real angle = reduced_asin(fabs(x));
    return copysign(fabs(x) > 0.5 ? 0.5 * PI - fma(2.0, angle, -0.5 * PI_LOW) : angle, x);
}

real acos(real x)
{
    const real angle = reduced_asin(fabs(x));
    return x > 0.5 ? 2.0 * angle : x < -0.5 ? PI - fma(2.0, angle, -PI_LOW)
                                            : 0.5 * PI - (copysign(angle, x) - 0.5 * PI_LOW);
}

real atan2pi(real y, real x)
{
    return atan2(y, x) / PI;
}

real atanpi(real x)
{
    return atan(x) / PI;
}

real asinpi(real x)
{
    return asin(x) / PI;
}

real acospi(real x)
{
    return acos(x) / PI;
}
)";
}

}  // namespace quoth::detail::codegen::math
