#include "shapes.hpp"

#include <quoth/algorithm/sort.hpp>

namespace {

/// Checks a sort with each key's first position as its value, which shows that it is stable.
template <class K, class Less, class HostLess>
void check_order(const provider& p, const std::vector<K>& keys, Less less, HostLess host_less) {
    ints wanted = counting(keys.size());
    const auto order = unaligned(p, wanted);
    const auto sorted = unaligned(p, keys);
    sort_by_key(sorted, order, less);
    std::ranges::stable_sort(wanted, host_less, [&](int i) { return keys[static_cast<std::size_t>(i)]; });
    CHECK(order.to_host() == wanted);
    const std::vector<K> got = sorted.to_host();
    CHECK(std::ranges::equal(got, wanted, [&](const K& key, int i) {
        if constexpr (std::is_floating_point_v<K>)
            return std::bit_cast<std::array<char, sizeof(K)>>(key) ==
                   std::bit_cast<std::array<char, sizeof(K)>>(keys[static_cast<std::size_t>(i)]);
        else
            return key == keys[static_cast<std::size_t>(i)];
    }));
}

template <class Real>
std::vector<Real> awkward_reals(std::size_t n) {
    using limits = std::numeric_limits<Real>;
    const std::array<Real, 7> special{
        limits::quiet_NaN(), limits::infinity(), limits::max(), limits::denorm_min(), 0, 1, Real{1} / 3};
    std::vector<Real> values;
    for (const int x : noise(n, 0, 39))
        values.push_back(std::copysign(x < 14 ? special.at(static_cast<std::size_t>(x / 2)) : static_cast<Real>(x) / 7,
                                       static_cast<Real>(x % 2 - 0.5)));
    return values;
}

template <class Less>
auto nans_last(Less less) {
    return [=](auto a, auto b) { return !std::isnan(a) && (std::isnan(b) || less(a, b)); };
}

}  // namespace

TEST_CASE("sort agrees with the standard library at every size" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes()) {
            CAPTURE(n);
            ints host = noise(n, -1'000'000'000, 1'000'000'000);
            const auto all = p.filled(5, n + 2), keys = all.slice(1, n);
            keys.write(host);
            sort(keys);
            std::ranges::sort(host);
            host.insert(host.begin(), 5);
            host.push_back(5);
            CHECK(all.to_host() == host);
        }
    });
}

TEST_CASE("sorts are stable at every size, descending and with a comparator" * doctest::test_suite("races")) {
    const auto by_size = [](auto a, auto b) { return a * a < b * b; };
    for_each_shape([&](const provider& p) {
        for (const std::size_t n : boundary_sizes(140'000)) {
            CAPTURE(n);
            const ints host = noise(n, -128, 127);
            check_order(p, std::vector<std::int8_t>(host.begin(), host.end()), std::greater<>{}, std::greater<>{});
            check_order(p, host, by_size, by_size);
        }
    });
}

TEST_CASE("sorts take input that is in order, reversed, or in order but for one key") {
    constexpr int n = 70'001;
    const auto by_halves = [](auto a, auto b) { return a / 2 < b / 2; };
    const provider p = default_provider();
    for (const int odd_one : {-1, 1, 8192, 35'001, n - 1}) {
        CAPTURE(odd_one);
        ints host(n);
        for (int i = 0; int& each : host) each = i++ / 3 * 50 - 1000;
        if (odd_one >= 0) host[static_cast<std::size_t>(odd_one)] -= 70;
        check_order(p, host, std::less<>{}, std::less<>{});
        check_order(p, host, std::greater<>{}, std::greater<>{});
        check_order(p, host, by_halves, by_halves);
    }
}

TEST_CASE("-0.0 equals 0.0, and NaNs go last in both directions") {
    for_each_shape([](const provider& p) {
        check_order(p, awkward_reals<float>(20'011), std::less<float>{}, nans_last(std::less<>{}));
        if (lacks(&device::has_double)) return;
        check_order(p, awkward_reals<double>(20'011), std::greater<>{}, nans_last(std::greater<>{}));
    });
}

TEST_CASE("floats with no -0.0 and no NaN come back with their own bits") {
    for_each_shape([](const provider& p) {
        const auto check = [&]<class Real>(std::vector<Real> host, auto less) {
            std::erase_if(host, [](Real x) { return std::isnan(x) || (x == 0 && std::signbit(x)); });
            for (const int x : noise(30'000, -1'000'000'000, 1'000'000'000)) host.push_back(static_cast<Real>(x) / 7);
            check_order(p, host, less, less);
            const auto keys = p.upload(host);
            sort(keys, less);
            std::ranges::sort(host, less);
            CHECK(std::ranges::equal(std::as_bytes(std::span<const Real>(keys.to_host())),
                                     std::as_bytes(std::span(host))));
        };
        check(awkward_reals<float>(3000), std::greater<>{});
        if (!lacks(&device::has_double)) check(awkward_reals<double>(3000), std::less<>{});
    });
}

TEST_CASE("floats with no values keep equal ones in their order too") {
    for_each_shape([](const provider& p) {
        floats host = awkward_reals<float>(3000);
        for (const int x : noise(40'000, -1'000'000'000, 1'000'000'000))
            host.push_back(x % 500 == 0 ? 0.0F * static_cast<float>(x) : std::bit_cast<float>(x * 2 + 1));
        const auto keys = p.upload(host);
        sort(keys);
        std::ranges::stable_sort(host, nans_last(std::less<>{}));
        CHECK(std::ranges::equal(keys.to_host(), host,
                                 [](float a, float b) { return std::bit_cast<int>(a) == std::bit_cast<int>(b); }));
    });
}

TEST_CASE("keys may be tuples, and keys or values too large for a tile") {
    for_each_shape([](const provider& p) {
        std::vector<std::tuple<std::int16_t, std::int64_t>> rows;
        for (const int x : noise(9001, -500, 500)) rows.emplace_back(x % 7, x / 3);
        check_order(p, rows, std::less<>{}, std::less<>{});

        auto bulk = random_bulk(9001);
        const auto by_shift = [](const auto& a, const auto& b) { return a.map.shift % 1000U < b.map.shift % 1000U; };
        std::vector<std::uint16_t> keys;
        keys.reserve(bulk.size());
        for (const bulky& each : bulk) keys.push_back(static_cast<std::uint16_t>(each.map.shift % 1000));
        const auto as_keys = p.upload(bulk), as_values = p.upload(bulk);
        sort(as_keys, by_shift);
        sort_by_key(p.upload(keys), as_values);
        std::ranges::stable_sort(bulk, by_shift);
        CHECK(as_keys.to_host() == bulk);
        CHECK(as_values.to_host() == bulk);
    });
}
