// `half` and `bfloat16`. The host is judged by the formats' definitions, and the device by the host.
#include "probe.hpp"

namespace {

template <class Small>
Small with_bits(int bits) {
    return std::bit_cast<Small>(static_cast<std::uint16_t>(bits));
}

template <class Small>
int bits_of(Small x) {
    return std::bit_cast<std::uint16_t>(x);
}

template <class Small>
std::vector<Small> all_values() {
    std::vector<Small> all;
    for (int bits = 0; bits <= UINT16_MAX; ++bits) all.push_back(with_bits<Small>(bits));
    return all;
}

/// The value of a positive number by the format's definition. That of infinity is the next power of two.
template <class Small>
double defined_value(int bits) {
    constexpr int fraction_bits = std::numeric_limits<Small>::digits - 1, bias = std::is_same_v<Small, half> ? 15 : 127;
    const int exponent = bits >> fraction_bits, fraction = bits & ((1 << fraction_bits) - 1);
    return std::ldexp(fraction + (exponent != 0 ? 1 << fraction_bits : 0),
                      std::max(exponent, 1) - bias - fraction_bits);
}

/// Values on and beside each point half way between two `Small`s, and what they must round to.
template <class Small, class Wide>
struct boundaries {
    std::vector<Wide> given;
    std::vector<Small> rounded;

    boundaries() {
        for (int below = 0; below < bits_of(std::numeric_limits<Small>::infinity()); ++below) {
            const double middle = (defined_value<Small>(below) + defined_value<Small>(below + 1)) / 2;
            // Nearer to 0, an integer's neighbours are not between the same two.
            if (std::is_integral_v<Wide> && (middle - defined_value<Small>(below) < 2 ||
                                             middle >= std::ldexp(1, std::numeric_limits<Wide>::digits)))
                continue;
            const auto tie = static_cast<Wide>(middle);
            add(beside(tie, -1), below);
            add(tie, below + below % 2);
            add(beside(tie, 1), below + 1);
        }
    }

private:
    static Wide beside(Wide x, int side) {
        if constexpr (std::is_integral_v<Wide>)
            return side > 0 ? x + 1 : x - 1;
        else
            return std::nextafter(x, side > 0 ? std::numeric_limits<Wide>::infinity() : 0);
    }
    void add(Wide x, int bits) {
        given.push_back(x);
        rounded.push_back(with_bits<Small>(bits));
        if constexpr (std::is_signed_v<Wide>) {
            given.push_back(-x);
            rounded.push_back(with_bits<Small>(bits | 0x8000));
        }
    }
};

/// The same bits, or both NaN.
template <class Real>
bool identical(Real a, Real b) {
    return std::isnan(+a) ? std::isnan(+b) : a == b && std::signbit(+a) == std::signbit(+b);
}

template <class Real>
std::size_t differences(const std::vector<Real>& got, const std::vector<Real>& wanted) {
    REQUIRE(got.size() == wanted.size());
    REQUIRE(!got.empty());
    std::size_t count = 0;
    for (std::size_t i = 0; i < got.size(); ++i)
        if (!identical(got[i], wanted[i]) && count++ == 0) MESSAGE("at ", i, ": ", +got[i], " for ", +wanted[i]);
    return count;
}

/// Converted `Lanes` at a time. The number of elements is rounded up to whole vectors.
template <class To, int Lanes = 1, class From>
std::vector<To> on_device(std::vector<From> given) {
    const std::size_t count = given.size(), items = (count + Lanes - 1) / Lanes;
    given.resize(items * Lanes);
    std::vector<To> out(given.size());
    const auto convert = [](_1D r, array<const From> from, array<To> to) {
        if constexpr (Lanes == 1)
            to[r] = from[r];
        else
            to.template as<vec<To, Lanes>>()[r] = cast<vec<To, Lanes>>(from.template as<vec<From, Lanes>>()[r]);
    };
    default_provider().compile(quote(convert)).kernel(_1D(items), given, out);
    out.resize(count);
    return out;
}

template <class To, class From>
std::vector<To> on_host(const std::vector<From>& given) {
    return {given.begin(), given.end()};
}

template <class Small, class Wide>
void check_boundaries() {
    const boundaries<Small, Wide> cases;
    CHECK(differences(on_host<Small>(cases.given), cases.rounded) == 0);
    if constexpr (sizeof(Wide) <= 8) CHECK(differences(on_device<Small>(cases.given), cases.rounded) == 0);
}

}  // namespace

struct weighted {
    half value;
    std::uint8_t tag;
    bfloat16 weight;
    half3 direction;
};
QUOTH_STRUCT(weighted, value, tag, weight, direction);

TEST_SUITE_BEGIN("exhaustive");

TEST_CASE_TEMPLATE("all 65,536 values widen exactly, and come back", Small, half, bfloat16) {
    const std::vector<Small> all = all_values<Small>();
    const int infinite = bits_of(std::numeric_limits<Small>::infinity());
    floats defined;
    for (const Small each : all) {
        const int magnitude = bits_of(each) & 0x7fff;
        const float size = magnitude > infinite    ? NAN
                           : magnitude == infinite ? INFINITY
                                                   : static_cast<float>(defined_value<Small>(magnitude));
        defined.push_back(magnitude == bits_of(each) ? size : -size);
    }
    CHECK(differences(on_host<float>(all), defined) == 0);
    CHECK(differences(on_device<float>(all), defined) == 0);
    CHECK(differences(on_device<float, 8>(all), defined) == 0);
    CHECK(differences(on_host<Small>(defined), all) == 0);
    CHECK(differences(on_device<Small>(defined), all) == 0);
    using other = std::conditional_t<std::is_same_v<Small, half>, bfloat16, half>;
    CHECK(differences(on_device<other>(all), on_host<other>(defined)) == 0);
}

TEST_CASE_TEMPLATE("floats and integers round to nearest even at every boundary", Small, half, bfloat16) {
    check_boundaries<Small, float>();
    check_boundaries<Small, int>();
    check_boundaries<Small, unsigned>();
    check_boundaries<Small, std::int64_t>();
    check_boundaries<Small, std::uint64_t>();
    check_boundaries<Small, long double>();
    const boundaries<Small, float> cases;
    CHECK(differences(on_device<Small, 4>(cases.given), cases.rounded) == 0);
    const floats beyond{std::numeric_limits<float>::max(), -1e-45F, std::bit_cast<float>(0x7f800001U),
                        std::bit_cast<float>(0xffffffffU)};
    CHECK(differences(on_device<Small>(beyond), {INFINITY, -0.0F, NAN, NAN}) == 0);
    CHECK(differences(on_host<Small>(beyond), {INFINITY, -0.0F, NAN, NAN}) == 0);
}

TEST_CASE_TEMPLATE("a double is rounded once", Small, half, bfloat16) {
    if (lacks(&device::has_double)) return;
    check_boundaries<Small, double>();
    CHECK(differences(on_device<Small, 2>(std::vector{1e300, -1e-300, std::nan("")}), {INFINITY, -0.0F, NAN}) == 0);
}

TEST_SUITE_END();

TEST_CASE("the limits are those of the formats") {
    using of_half = std::numeric_limits<half>;
    CHECK(floats{of_half::max(), of_half::lowest(), of_half::min(), of_half::denorm_min(), of_half::epsilon(),
                 of_half::round_error()} == floats{65504, -65504, 0x1p-14F, 0x1p-24F, 0x1p-10F, 0.5F});
    using of_bfloat = std::numeric_limits<bfloat16>;
    CHECK(floats{of_bfloat::max(), of_bfloat::min(), of_bfloat::epsilon()} == floats{0x1.fep127F, 0x1p-126F, 0x1p-7F});
    CHECK(std::isnan(of_half::quiet_NaN()));
    static_assert(half(0.5F) + bfloat16(2) == 2.5F && half{} == 0);
}

TEST_CASE_TEMPLATE("they compute as floats, and round where they are stored", Small, half, bfloat16) {
    probe::run([](probe& on) {
        const Small a = 2048, b = 0.3F;
        const val<Small> x = on.given(a), y = on.given(b);
        on.equal(x + y, a + b);
        on.equal(x * 3, a * 3);
        on.equal(-y, -b);
        on.equal(+y, +b);
        on.equal(x < y, false);
        on.equal(!y, false);
        on.equal(cast<int>(x), 2048);
        on.equal(saturate_cast<std::int8_t>(x), std::int8_t{127});
        on.equal(bit_cast<std::uint16_t>(y), std::bit_cast<std::uint16_t>(b));
        on.equal(max(x, y), 2048.0F);
        on.near(sqrt(y), std::sqrt(b));
        on.equal(cond(x > y, y, x), b);
        on.equal(cond(x > y, y, 1), +b);
        on.equal(val<Small>(0.1) + y, Small(0.1) + b);
        var<Small> kept = y;
        Small mirrored = b;
        const auto change = [](auto& v) { v *= 7, v -= 0.01F, ++v, v /= 3, v--; };
        change(kept), change(mirrored);
        on.equal<Small>(kept, mirrored);
    });
}

TEST_CASE("they are lanes of vectors, and members of structs and tables") {
    probe::run([](probe& on) {
        const val<half4> v = on.given(half4{1, 2048, 0.5F, -3});
        on.equal(v + v * 0.5F, float4{1.5F, 3072, 0.75F, -4.5F});
        on.equal(v > 0, int4{-1, -1, -1, 0});
        on.equal(fabs(v), float4{1, 2048, 0.5F, 3});
        on.equal(swizzle<3, 0>(v), half2{-3, 1});
        on.equal(v[on.given(2)], half(0.5F));
        on.equal(cast<int4>(v), int4{1, 2048, 0, -3});
        on.equal(cast<vec<bfloat16, 4>>(v + 1), vec<bfloat16, 4>{2, 2048, 1.5F, -2});
        var<half4> sum = v;
        sum += 1;
        sum.w = 0.1F;
        on.equal<half4>(sum, half4{2, 2048, 1.5F, 0.1F});

        var<weighted> w = on.given(weighted{1.5F, 9, 257, {1, 2, 3}});
        w.direction *= w.value;
        on.equal<half3>(w.direction, half3{1.5F, 3, 4.5F});
        on.equal(w.weight + w.tag, 265.0F);
        const constant_array<half> table{0.1F, 0.2F};
        on.equal(table[on.given(1)], half(0.2F));
        on.equal(make<std::pair<half, int>>(v.x, 2) < std::pair<half, int>(1, 3), true);
    });
}

TEST_CASE("they are arguments, pass through functions and groups, and need no extension") {
    const auto twice = device_function("twice", [](val<half> x) -> val<half> { return x + x; });
    const auto quoted = quote([&](_1D r, val<half> k, val<bfloat16> b, array<half> a) {
        a[r] = group_inclusive_scan(twice(a[r] * k), std::plus<>{}) + b;
    });
    std::vector<half> values{1, 2, 3, 4};
    default_provider().compile(quoted).kernel(_1D(4, 4), 0.5, bfloat16(100), values);
    CHECK(values == std::vector<half>{101, 103, 106, 110});
    CHECK(!has(quoted.source(), "#pragma"));
}
