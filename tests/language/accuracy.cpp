// The math functions over their whole range, within the errors that OpenCL allows. On PoCL they are Quoth's own.
#include "support.hpp"

#include <numbers>

namespace {

using wide = long double;
constexpr wide pi = std::numbers::pi_v<wide>;

/// Every pair of some special numbers, and then numbers of all sizes.
template <class Real>
std::pair<std::vector<Real>, std::vector<Real>> arguments() {
    using limits = std::numeric_limits<Real>;
    std::vector<Real> special{limits::infinity(), limits::quiet_NaN(), limits::max(), limits::min(),
                              limits::denorm_min()};
    // The edges of overflow, and the float and the double that are nearest to a multiple of a quarter turn.
    for (const double each :
         {0., .5, 1., 1.5, 2., 3., 88.7, 89.4, 103., 709.7, 710.4, 745., 0x1.f37c8ap95, 0x1.6ac5b262ca1ffp849})
        if (each <= limits::max()) special.push_back(static_cast<Real>(each));
    for (const Real each : std::vector(special)) special.push_back(-each);
    std::vector<Real> x, y;
    for (const Real a : special)
        for (const Real b : special) x.push_back(a), y.push_back(b);
    std::mt19937_64 engine(1);
    const auto draw = [&] {
        const auto unit = std::uniform_real_distribution<Real>(-1, 1)(engine);
        const auto exponent = [&](int low, int high) { return std::uniform_int_distribution(low, high)(engine); };
        const std::array kinds{std::ldexp(unit, exponent(limits::min_exponent - 20, limits::max_exponent)),
                               std::ldexp(unit, exponent(-30, 80)), std::ldexp(unit, exponent(0, 10)),
                               1 + std::ldexp(unit, exponent(-30, 0)), std::round(40 * unit)};
        return kinds.at(engine() % kinds.size());
    };
    while (x.size() < 16384) x.push_back(draw()), y.push_back(draw());
    return {x, y};
}

/// A wrong sign, a zero's too, is an infinite error.
template <class Real>
wide ulps_between(Real got, wide exact) {
    using limits = std::numeric_limits<Real>;
    if (std::isnan(got) || std::isnan(exact)) return std::isnan(got) && std::isnan(exact) ? 0 : INFINITY;
    if (std::signbit(got) != std::signbit(exact)) return INFINITY;
    if (std::isinf(got) || std::abs(exact) > limits::max()) return got == static_cast<Real>(exact) ? 0 : INFINITY;
    const int exponent = exact == 0 ? limits::min_exponent : std::max(std::ilogb(exact) + 1, limits::min_exponent);
    return std::abs(got - exact) / std::ldexp(1.0L, exponent - limits::digits);
}

wide sine_of_half_turns(wide x) {
    const wide a = std::fmod(std::abs(x), 2);
    return std::copysign(1.0L, x) * std::sin(pi * (a < 0.5L ? a : a < 1.5L ? 1 - a : a - 2));
}

wide cosine_of_half_turns(wide x) {
    const wide a = std::fmod(std::abs(x), 2);
    return std::sin(pi * (a < 1 ? 0.5L - a : a - 1.5L));
}

template <class Real>
struct function_row {
    const char* name;
    val<Real> (*on_device)(val<Real> x, val<Real> y);
    wide (*exact)(wide x, wide y);
    int ulps;
};

#define ROW(name, device_side, host_side, ulps)                                                   \
    function_row<Real> {                                                                          \
        name, [](val<Real> x, [[maybe_unused]] val<Real> y) -> val<Real> { return device_side; }, \
            [](wide x, [[maybe_unused]] wide y) -> wide { return host_side; }, ulps               \
    }
#define OF_ONE(name, ulps) ROW(#name, name(x), name##l(x), ulps)
#define OF_TWO(name, ulps) ROW(#name, name(x, y), name##l(x, y), ulps)

template <class Real>
std::vector<function_row<Real>> function_rows() {
    return {OF_ONE(exp, 3),
            OF_ONE(exp2, 3),
            OF_ONE(exp10, 3),
            OF_ONE(expm1, 3),
            OF_ONE(cosh, 4),
            OF_ONE(sinh, 4),
            OF_ONE(tanh, 5),
            OF_ONE(log, 3),
            OF_ONE(log2, 3),
            OF_ONE(log10, 3),
            OF_ONE(log1p, 2),
            OF_ONE(asinh, 4),
            OF_ONE(acosh, 4),
            OF_ONE(atanh, 5),
            OF_ONE(sin, 4),
            OF_ONE(cos, 4),
            OF_ONE(tan, 5),
            OF_ONE(asin, 4),
            OF_ONE(acos, 4),
            OF_ONE(atan, 5),
            OF_TWO(atan2, 6),
            OF_ONE(erf, 16),
            OF_ONE(erfc, 16),
            OF_ONE(cbrt, 2),
            OF_TWO(hypot, 4),
            OF_TWO(pow, 16),
            ROW("sinpi", sinpi(x), sine_of_half_turns(x), 4),
            ROW("cospi", cospi(x), cosine_of_half_turns(x), 4),
            ROW("tanpi", tanpi(x), sine_of_half_turns(x) / cosine_of_half_turns(x), 6),
            ROW("atan2pi", atan2pi(x, y), atan2l(x, y) / pi, 6),
            ROW("acospi", acospi(x), acosl(x) / pi, 5),
            ROW("pown", pown(x, -7), powl(x, -7), 16),
            ROW("rootn", rootn(x, 5), copysignl(powl(fabsl(x), 0.2L), x), 16)};
}

template <class Real>
void check_accuracy(const std::vector<function_row<Real>>& rows) {
    const auto given = arguments<Real>();
    const std::vector<Real>&x = given.first, &y = given.second;
    std::vector<Real> got(rows.size() * x.size());
    const auto all = quote([&](_1D r, array<const Real> a, array<const Real> b, array<Real> out) {
        for (std::size_t k = 0; k < rows.size(); ++k) out[k * x.size() + r.global_id()] = rows[k].on_device(a[r], b[r]);
    });
    default_provider().compile(all).kernel(_1D(x.size()), x, y, got);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        std::pair<wide, std::size_t> worst{};
        for (std::size_t i = 0; i < x.size(); ++i)
            worst = std::max(worst, {ulps_between(got[k * x.size() + i], rows[k].exact(x[i], y[i])), i});
        INFO(std::string(rows[k].name), " of ", x[worst.second], ", ", y[worst.second], " gives ",
             got[k * x.size() + worst.second]);
        CHECK(worst.first <= rows[k].ulps);
    }
}

/// Other drivers answer for their own functions.
bool has_our_math() {
    const auto sine = quote([](_1D r, array<float> a) { a[r] = sin(a[r]); });
    return has(default_provider().compile(sine).kernel.source(), "sin_in_float");
}

}  // namespace

TEST_CASE("Quoth's own math functions are within OpenCL's limits for all arguments" *
          doctest::test_suite("exhaustive")) {
    CHECK(has_our_math() == has(default_provider().device().platform, "Portable Computing Language"));
    if (!has_our_math()) return;
    using Real = float;
    std::vector rows = function_rows<float>();
    rows.insert(rows.end(), {OF_ONE(tgamma, 16), OF_ONE(lgamma, 16), OF_TWO(fmod, 0), OF_TWO(remainder, 0)});
    check_accuracy(rows);
    check_accuracy(function_rows<double>());
}

TEST_CASE("Quoth's own math functions give whole results exactly, under fast_math too" *
          doctest::test_suite("exhaustive")) {
    if (!has_our_math()) return;
    const auto exact = quote([](_1D r, array<float> a, array<double> b) {
        const auto apply = [&](auto all) {
            all[0] = pow(all[0], all[1]), all[1] = log10(all[2]), all[2] = exp10(all[3]), all[3] = cbrt(all[4]);
            all[4] = log2(all[5]), all[5] = cos(all[6]), all[6] = log1p(all[7]);
        };
        if_(r.global_id() == 0, [&] { apply(a), apply(b); });
    });
    for (const bool fast_math : {false, true}) {
        floats a{10, 7, 1000, 5, 343, 4096, 0, 0x1p-70F};
        std::vector<double> b(a.begin(), a.end());
        default_provider().compile(exact, {.fast_math = fast_math}).kernel(_1D(1), a, b);
        CHECK(a == floats{1e7F, 3, 1e5F, 7, 12, 1, 0x1p-70F, 0x1p-70F});
        CHECK(std::ranges::equal(a, b));
    }
}
