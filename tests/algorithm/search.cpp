#include "shapes.hpp"

#include <quoth/algorithm/binary_search.hpp>
#include <quoth/algorithm/find.hpp>

TEST_CASE("the bounds agree with the standard library's" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes(9000)) {
            CAPTURE(n);
            ints sorted = noise(n, 0, 900), lower, upper;
            std::ranges::sort(sorted);
            const ints values = noise(n / 2 + 3, -20, 920);
            for (const int x : values) {
                lower.push_back(static_cast<int>(std::ranges::lower_bound(sorted, x) - sorted.begin()));
                upper.push_back(static_cast<int>(std::ranges::upper_bound(sorted, x, by_tens) - sorted.begin()));
            }
            const auto table = unaligned(p, sorted), in = unaligned(p, values), out = p.alloc<int>(values.size());
            lower_bound(table, in, out);
            CHECK(out.to_host() == lower);
            upper_bound(table, in, in, by_tens);
            CHECK(in.to_host() == upper);
        }
    });
}

TEST_CASE("values that are sorted, or nearly all alike, have their own bounds") {
    for_each_shape([](const provider& p) {
        const ints sorted{10, 20, 20, 30};
        ints values = noise(5000, 0, 40), lower, upper;
        std::sort(values.begin(), values.begin() + 3000);
        for (std::size_t i = 3000; i < values.size(); ++i) values[i] = i % 37 == 0 ? values[i] : 20;
        for (const int x : values) {
            lower.push_back(static_cast<int>(std::ranges::lower_bound(sorted, x) - sorted.begin()));
            upper.push_back(static_cast<int>(std::ranges::upper_bound(sorted, x) - sorted.begin()));
        }
        const auto out = p.alloc<int>(values.size());
        lower_bound(p.upload(sorted), p.upload(values), out);
        CHECK(out.to_host() == lower);
        upper_bound(p.upload(sorted), p.upload(values), out);
        CHECK(out.to_host() == upper);
    });
}

TEST_CASE("many values are found in a large table") {
    for_each_shape([](const provider& p) {
        for (const int n : {32'769, 65'536, 262'143}) {
            const auto out = p.alloc<int>(3 * n + 5);
            lower_bound(mapped([](auto i) { return i * 3 + 2; }, iota<int>(p, n)), iota<int>(p, out.size()), out);
            CHECK(std::ranges::equal(out.to_host(), counting(out.size()), {}, {},
                                     [&](int x) { return std::min(x / 3, n); }));
        }
    });
}

TEST_CASE("a search of what is not sorted stays within it" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        const auto mixed = p.upload(noise(1001, 0, 900)), out = p.alloc<int>(1001);
        lower_bound(mixed, mixed, out);
        CHECK(std::ranges::all_of(out.to_host(), [](int i) { return i >= 0 && i <= 1001; }));
    });
}

TEST_CASE("searches put NaNs last, as sort does, and compare mixed types as C++ does") {
    const provider p = default_provider();
    const auto table = p.upload(floats{-1, 0, 2, NAN, NAN});
    const auto out = p.alloc<int>(3);
    lower_bound(table, p.upload(floats{-0.0F, INFINITY, NAN}), out);
    CHECK(out.to_host() == ints{1, 3, 3});
    upper_bound(table, p.upload(floats{-0.0F, INFINITY, NAN}), out);
    CHECK(out.to_host() == ints{2, 3, 5});
    CHECK(is_sorted(table));
    CHECK_FALSE(is_sorted(p.upload(floats{1, NAN, 2})));
    lower_bound(iota<int>(p, 10), p.upload(floats{0.5F, 3, 99}), out);
    CHECK(out.to_host() == ints{1, 3, 10});
    CHECK(is_refused([&] { lower_bound(iota<int>(p, 128), out, p.alloc<std::int8_t>(3)); }, "cannot hold"));
}

TEST_CASE("find_if and its kin find the first, wherever it is" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        const auto is_negative = [](auto x) { return x < 0; };
        for (const std::size_t n : boundary_sizes())
            for (const std::size_t at : {std::size_t{0}, n / 3, n - 1, n}) {
                INFO(at, " of ", n);
                ints host = counting(n);
                const auto whole = p.upload(host);
                if (at < n) host[at] = host[(at + n) / 2] = -1;
                const auto in = unaligned(p, host);
                CHECK(find_if(in, is_negative) == std::min(at, n));
                CHECK(any_of(in, is_negative) == (at < n));
                CHECK(none_of(in, is_negative) == (at >= n));
                CHECK(all_of(in, is_negative) == std::ranges::all_of(host, is_negative));
                CHECK(quoth::equal(in, whole) == (at >= n));
                CHECK(is_sorted(in) == std::ranges::is_sorted(host));
            }
    });
}

TEST_CASE("equal refuses inputs of different shapes") {
    const provider p = default_provider();
    CHECK(is_refused([&] { quoth::equal(p.zeros<int>(2, 3), p.zeros<int>(3, 2)); }, "2 x 3"));
}
