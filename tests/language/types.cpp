// Structs, tuples, vectors and complex numbers: the host and the device agree on their layout and their operators.
#include "probe.hpp"

namespace layouts {

enum class phase : std::uint8_t { gas, liquid };
enum colour { red, green = 5 };

struct padded {
    std::int8_t tag;
    std::int64_t weight;
    bool operator==(const padded&) const = default;
};

struct body {
    float3 pos;
    padded inner;
    bool alive;
    phase state;
    std::array<std::int16_t, 3> hits;
    std::pair<char, std::complex<float>> wave;
    int grid[2][2];
    bool operator==(const body&) const = default;
};

#pragma pack(push, 1)
struct packed {
    char first;
    int second;
    std::int16_t third;
    bool operator==(const packed&) const = default;
};
#pragma pack(pop)

struct alignas(32) spaced {
    char first;
    alignas(8) char second;
    bool operator==(const spaced&) const = default;
};

/// Its members have names that OpenCL C or Quoth has a use for.
template <class T>
struct clashing {
    T half, global, val, M_E_;
    bool operator==(const clashing&) const = default;
};

using row = std::tuple<std::int8_t, std::int64_t, std::pair<int, float>, bool>;

const body sample{{1, 2, 3}, {-1, 25}, true, phase::gas, {7, 8, 9}, {'w', {0.5f, -2}}, {{1, 2}, {3, 4}}};

}  // namespace layouts

QUOTH_STRUCT(layouts::padded, tag, weight);
QUOTH_STRUCT(layouts::body, pos, inner, alive, state, hits, wave, grid);
QUOTH_STRUCT(layouts::packed, first, second, third);
QUOTH_STRUCT(layouts::spaced, first, second);
QUOTH_STRUCT(layouts::clashing<short>, half, global, val, M_E_);

using namespace layouts;

TEST_CASE("nested structs are elements, parameters, variables and results") {
    const auto heavier = device_function("heavier", [](val<body> b) {
        var<body> copy = b;
        copy.inner.weight *= 2;
        return val<body>(copy);
    });
    std::vector<body> bodies(4, sample);
    bodies[1].alive = false;
    default_provider()
        .compile(quote([&](_1D r, val<bool> flag, val<body> passed, val<phase> next, array<body> b) {
            if_(b[r].alive && flag, [&] {
                b[r].pos.y += 10;
                b[r].inner.weight *= b[r].inner.tag;
                b[r].state = next;
                b[r].hits[r.global_id()] = 0;
                b[r].wave.second = conj(b[r].wave.second);
                b[r].grid[1][0] = passed.grid[0][1];
            }).else_([&] { b[3] = heavier(passed); });
        }))
        .kernel(_1D(3), true, sample, phase::liquid, bodies);
    CHECK(bodies[2] == body{{1, 12, 3}, {-1, -25}, true, phase::liquid, {7, 8, 0}, {'w', {0.5f, 2}}, {{1, 2}, {2, 4}}});
    CHECK(bodies[1].pos == sample.pos);
    body doubled = sample;
    doubled.inner.weight = 50;
    CHECK(bodies[3] == doubled);
}

TEST_CASE("tuples, arrays, vectors and complex numbers are parameters too") {
    using shorts = std::array<short, 3>;
    using complex = std::complex<float>;
    using all = std::tuple<row, shorts, float3, complex, char16>;
    const all sent{{1, 2, {3, 4}, true}, {5, 6, 7}, {8, 9, 10}, {11, 12}, {13, 14, 15, 16, 17}};
    std::vector<all> got(2);
    const auto kernel = default_provider()
                            .compile(quote([](_1D r, val<row> a, val<shorts> b, val<float3> c, val<complex> d,
                                              val<char16> e, array<all> out) { out[r] = make<all>(a, b, c, d, e); }))
                            .kernel;
    std::apply([&](const auto&... parts) { kernel(_1D(2), parts..., got); }, sent);
    CHECK(got[1] == sent);
}

TEST_CASE("packed members lie where the host has them, and only llvmpipe refuses to copy such a struct") {
    CHECK(after(std::vector<packed>{{1, 2, 3}, {4, 5, 6}}, [](_1D, array<packed> a) {
              a[1].second += a[0].second * a[1].third;
          }) == std::vector<packed>{{1, 2, 3}, {4, 17, 6}});
    const std::string refusal = message_of<device_error>([] {
        probe::run([](probe& t) {
            const auto tight = t.given(packed{1, 2, 3});
            t.equal(make<packed>(tight.third, tight.second + 5, tight.first), packed{3, 7, 1});
            t.equal(bit_cast<std::array<std::uint8_t, 7>>(tight), {1, 2, 0, 0, 0, 3, 0});
        });
    });
    CHECK((on_llvmpipe() ? has(refusal, "copies a packed struct") : refusal.empty()));
}

TEST_CASE("over-aligned and oddly named members lie where the host has them") {
    probe::run([](probe& t) {
        const auto loose = t.given(spaced{1, 2});
        t.equal(make<spaced>(loose.second, loose.first), spaced{2, 1});
        const auto odd = t.given(clashing<short>{1, 2, 3, 4});
        t.equal(make<clashing<short>>(odd.M_E_, odd.val, odd.global, odd.half), clashing<short>{4, 3, 2, 1});
        t.equal(val<body>(sample), sample);
        t.equal(constant_array<body>{body{}, sample}[t.given(1)], sample);
        t.equal(var<body>(), body{});
    });
}

TEST_CASE("constant data keeps the padding of its 3-vectors, which NVIDIA's compiler drops") {
    probe::run([](probe& t) {
        const std::array<float3, 4> corners{{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}}};
        t.equal(constant_array<float3>(corners)[t.given(2)], corners[2]);
        t.equal(constant_array<std::pair<uchar3, char>>{{{1, 2, 3}, 4}, {{5, 6, 7}, 8}}[t.given(1)].second, char{8});
        var<std::array<float3, 4>> own = corners;
        t.equal(own[t.given(3)], corners[3]);
        var<body> one = sample;
        t.equal(one.grid[t.given(1)][t.given(0)], 3);
    });
}

TEST_CASE("a copy of a struct keeps its members when the original changes") {
    probe::run([](probe& t) {
        private_array<body> a(2);
        const auto one = t.given(1);
        a[one] = t.given(sample);
        auto copy = a[1];
        a[one].hits[one] = 0;
        a[one].pos[one] = 0;
        a[one].inner = padded{5, 6};
        t.equal(copy.hits[one], std::int16_t{8});
        t.equal(copy.pos[one], 2.0f);
        t.equal(copy.inner, padded{-1, 25});
        t.equal(a[1].hits, {7, 0, 9});
        t.equal(a[1].pos, float3{1, 0, 3});
        auto [tag, weight] = a[1].inner;
        t.equal(tag + weight, std::int64_t{11});
    });
}

TEST_CASE("tuples, pairs, arrays and enums") {
    probe::run([](probe& t) {
        var<row> v = t.given(row{1, 25, {3, 4.5f}, true});
        auto [small, big, both, flag] = val<row>(v);
        get<1>(v) = big + small;
        get<2>(v) = make<std::pair<int, float>>(both.first * 2, both.second);
        get<3>(v) = !flag;
        t.equal(v, row{1, 26, {6, 4.5f}, false});
        t.equal(big, std::int64_t{25});
        auto& [first, second, third, fourth] = v;
        first = 9;
        t.equal(get<0>(v), std::int8_t{9});
        t.equal(constant_array<row>{row{1, 2, {3, 4}, true}}[t.given(0)], row{1, 2, {3, 4}, true});

        using pair = std::pair<int, float>;
        t.equal(t.given(pair{1, 9}) < t.given(pair{2, 0}), true);
        t.equal(t.given(pair{1, 9}) <= pair{1, 8}, false);
        t.equal(t.given(std::array{1, 2, 3}) != std::array{1, 2, 3}, false);
        t.equal(val<pair>(t.given(std::pair<char, int>{1, 2})), pair{1, 2});
        t.equal(t.given(green) + 1, 6);
        t.equal(t.given(phase::liquid) == phase::liquid, true);
        t.equal(cast<phase>(t.given(1)), phase::liquid);
    });
}

TEST_CASE("vectors of every width follow OpenCL") {
    probe::run([](probe& t) {
        const auto v = t.given(float4{1, 2, 3, 4});
        t.equal(swizzle<3, 2, 1, 0>(v) * 2 + v, float4{9, 8, 7, 6});
        t.equal(swizzle<2, 0>(v), float2{3, 1});
        t.equal(1.0f - swizzle<0, 1, 2>(v), float3{0, -1, -2});
        t.equal(v[t.given(2)] + v.w, 7.0f);
        t.equal(v > 2.0f, int4{0, 0, -1, -1});
        t.equal(select(v, -v, v > 2.0f), float4{1, 2, -3, -4});
        t.equal(cast<int4>(v * 1.5f), int4{1, 3, 4, 6});
        t.equal(saturate_cast<uchar4>(v * 100), uchar4{100, 200, 255, 255});
        t.equal(t.given(uchar2{200, 1}) + 100, uchar2{44, 101});
        t.equal(t.given(char2{1, 2}) == t.given(char2{1, 3}), char2{-1, 0});
        t.equal(!t.given(long2{0, 7}), long2{-1, 0});
        t.equal(t.given(ulong3{1, 2, 3}) << 32, ulong3{1ULL << 32, 2ULL << 32, 3ULL << 32});
        t.equal(1 << t.given(int2{1, 2}), int2{2, 4});
        var<short8> eight = t.given(short8{0, 1, 2, 3, 4, 5, 6, 7});
        eight %= 4;
        eight[t.given(7)] = 70;
        eight.x -= 1;
        t.equal(eight, short8{-1, 1, 2, 3, 0, 1, 2, 70});
        const auto sixteen = t.given(uint16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
        t.equal(swizzle<15, 10, 4>(sixteen), uint3{15, 10, 4});
        t.equal(get<11>(sixteen), 11U);
        t.equal(bit_cast<uchar4>(t.given(0x04030201)), uchar4{1, 2, 3, 4});
    });
}

TEST_CASE("as<T>() names the same bytes") {
    CHECK(after(counting<float>(9), [](_1D, array<float> a) {
              a.as<float4>()[1] *= 2.0f;
              a[0] = 1;
              a.as<int>()[0] += 1 << 23;
              a[1] = a[0] + a[4];
              a[8] = a.as<float4>().size();
          }) == floats{2, 10, 2, 3, 8, 10, 12, 14, 2});
}

TEST_CASE("complex numbers") {
    using complex = std::complex<float>;
    probe::run([](probe& t) {
        const complex a{1, 2}, b{3, -1}, huge{3e30f, 4e30f};
        const auto x = t.given(a), y = t.given(b);
        t.equal(x * conj(y) - y, a * conj(b) - b);
        t.equal(2.0f * -x + 1.0f, 2.0f * -a + 1.0f);
        t.equal(x == y, false);
        t.equal(norm(x) + real(y) + y.imag(), 7.0f);
        t.near(x / y, a / b);
        t.near(1.0f / x, 1.0f / a);
        t.near(x / t.given(huge), a / huge);
        t.near(abs(x), abs(a));
        t.near(arg(y), arg(b));
        t.near(exp(x), exp(a));
        t.near(log(y), log(b));
        t.near(polar(2.0f, x.real()), std::polar(2.0f, 1.0f));
    });
}

TEST_CASE("the host's own compounds keep their operators, though the device could not hold them") {
    using scored = std::pair<long double, std::size_t>;
    static_assert(!storable<scored> && !storable<std::tuple<>> && !storable<std::array<int, 0>>);
    static_assert(!storable<std::optional<std::string>> && !storable<std::variant<int, int*>>);
    static_assert(!storable<std::array<std::tuple<int, std::string>, 2>> && !storable<std::complex<long double>>);
    CHECK(std::max(scored(1, 2), scored(1, 3)).second == 3);
    CHECK(std::min(std::tuple<std::string>("b"), std::tuple<std::string>("a")) == std::tuple<std::string>("a"));
    CHECK(std::complex<long double>(1, 2) * 2.0L == std::complex<long double>(2, 4));
    CHECK((std::optional<std::string>("a") < std::optional<std::string>("b")));
}
