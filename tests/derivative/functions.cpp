// `tangent` and `gradient` inside a kernel.
#include "derivative.hpp"

#include <variant>

namespace {

struct grain {
    double mass;
    int kind;
    std::array<double, 3> at;
};

template <class T>
struct couple {
    T first, second;
};

}  // namespace

QUOTH_STRUCT(grain, mass, kind, at);
QUOTH_TEMPLATE_STRUCT(couple, first, second);

namespace {

using scalar = val<double>;
using function = std::function<scalar(scalar, scalar)>;

/// Checks both modes of each function against central differences, at one point that the device reads.
void check_functions(const std::vector<std::pair<std::string, function>>& all, double x = 0.4, double w = 0.7) {
    if (lacks(&device::has_double)) return;
    constexpr std::size_t each_has = 8;
    constexpr double step = 1e-6;
    doubles start(all.size() * each_has);
    start[0] = x, start[1] = w;
    const doubles got = after(start, [&](_1D, array<double> out) {
        const scalar a = out[0], b = out[1];
        int next = 0;
        for (const auto& entry : all) {
            const function& f = entry.second;
            const auto [y, by_a, by_b] = gradient(f, a, b);
            const auto [again, along] = tangent(f, a, 2.0, b, 3.0);
            const auto near = device_function("near", [&](scalar u, scalar v) { return f(u, v); });
            for (const scalar& each :
                 {y, again, by_a, by_b, along, near(a, b), (near(a + step, b) - near(a - step, b)) / (2 * step),
                  (near(a, b + step) - near(a, b - step)) / (2 * step)})
                out[next++] = each;
        }
    });
    for (std::size_t i = 0; i < all.size(); ++i) {
        INFO(all[i].first);
        const double* own = &got[i * each_has];
        check_close({own, own + 5}, {own[5], own[5], own[6], own[7], 2 * own[6] + 3 * own[7]});
    }
}

template <class F>
std::string source_of_gradient(F f) {
    return quote([&](_1D r, array<float> a, array<const float> b) {
               a[r] = get<1>(gradient([&](val<float> x) { return f(x, b); }, a[r]));
           })
        .source();
}

template <class F>
void check_refused(F f, const words& parts) {
    refuses<trace_error>([&] { source_of_gradient(f); }, parts);
    refuses<trace_error>(
        [&] { quote([&](_1D r, array<float> a) { tangent([&](val<float> x) { return f(x, a); }, a[r], 1.0F); }); },
        parts);
}

}  // namespace

#define OF(expression)                                                                                         \
    {                                                                                                          \
        #expression, []([[maybe_unused]] scalar x, [[maybe_unused]] scalar w) -> scalar { return expression; } \
    }

TEST_CASE("each operator and built-in function of reals") {
    check_functions({OF(-x * w + x / w - w),
                     OF(acos(x) * asin(w)),
                     OF(acosh(1 + x) * asinh(w)),
                     OF(acospi(x) * asinpi(w)),
                     OF(atan(x) * atanh(w)),
                     OF(atan2(x, w) + atan2pi(w, -x) + atanpi(x)),
                     OF(cbrt(-x) * copysign(w, -x)),
                     OF(cos(x) * cosh(w) * cospi(x)),
                     OF(sin(x) * sinh(w) * sinpi(x)),
                     OF(tan(x) * tanh(w) * tanpi(x)),
                     OF(erf(x) * erfc(w)),
                     OF(exp(x) * exp2(w) + exp10(x) * expm1(w)),
                     OF(fabs(x - w) + fdim(w, x) + fdim(x, w)),
                     OF(fma(x, w, x) * mad(w, w, x)),
                     OF(fmax(x, w) + 2 * fmin(x, w) + 3 * maxmag(x, -w) + 5 * minmag(x, -w)),
                     OF(fmod(5 * w, x) + remainder(5 * w, x)),
                     OF(hypot(x, w) * ldexp(x, 3)),
                     OF(lgamma(x) + lgamma(-w) + tgamma(9 * w)),
                     OF(log(x) * log2(w) + log10(x) * log1p(w)),
                     OF(nextafter(x, w)),
                     OF(pow(x, w) + powr(w, x) + pown(x, -3) + rootn(w, 3) + pow(-x, 2.0)),
                     OF(rsqrt(x) * sqrt(w)),
                     OF(x * floor(9 * w) + ceil(x) + round(w) + trunc(x) + sign(x) + step(x, w)),
                     OF(clamp(x, w, 2 * w) + clamp(3 * x, 0.1, w) + clamp(x, 0.1, w)),
                     OF(degrees(x) * radians(w)),
                     OF(max(x, w) + 2 * min(x, w)),
                     OF(mix(x, w, x * w)),
                     OF(smoothstep(x / 2, 2 * w, x + w)),
                     OF(x * cast<int>(9 * w)),
                     {"functions that write", [](scalar x, scalar w) {
                          var<double> c, whole, whole_too;
                          var<int> e, sign_of, quotient;
                          const scalar all = sincos(x, c) * fract(3 * w, whole) +
                                             modf(3 * x, whole_too) * frexp(w + 1, e) + lgamma_r(x, sign_of) +
                                             remquo(5 * w, x, quotient);
                          return all * c + whole * x;
                      }}});
}

TEST_CASE("the functions of low precision, and halves") {
    const floats got = after(floats{0.5F, 0, 0, 0}, [](_1D, array<float> a) {
        const val<float> x = a[0];
        a[1] = get<1>(gradient(
            [](auto v) {
                return native_sin(v) + native_cos(v) + native_exp(v) + native_log(v) + native_sqrt(v) +
                       native_divide(1, v) + native_powr(v, 3);
            },
            x));
        a[2] = get<1>(gradient(
            [](auto v) {
                return half_sin(v) + half_cos(v) + half_exp(v) + half_log(v) + half_sqrt(v) + half_recip(v) +
                       half_powr(v, 3);
            },
            x));
        a[3] = get<1>(gradient([](val<half> v) { return cast<half>(v * v) * 3; }, cast<half>(x)));
    });
    const double wanted = std::cos(0.5) - std::sin(0.5) + std::exp(0.5) + 2 + 0.5 / std::sqrt(0.5) - 4 + 0.75;
    check_close({got[1], got[2], got[3]}, {wanted, wanted, 3}, 1e-2);
}

TEST_CASE("vectors, complex numbers, structs, optionals and variants") {
    using complex = std::complex<double>;
    using either = std::variant<int, double, double2>;
    check_functions(
        {OF(dot(sin(make<double3>(x, w, 1.0)) * x, swizzle<2, 0, 0>(make<double4>(w, x, x * w, 2.0)))),
         OF(length(make<double2>(x, w)) + distance(make<double2>(x, w), make<double2>(w, 3.0))),
         OF(normalize(make<double3>(x, w, 1.0)).y + cross(make<double3>(x, w, 2.0), make<double3>(w, 1.0, x)).z),
         OF(max(make<double2>(x, w), make<double2>(w, x)).x * 3),
         OF(select(make<double2>(x, w), make<double2>(w * w, x), make<double2>(x, w) < 0.5).x),
         OF(make<double4>(x, w, x * w, 1.0)[cast<int>(3 * w)]),
         OF(abs(exp(make<complex>(x, w)) / make<complex>(w, x * x) + log(conj(make<complex>(x, w))))),
         {"a struct",
          [](scalar x, scalar w) {
              var<grain> g = make<grain>(x, 2, make<std::array<double, 3>>(w, x * w, 1.0));
              g.at[g.kind] = g.mass * g.at[cast<int>(2 * w)];
              return get<0>(make<std::tuple<double, int>>(g.at[2] * g.at[0], 1));
          }},
         {"an optional",
          [](scalar x, scalar w) {
              var<std::optional<double>> held, empty;
              if_(x < w, [&] { held = x * w; });
              return held.value_or(w) * empty.value_or(x);
          }},
         {"a variant", [](scalar x, scalar w) {
              var<either> held = x;
              if_(x < w, [&] { held = make<double2>(x * w, w); });
              return match(
                  held, [](val<int>) { return scalar(1); }, [](scalar one) { return one; },
                  [](val<double2> two) { return two.x * two.y; });
          }}});
}

TEST_CASE("a gradient has the shape of its argument, and zeros for all that is no real") {
    if (lacks(&device::has_double)) return;
    using either = std::variant<int, double>;
    const grain got = after(std::vector{grain{2, 7, {1, 3, 5}}}, [](_1D, array<grain> a) {
        a[0] = get<1>(gradient([](val<grain> g) { return g.mass * g.at[1] * g.kind; }, a[0]));
    })[0];
    CHECK((got.mass == 21 && got.kind == 0 && got.at == std::array<double, 3>{0, 14, 0}));
    CHECK(after(
              std::vector<either>{3.0, 4},
              [](_1D r, array<either> a) {
                  a[r] = get<1>(gradient(
                      [](val<either> v) {
                          return match(
                              v, [](val<int>) { return scalar(1); }, [](scalar x) { return x * x; });
                      },
                      a[r]));
              },
              2) == std::vector<either>{6.0, 0});
    CHECK(after(doubles{2, 3}, [](_1D, array<double> a) {
              const couple<var<double>> both{a[0], a[1]};
              const auto [y, g] = gradient([](couple<var<double>> c) { return (c.first *= c.second) + 0.0; }, both);
              a[0] = g.first, a[1] = g.second;
          }) == doubles{3, 2});
}

TEST_CASE("variables, private arrays, branches, calls and loops" * doctest::test_suite("races")) {
    const auto halve_to = device_function("halve_to", [](var<double>& v, scalar limit) {
        for (auto k : loop(100)) {
            if_(v < limit, [&] { return_(v * k); });
            v *= 0.5 + 0.1 * sin(limit);
        }
        return limit;
    });
    check_functions({{"early returns",
                      [&](scalar x, scalar w) {
                          var<double> v = 50 * x;
                          const scalar found = halve_to(v, w);
                          return found * v;
                      }},
                     {"a recurrence in an array",
                      [](scalar x, scalar w) {
                          const private_array<double> u(5);
                          u[0] = x;
                          for (auto k : loop(cast<int>(100 * w)))
                              u[(k + 1) % 5] = sin(u[k % 5] + w) * x + 0.5 * u[(k + 3) % 5];
                          return u[2] * u[4];
                      }},
                     {"nested loops with jumps and steps",
                      [](scalar x, scalar w) {
                          var<double> v = x;
                          for (auto i : loop(40, cast<int>(w), -3))
                              for (auto j : loop(i)) {
                                  if_(j % 2 == 0, [] { continue_(); }).else_if(j > 20, [] { break_(); });
                                  v = 0.9 * v + 0.1 * cos(v * w + j);
                              }
                          return v + 0.0;
                      }},
                     {"a test with effects", [](scalar x, scalar w) {
                          var<double> v = x;
                          while_([&] { return (v *= 1 + w) < 30; }, [&] { v += x; });
                          return v + 0.0;
                      }}});
}

TEST_CASE("a loop of three million rounds needs no bound") {
    if (lacks(&device::has_double)) return;
    constexpr int rounds = 3'000'017;
    dual x{0.3, 1};
    for (int k = 0; k < rounds; ++k) x = x + dual{1e-6} / (dual{1} + x * x);
    check_close(after(doubles{0.3, rounds},
                      [](_1D, array<double> a) {
                          const auto [y, g] = gradient(
                              [&](var<double> v) {
                                  for ([[maybe_unused]] auto k : loop(cast<int>(a[1]))) v += 1e-6 / (1 + v * v);
                                  return v + 0.0;
                              },
                              a[0]);
                          a[0] = y, a[1] = g;
                      }),
                {x.value, x.change}, 1e-9);
}

TEST_CASE("derivatives nest, also where a first one is 0 or guarded") {
    if (lacks(&device::has_double)) return;
    check_close(
        after(doubles{0, 3, 0, 0},
              [](_1D, array<double> a) {
                  const scalar zero = a[0], three = a[1];
                  const auto slope = [](auto f) { return [f](scalar x) { return get<1>(gradient(f, x)); }; };
                  const auto along = [](auto f) { return [f](scalar x) { return get<1>(tangent(f, x, 1.0)); }; };
                  const auto guarded = [](scalar x) {
                      const scalar square = sin(x) * sin(x);
                      return cond(x < 1, square, x);
                  };
                  const auto fourth_power = [&](scalar x) {
                      var<double> v = x;
                      for ([[maybe_unused]] auto k : loop(cast<int>(three))) v *= x;
                      return v + 0.0;
                  };
                  a[0] = slope(slope(guarded))(zero) + along(slope(guarded))(zero);
                  a[1] = slope(slope(fourth_power))(three);
                  a[2] = along(along(slope(fourth_power)))(three);
                  a[3] =
                      slope([](scalar x) { return x * get<1>(gradient([&](scalar y) { return x + y; }, x)); })(three);
              }),
        {4, 108, 72, 1});
}

TEST_CASE("what was not chosen adds nothing, ties go to the first, and what is captured is constant") {
    CHECK(after(floats{-1, 0, 0, 0, 0}, [](_1D, array<float> a) {
              const val<float> x = a[0];
              a[0] = get<1>(gradient(
                  [](val<float> v) {
                      const val<float> root = sqrt(v);
                      var<float> last = log(v);
                      for ([[maybe_unused]] auto k : loop(cast<int>(-v))) last = v;
                      return cond(v > 0, root, 3 * v) + last;
                  },
                  x));
              const auto [y, first, second] = gradient([](auto u, auto v) { return max(u, v) + 2 * min(u, v); }, x, x);
              a[1] = first, a[2] = second;
              a[3] = get<1>(gradient([&](val<float> v) { return v * x * no_gradient(v); }, x));
              var<float> calls = 0;
              gradient(
                  [&](val<float> v) {
                      for ([[maybe_unused]] auto k : loop(3)) calls += 1, a[4] += v;
                      return calls * v;
                  },
                  x);
              a[4] += 10 * calls;
          }) == floats{4, 3, 0, 1, 27});
}

TEST_CASE("the source has no work for constants, and a loop that only accumulates keeps nothing") {
    const std::string plain =
        source_of_gradient([](val<float> x, array<const float> b) { return sin(x) * exp(b[0]) + log(b[1]); });
    CHECK_MESSAGE((occurrences(plain, "cos(") == 1 && !has(plain, "sin(") && !has(plain, "log(") && !has(plain, "?")),
                  plain);
    const std::string sum = source_of_gradient([](val<float> x, array<const float> b) {
        var<float> total = 0, weight = 1;
        for (auto k : loop(b.size())) total += sin(x * b[k]) * (weight *= 0.5F);
        return total + 0.0F;
    });
    CHECK_MESSAGE((occurrences(sum, "for (") == 2 && !has(sum, "checkpoint") && !has(sum, "?")), sum);
}

TEST_CASE("what has no derivative is refused on a path, and only there") {
    const auto cube = import_function<val<float>(val<float>)>("cube", "float cube(float x) { return x * x * x; }");
    check_refused([&](val<float> x, auto) { return cube(x); }, {"\"cube\"", "functions.cpp", "custom_gradient"});
    check_refused([](val<float> x, auto) { return bit_cast<float>(bit_cast<int>(x) + 1); }, {"bit_cast"});
    check_refused([](val<float> x, auto) { return group_reduce(x, std::plus<>{}); }, {"group operation"});
    check_refused([](val<float> x, auto) { return if_(x < 0, [] { return_(); }), x; },
                  {"leaves the function", "device_function"});
    refuses<trace_error>(
        [] { quote([](_1D r, array<float> a) { gradient([&](val<float> x) { return a[r] = x, a[r] * x; }, 1.0F); }); },
        {"may read back"});

    const auto with_rule = custom_gradient(cube, [](auto dy, auto, auto x) { return dy * 3 * x * x; });
    CHECK(after(floats{2, 0, 0, 0}, [&](_1D, array<float> a) {
              a[1] = get<1>(gradient(
                  [&](val<float> x) { return cond(cube(x) > 0 && bit_cast<int>(x) > 0, x, -x) * cube(a[0]); }, a[0]));
              a[2] = get<1>(gradient(with_rule, a[0]));
              a[3] = get<1>(tangent([&](val<float> x) { return get<1>(gradient(with_rule, x)); }, a[0], 1.0F));
          }) == floats{2, 8, 12, 12});
}
