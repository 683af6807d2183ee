#include "shapes.hpp"

#include <quoth/algorithm/random.hpp>
#include <quoth/algorithm/search.hpp>

TEST_CASE_TEMPLATE("uniform numbers are those of philox, in any slice", T, float, double) {
    if (sizeof(T) == 8 && lacks(&device::has_double)) return;
    constexpr std::size_t n = 9001;
    const std::uint64_t seed = 0x123456789abcdef;
    const auto wanted = after(std::vector<T>(n), [&](_1D, array<T> a) {
        philox rng(seed, 0);
        for (auto i : loop(a.size())) a[i] = rng.uniform<T>();
    });
    for_each_shape([&](const provider& p) {
        for (const std::size_t first : {0U, 1U}) {
            const auto all = p.filled(T{-1}, n + 2);
            random_uniform(all.slice(first, n), seed);
            CHECK(all.slice(first, n).to_host() == wanted);
            CHECK(all.to_host()[first + n] == -1);
        }
    });
}

TEST_CASE("the first uniform float comes from Philox's published value" * doctest::test_suite("races")) {
    const auto first = default_provider().alloc<float>(5);
    random_uniform(first, 0);
    CHECK(first.to_host()[0] == (0x6627e8d5 >> 8) * 0x1p-24F);
}

TEST_CASE_TEMPLATE("normal numbers have the right moments and tails", T, float, double) {
    if (sizeof(T) == 8 && lacks(&device::has_double)) return;
    const auto x = default_provider().alloc<T>(1 << 20);
    random_normal(x, 7);
    const auto n = static_cast<double>(x.size());
    CHECK(std::abs(reduce(x, T{0}) / n) < 0.004);
    CHECK(std::abs(reduce(mapped(std::multiplies<>{}, x, x), T{0}) / n - 1) < 0.006);
    CHECK(std::abs(static_cast<double>(count_if(x, [](auto v) { return abs(v) > 2; })) / n - 0.0455) < 0.001);
}
