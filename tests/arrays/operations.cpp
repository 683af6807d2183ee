// The typed interface. The property test goes through the same graphs, with many more shapes.
#include "arrays.hpp"

#include <sstream>

namespace {

template <class Wanted, class X>
constexpr bool is(const X&) {
    return std::is_same_v<X, Wanted>;
}

std::string printed(const auto& x) { return (std::ostringstream() << x).str(); }

}  // namespace

TEST_CASE("an expression's type is its element's and its rank, as C++ and NumPy have them") {
    const provider p = default_provider();
    const auto bytes = numbered<std::uint8_t>(p, 2, 3);
    const auto halves = p.zeros<half>(3);
    const auto reals = p.zeros<float>(3);
    CHECK(is<expression<int, 2>>(bytes + bytes));
    CHECK(is<expression<int, 2>>(~bytes));
    CHECK(is<expression<bool, 2>>(!bytes));
    CHECK(is<expression<bool, 2>>(bytes == reals));
    CHECK(is<expression<float, 2>>(bytes * halves));
    CHECK(is<expression<double, 1>>(reals * 2.0));
    CHECK(is<expression<std::uint64_t, 0>>(sum(bytes)));
    CHECK(is<expression<std::int64_t, 1>>(sum(bytes > 1, 0)));
    CHECK(is<expression<double, 2>>(mean(bytes, 1, keep)));
    CHECK(is<expression<float, 0>>(sum(halves)));
    CHECK(is<expression<half, 0>>(amax(halves)));
    CHECK(is<expression<std::int64_t, 2>>(argmin(bytes, keep)));
    CHECK(is<strided<std::uint8_t, 0>>(bytes(1, 2)));
    CHECK(is<strided<const float, 2>>(buffer<const float>(reals)(new_axis)));
    CHECK(is<expression<int, 1>>((bytes + 1)(0)));
    CHECK(is<buffer<int, 2>>(eval(bytes + 1)));
    CHECK(is<expression<std::uint64_t, 0>>(eval(sum(bytes))));
}

TEST_CASE("each operator means what it does in C++") {
    const ints x{-7, 0, 5, 12}, y{2, 3, 1, 4};
    const auto a = default_provider().upload(x), b = default_provider().upload(y);
    const auto agrees = [&](const auto& f) {
        ints wanted(x.size());
        std::ranges::transform(x, y, wanted.begin(), f);
        return f(a, b).to_host() == wanted;
    };
    CHECK(agrees([](auto u, auto v) { return (u + v) * (u - v) + u / v * 100 + u % v * 1000 + (-u) * (+v); }));
    CHECK(agrees([](auto u, auto v) { return (u & v) + 3 * (u | v) + 5 * (u ^ ~v) + 7 * (u >> v) + (9 << v); }));
    CHECK(agrees([](auto u, auto v) {
        return (u < v) + 2 * (u <= 5) + 4 * (0 > u) + 8 * (u >= v) + 16 * (u == 5 * v) + 32 * (u != 0) + 64 * !u;
    }));
    CHECK(agrees([](auto u, auto v) { return (u > 0 && v > 1) + 2 * (u == 0 || v == 4); }));

    buffer c = +a;
    c += b;
    c *= 3;
    c(cut(2)) -= 1;
    c <<= 1;
    c %= 50;
    CHECK(c.to_host() == ints{-30, 18, 34, 44});
}

TEST_CASE("cond, && and || guard what they do not select") {
    const provider p = default_provider();
    const auto a = p.upload(ints{6, 7, 8}), b = p.upload(ints{3, 0, 2});
    CHECK(cond(b != 0, a / b, -1).to_host() == ints{2, -1, 4});
    CHECK((b != 0 && a / b > 2).to_host() == bools{false, false, true});
    CHECK((b == 0 || a % b != 0).to_host() == bools{false, true, false});
}

TEST_CASE("built-in functions and casts work on each element") {
    const provider p = default_provider();
    const auto x = p.upload(floats{-2.5F, 4, 300});
    CHECK((floor(x) + fmax(x, 0.0F) + clamp(x, 0.0F, 5.0F) + fma(x, x, 1.0F)).to_host() == floats{4.25F, 29, 90606});
    CHECK(pow(x, 2.0F).to_host() == floats{6.25F, 16, 90000});
    CHECK(pow(x, 3.0F)(1).value() == doctest::Approx(64));
    CHECK(isnan(sqrt(x)).to_host() == bools{true, false, false});
    CHECK(cast<int>(x).to_host() == ints{-2, 4, 300});
    CHECK(saturate_cast<std::uint8_t>(x).to_host() == std::vector<std::uint8_t>{0, 4, 255});
    CHECK(bit_cast<std::uint32_t>(x)(1).value() == 0x40800000U);
}

TEST_CASE("elements may be vectors and complex numbers") {
    const provider p = default_provider();
    const auto points = p.upload(std::vector<float2>{{3, 4}, {-3, 0}});
    CHECK(dot(points, points).to_host() == floats{25, 9});
    const float2 centre = mean(points * 2.0F).value();
    CHECK(floats{centre.x, centre.y} == floats{0, 4});

    using complex = std::complex<float>;
    const auto z = p.upload(std::vector<complex>{{1, 2}, {3, -2}});
    CHECK(sum(z * conj(z) + imag(z)).value() == complex(18, 0));
    CHECK(variance(z).value() == 5);
}

TEST_CASE("a field is read and written in place") {
    const auto grains = default_provider().upload(std::vector<grain>{{1, 2}, {2, 4}, {3, 8}});
    field(grains, &grain::mass)(every(2)) *= field(grains, &grain::id)(cut(1));
    CHECK(grains.to_host() == std::vector<grain>{{1, 4}, {2, 4}, {3, 24}});
    CHECK(field(shifted(grains, 0, 1), &grain::id).to_host() == ints{3, 1, 2});
}

TEST_CASE("elementwise takes any function of the language") {
    const provider p = default_provider();
    const auto x = p.upload(ints{1, 6, 27});
    const auto collatz_steps = [](val<int> start) {
        var<int> n = start;
        var<int> steps = 0;
        while_([&] { return n != 1; }, [&] { n = cond(n % 2 == 0, n / 2, 3 * n + 1), ++steps; });
        return val<int>(steps);
    };
    CHECK(elementwise(collatz_steps, x).to_host() == ints{0, 8, 111});
    CHECK(sum(elementwise([](auto a, auto b, auto c, auto d) { return a * b + c - d; }, x(every, new_axis), x, 1, 2))
              .value() == 34 * 34 - 9);

    int step = 10;
    const auto add_step = [&](auto a) { return a + step; };
    const auto by_ten = elementwise(add_step, x);
    step = 20;
    CHECK((by_ten * 100 + elementwise(add_step, x)).to_host() == ints{1121, 1626, 3747});
}

TEST_CASE("the algorithms' views are operands, and lower bounds are ignored") {
    const provider p = default_provider();
    const auto x = numbered(p, 4).based(-2);
    CHECK((x + iota<int>(p, 4) * mapped([](auto a) { return a + 1; }, x)).to_host() == ints{0, 3, 8, 15});
    CHECK(x(0).value() == 0);
}

TEST_CASE("shapes are rearranged as NumPy does") {
    const provider p = default_provider();
    const auto a = numbered(p, 2, 3, 2);
    CHECK(transposed(a, {0, 2, 1})(1).to_host() == ints{6, 8, 10, 7, 9, 11});
    CHECK(reshaped(a, -1, 4)(cut(1, std::nullopt, -1), -1).to_host() == ints{7, 3});
    CHECK(concatenate(-1, a(0, 0), 0.5F * a(1, 0), a(0, 1)).to_host() == floats{0, 1, 3, 3.5F, 2, 3});
    CHECK(take(a(0, every, 0), p.upload(ints{-5, 1, 9, 2}, 2, 2)).to_host() == ints{0, 2, 4, 4});
    if (!lacks(&device::has_double)) CHECK(linspace(p, 0, 1, 5).to_host() == doubles{0, 0.25, 0.5, 0.75, 1});
    CHECK(linspace(p, 0.1F, 0.7F, 7)(-1).value() == 0.7F);
    CHECK(linspace(p, 3.0F, 9.0F, 1).to_host() == floats{3});

    const auto seven = a(new_axis, every, new_axis, every, new_axis, every, new_axis) + 1;
    CHECK(seven.rank == 7);
    CHECK(seven.extent(-2) == 2);
    CHECK(seven.size() == 12);
    CHECK(sum(seven, 3).to_host() == longs{9, 12, 27, 30});
}

TEST_CASE("assignment converts and broadcasts, and buffers still share") {
    if (lacks(&device::has_double)) return;
    const provider p = default_provider();
    const auto a = numbered(p, 2, 2);
    buffer<float, 2> made;
    made = a(0) + 0.5;
    CHECK(made.extent(0) == 1);
    CHECK(made.to_host() == floats{0.5F, 1.5F});

    buffer<int, 2> shared, copied = p.zeros<int>(2, 2);
    shared = a;
    copied() = a;
    a() = a(1);
    CHECK(shared.to_host() == ints{2, 3, 2, 3});
    CHECK(copied.to_host() == ints{0, 1, 2, 3});
}

TEST_CASE("a variance is accurate far from zero") {
    const provider p = default_provider();
    const auto x = cast<float>(iota<int>(p, 1 << 20) % 2) + 1e6F;
    CHECK(stddev(x).value() == doctest::Approx(0.5).epsilon(1e-3));
}

TEST_CASE("products, running sums and transforms are expressions") {
    const provider p = default_provider();
    const auto a = numbered<float>(p, 2, 2, 3);
    const auto v = p.upload(floats{1, 0, 2});
    CHECK(matmul(v, v).value() == 5);
    CHECK(matmul(a, v).to_host() == floats{4, 13, 22, 31});
    CHECK(matmul(a, transposed(a(0))).to_host() == floats{5, 14, 14, 50, 23, 86, 32, 122});
    CHECK(cumsum(a(0) > 1).to_host() == longs{0, 0, 1, 2, 3, 4});
    CHECK(cumsum(a(1), 0).to_host() == floats{6, 7, 8, 15, 17, 19});
    CHECK(rfft(a).extent(2) == 2);
    CHECK(real(fft(a, {0, 2}))(1, 1, 0).value() == doctest::Approx(-18));
    CHECK(amax(abs(ifft(fft(a, {1}), {1}) - a)).value() < 1e-5F);
}

TEST_CASE("an array prints in nested brackets, and a long one by its ends") {
    const provider p = default_provider();
    CHECK(printed(numbered(p, 2, 3) * 4) == "[[0, 4, 8],\n [12, 16, 20]]");
    CHECK(printed(sum(numbered(p, 4))) == "6");
    CHECK(printed(numbered(p, 2000)) == "[0, 1, 2, ..., 1997, 1998, 1999]");
    CHECK(printed(numbered(p, 4)(cut(4))) == "[]");
}
