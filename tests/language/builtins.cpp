// Each function of builtins.def, against its definition worked out on the host.
#include "probe.hpp"

#include <numbers>
#include <set>

namespace {

using wide = long double;
__extension__ using huge = __int128;
constexpr wide pi = std::numbers::pi_v<wide>;
constexpr std::size_t samples = 32;

/// A kernel that applies many functions to `samples` sets of arguments, which are the lanes of `T`s.
template <class T>
struct table {
    using lane = detail::lane_t<T>;
    using exact = std::conditional_t<std::is_floating_point_v<lane>, wide, huge>;
    static constexpr std::size_t lanes = std::max<std::size_t>(detail::reflect<T>::count, 1), items = samples / lanes;
    using formula = exact (*)(exact, exact, exact, exact, exact);
    struct row {
        std::string name;
        formula expected;
        int ulps;
    };

    val<int> item;
    array<T> results;
    std::vector<row>& rows;

    template <class X>
    void add(const char* name, const X& got, formula expected, int ulps) {
        results[rows.size() * items + item] = cast<T>(got);
        rows.push_back({name, expected, ulps});
    }

    /// `fill` gets five arguments, whose values `arguments` lists one after the other.
    template <class Fill>
    static auto quoted(std::vector<row>& rows, Fill fill) {
        return quote([&](_1D r, array<const lane> arguments, array<lane> out) {
            table self{r.global_id(), out.template as<T>(), rows};
            const auto at = [&](std::size_t k) { return arguments.template as<T>()[k * items + r.global_id()]; };
            fill(self, at(0), at(1), at(2), at(3), at(4));
        });
    }

    template <class Fill>
    static void check(const std::vector<lane>& arguments, Fill fill) {
        std::vector<row> rows;
        const auto kernel = default_provider().compile(quoted(rows, fill)).kernel;
        std::vector<lane> got(rows.size() * samples);
        kernel(_1D(items), arguments, got);
        for (std::size_t i = 0; i < got.size(); ++i) {
            const auto at = [&](std::size_t k) -> exact { return arguments[k * samples + i % samples]; };
            const row& of = rows[i / samples];
            const auto wanted = static_cast<lane>(of.expected(at(0), at(1), at(2), at(3), at(4)));
            const wide allowed =
                wide(of.ulps) * std::numeric_limits<lane>::epsilon() * std::max<wide>(fabsl(wide(wanted)), 1);
            INFO(of.name, " of ", type_name<T>(), ", sample ", i % samples, ": ", +got[i], ", not ", +wanted);
            CHECK((got[i] == wanted || fabsl(wide(got[i]) - wanted) <= allowed ||
                   (std::isnan(wide(wanted)) && std::isnan(wide(got[i])))));
        }
    }
};

// The device's side of a row sees symbolic x, y, z, s and u; the host's side has exact numbers with the same names.
#define ROW(name, device_side, host_side, ulps)                                                                      \
    t.add(                                                                                                           \
        name, device_side,                                                                                           \
        [](exact x, exact y, exact z, exact s, exact u) -> exact { return (void)(x + y + z + s + u), (host_side); }, \
        ulps)
#define AS(name, arguments, host_side, ulps) ROW(#name, name arguments, host_side, ulps)
#define SAME(name, arguments, ulps) AS(name, arguments, std::name arguments, ulps)
#define TEST(name, arguments, host_side) AS(name, arguments, (host_side) ? truth : 0, 0)
#define ROUGH(name, arguments, host_side) \
    AS(half_##name, arguments, host_side, 8192), AS(native_##name, arguments, host_side, 8192)
#pragma GCC diagnostic ignored "-Wshadow"

int exponent_of(wide x) { return x == 0 ? 0 : ilogbl(x) + 1; }

/// x is in (0, 1), y in (1, 4) and z in (-5, 5); s and u are zeros, infinities, NaN and the like.
template <class Real>
std::vector<Real> real_arguments() {
    using limits = std::numeric_limits<Real>;
    const std::array<Real, 6> special{0, -Real{0}, limits::infinity(), limits::quiet_NaN(), Real{-2.5}, Real{1.5}};
    std::vector<Real> all(5 * samples);
    for (std::size_t i = 0; i < samples; ++i) {
        const auto share = [&](std::size_t stride) {
            return (static_cast<Real>(i * stride % samples) + Real{0.5}) / (samples + 1);
        };
        all[i] = share(1);
        all[samples + i] = 1 + 3 * share(7);
        all[2 * samples + i] = 10 * share(13) - 5;
        all[3 * samples + i] = special.at(i % 6);
        all[4 * samples + i] = special.at((i + i / 6) % 6);
    }
    return all;
}

template <class T>
void real_functions(table<T>& t, val<T> x, val<T> y, val<T> z, val<T> s, val<T> u) {
    using exact = wide;
    static constexpr int truth = table<T>::lanes > 1 ? -1 : 1;
    SAME(acos, (x), 4), SAME(acosh, (y), 4), SAME(asin, (x), 4), SAME(asinh, (z), 4), SAME(atan, (z), 5);
    SAME(atan2, (z, y), 6), SAME(atanh, (x), 5), SAME(cbrt, (z), 2), SAME(cos, (z), 4), SAME(cosh, (z), 4);
    SAME(erf, (z), 16), SAME(erfc, (z), 16), SAME(exp, (z), 3), SAME(exp2, (z), 3), SAME(expm1, (z), 3);
    SAME(hypot, (y, z), 4), SAME(lgamma, (y), 64), SAME(log, (y), 3), SAME(log2, (y), 3), SAME(log10, (y), 3);
    SAME(log1p, (x), 2), SAME(pow, (y, z), 16), SAME(sin, (z), 4), SAME(sinh, (z), 4), SAME(sqrt, (y), 3);
    SAME(tan, (x), 5), SAME(tanh, (z), 5), SAME(tgamma, (y), 16), SAME(fma, (x, y, z), 1), SAME(fdim, (y, z), 1);
    SAME(ceil, (z), 0), SAME(floor, (z), 0), SAME(rint, (s), 0), SAME(round, (s), 0), SAME(trunc, (z), 0);
    SAME(copysign, (y, z), 0), SAME(fabs, (z), 0), SAME(abs, (z), 0), SAME(fmax, (s, u), 0), SAME(fmin, (s, u), 0);
    SAME(fmod, (z, y), 0), SAME(remainder, (z, y), 0), SAME(ilogb, (x), 0), SAME(logb, (z), 0), SAME(ldexp, (z, 3), 0);
    SAME(min, (s, u), 0), SAME(max, (s, u), 0), SAME(clamp, (s, x, y), 0);
    AS(acospi, (x), acosl(x) / pi, 5), AS(asinpi, (x), asinl(x) / pi, 5), AS(atanpi, (z), atanl(z) / pi, 5);
    AS(atan2pi, (z, y), atan2l(z, y) / pi, 6), AS(cospi, (z), cosl(pi * z), 4), AS(sinpi, (z), sinl(pi * z), 4);
    AS(tanpi, (x / 4), tanl(pi * x / 4), 6), AS(exp10, (z), powl(10, z), 3), AS(mad, (x, y, z), x * y + z, 4);
    AS(maxmag, (y, z), fabsl(z) > y ? z : y, 0), AS(minmag, (y, z), fabsl(z) < y ? z : y, 0);
    AS(pown, (z, 3), z * z * z, 16), AS(powr, (y, z), powl(y, z), 16), AS(rootn, (y, 3), cbrtl(y), 16);
    AS(rsqrt, (y), 1 / sqrtl(y), 2), AS(degrees, (z), z * 180 / pi, 4), AS(radians, (z), z * pi / 180, 4);
    AS(nextafter, (y, z), std::nextafter(static_cast<detail::lane_t<T>>(y), static_cast<detail::lane_t<T>>(z)), 0);
    AS(mix, (y, z, x), y + (z - y) * x, 8), AS(sign, (z), (z > 0) - (z < 0), 0), AS(step, (y, z), z < y ? 0 : 1, 0);
    AS(smoothstep, (0.0F, 1.0F, x), x * x * (3 - 2 * x), 8), AS(select, (x, y, z > 0), z > 0 ? y : x, 0);

    var<T> part;
    var<detail::shaped_t<T, int>> whole;
    AS(fract, (z, part), z - floorl(z), 1), ROW("fract", part, floorl(z), 0);
    AS(modf, (z, part), z - truncl(z), 0), ROW("modf", part, truncl(z), 0);
    AS(sincos, (z, part), sinl(z), 4), ROW("sincos", part, cosl(z), 4);
    AS(frexp, (z, whole), ldexpl(z, -exponent_of(z)), 0), ROW("frexp", whole, exponent_of(z), 0);
    AS(lgamma_r, (y, whole), lgammal(y), 64), ROW("lgamma_r", whole, 1, 0);
    ROW("lgamma_r", (lgamma_r(z, whole), whole), z == floorl(z) && z <= 0 ? 0 : tgammal(z) < 0 ? -1 : 1, 0);
    AS(remquo, (z, y, whole), remainderl(z, y), 0), ROW("remquo", whole, rintl(z / y), 0);

    TEST(isequal, (s, u), s == u), TEST(isnotequal, (s, u), s != u), TEST(isgreater, (s, u), s > u);
    TEST(isgreaterequal, (s, u), s >= u), TEST(isless, (s, u), s < u), TEST(islessequal, (s, u), s <= u);
    TEST(islessgreater, (s, u), s < u || s > u), TEST(isordered, (s, u), !std::isunordered(s, u));
    TEST(isunordered, (s, u), std::isunordered(s, u)), TEST(isfinite, (s), std::isfinite(s));
    TEST(isinf, (s), std::isinf(s)), TEST(isnan, (s), std::isnan(s)), TEST(isnormal, (s), std::isnormal(s));
    TEST(signbit, (s), std::signbit(s));

    if constexpr (std::is_same_v<T, float>) {
        ROUGH(cos, (x), cosl(x)), ROUGH(divide, (z, y), z / y), ROUGH(exp, (z), expl(z)), ROUGH(exp2, (z), exp2l(z));
        ROUGH(exp10, (x), powl(10, x)), ROUGH(log, (y), logl(y)), ROUGH(log2, (y), log2l(y));
        ROUGH(log10, (y), log10l(y)), ROUGH(powr, (y, x), powl(y, x)), ROUGH(recip, (y), 1 / y);
        ROUGH(rsqrt, (y), 1 / sqrtl(y)), ROUGH(sin, (x), sinl(x)), ROUGH(sqrt, (y), sqrtl(y)), ROUGH(tan, (x), tanl(x));
        AS(nan, (cast<unsigned>(y)), nanl(""), 0);

        const auto a = make<float3>(x, y, z), b = make<float3>(1, 0, 0);
        AS(dot, (a, a), x * x + y * y + z * z, 8), AS(length, (a), std::hypot(x, y, z), 8);
        AS(distance, (a, b), std::hypot(x - 1, y, z), 8), AS(fast_length, (a), std::hypot(x, y, z), 8192);
        AS(fast_distance, (a, b), std::hypot(x - 1, y, z), 8192), ROW("cross", cross(a, b).z, -y, 0);
        ROW("normalize", normalize(a).y, y / std::hypot(x, y, z), 8);
        ROW("fast_normalize", fast_normalize(a).y, y / std::hypot(x, y, z), 8192);
        TEST(any, (a < 0), z < 0), TEST(all, (a > 0), z > 0), TEST(any, (z < 0), z < 0), TEST(all, (z > 0), z > 0);
    }
}

/// x, y and z have any bits, and sometimes lie at a limit; s and u are from 0 to 63.
template <class Int>
std::vector<Int> integer_arguments() {
    std::mt19937_64 random(1);
    std::vector<Int> all(5 * samples);
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i] = i >= 3 * samples ? static_cast<Int>(random() % 64)
                 : i % 7 == 0     ? std::numeric_limits<Int>::max()
                 : i % 11 == 0    ? std::numeric_limits<Int>::min()
                                  : static_cast<Int>(random());
    return all;
}

template <class T>
void saturating_product(table<T>& t, val<T> x, val<T>, val<T> z, val<T> s, val<T> u) {
    using exact = huge;
    using limits = std::numeric_limits<detail::lane_t<T>>;
    AS(mad_sat, (x, s, z), std::clamp<huge>(x * s + z, limits::min(), limits::max()), 0);
    ROW("mad_sat", mad_sat(cast<T>(x / 64), u, z), std::clamp<huge>(x / 64 * u + z, limits::min(), limits::max()), 0);
}

template <class T>
void integer_functions(table<T>& t, val<T> x, val<T> y, val<T> z, val<T> s, val<T> u) {
    using exact = huge;
    using lane = detail::lane_t<T>;
    using bits = std::make_unsigned_t<lane>;
    static constexpr int width = 8 * sizeof(lane);
    static constexpr huge lowest = std::numeric_limits<lane>::min(), highest = std::numeric_limits<lane>::max();
    AS(abs, (x / 2), x < 0 ? -x / 2 : x / 2, 0), AS(abs_diff, (x, y), x < y ? y - x : x - y, 0);
    AS(add_sat, (x, y), std::clamp(x + y, lowest, highest), 0),
        AS(sub_sat, (x, y), std::clamp(x - y, lowest, highest), 0);
    AS(hadd, (x, y), (x + y) >> 1, 0), AS(rhadd, (x, y), (x + y + 1) >> 1, 0), AS(mul_hi, (x, y), x * y >> width, 0);
    AS(mad_hi, (x, y, z), (x * y >> width) + z, 0);
    saturating_product(t, x, y, z, s, u);
    AS(clz, (s), std::countl_zero(static_cast<bits>(s)), 0), AS(popcount, (x), std::popcount(static_cast<bits>(x)), 0);
    AS(rotate, (x, s), std::rotl(static_cast<bits>(x), static_cast<int>(s)), 0),
        AS(bitselect, (x, y, z), (x & ~z) | (y & z), 0);
    SAME(min, (x, y), 0), SAME(max, (x, y), 0), AS(clamp, (x, s, max(s, u)), std::clamp(x, s, std::max(s, u)), 0);
    if constexpr (width == 32) AS(mul24, (s, u), s * u, 0), AS(mad24, (s, u, x / 2), s * u + x / 2, 0);
    if constexpr (width < 64) ROW("upsample", upsample(x, s) >> (width - 2), x * 4 + (s >> (width - 2)), 0);
}

}  // namespace

TEST_CASE("math, common, geometric and relational functions of floats") {
    table<float>::check(real_arguments<float>(), real_functions<float>);
    table<float4>::check(real_arguments<float>(), real_functions<float4>);
}

TEST_CASE("the same of doubles") {
    if (lacks(&device::has_double)) return;
    table<double>::check(real_arguments<double>(), real_functions<double>);
    table<double2>::check(real_arguments<double>(), real_functions<double2>);
}

TEST_CASE("integer functions") {
    table<int>::check(integer_arguments<int>(), integer_functions<int>);
    table<std::uint8_t>::check(integer_arguments<std::uint8_t>(), integer_functions<std::uint8_t>);
    table<std::uint64_t>::check(integer_arguments<std::uint64_t>(), saturating_product<std::uint64_t>);
    table<std::int64_t>::check(integer_arguments<std::int64_t>(), saturating_product<std::int64_t>);
    table<long2>::check(integer_arguments<std::int64_t>(), integer_functions<long2>);
}

TEST_CASE("the rows above leave out no built-in function") {
    std::vector<table<float>::row> reals;
    std::vector<table<int>::row> integers;
    table<float>::quoted(reals, real_functions<float>);
    table<int>::quoted(integers, integer_functions<int>);
    std::set<std::string> tested;
    for (const auto& each : reals) tested.insert(each.name);
    for (const auto& each : integers) tested.insert(each.name);
    for (const std::string name : {
#define QUOTH_BUILTIN(name, domain, signature) #name,
#include <quoth/ir/detail/builtins.def>
#undef QUOTH_BUILTIN
         })
        CHECK_MESSAGE(tested.contains(name), name);
}

TEST_CASE("scalar arguments convert as in <cmath>, and are found beside those of std") {
    using std::max, std::min, std::sqrt;
    const std::string source = quote([](_1D, val<int> n, val<float> x, val<std::int8_t> small, array<float> out) {
                                   static_assert(std::is_same_v<decltype(sqrt(n)), val<double>>);
                                   static_assert(std::is_same_v<decltype(pow(x, 2.0f)), val<float>>);
                                   static_assert(std::is_same_v<decltype(pow(x, 2)), val<double>>);
                                   static_assert(std::is_same_v<decltype(abs(small)), val<int>>);
                                   out[0] = min(n, n + 1) + max(out[1], out[2]) + sqrt(x);
                               }).source();
    CHECK(has(source, "min(a, a + 1)"));
    CHECK(has(source, "sqrt(b)"));
}
