// Scans by key, and the algorithms over segments and rows.
#include "shapes.hpp"

#include <quoth/algorithm/argsort.hpp>
#include <quoth/algorithm/scan_by_key.hpp>
#include <quoth/algorithm/segmented.hpp>

namespace {

/// Offsets within `n` elements, of segments of up to `longest`, many of them far shorter or empty.
ints random_offsets(std::size_t n, int longest) {
    std::mt19937 engine(n + static_cast<std::size_t>(longest));
    const int end = static_cast<int>(n - n % 3);
    ints offsets{std::min(static_cast<int>(n % 2), end)};
    while (offsets.back() < end) {
        const auto length =
            static_cast<int>(engine() % static_cast<unsigned>(longest + 1) >> (engine() % 4 == 0 ? engine() % 16 : 0));
        offsets.insert(offsets.end(), engine() % 64 == 0 ? 40 : 1, std::min(offsets.back() + length, end));
    }
    return offsets;
}

template <class T>
void check_scans(const provider& p, const std::vector<T>& values, int length, const T& init) {
    ints keys = noise(values.size(), 1, length);
    std::vector<T> inclusive, exclusive;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const bool begins = i == 0 || keys[i] == 1;
        keys[i] = i == 0 ? 0 : (keys[i - 1] + (begins ? 1 : 0)) % 3;
        exclusive.push_back(begins ? init : then(exclusive.back(), values[i - 1]));
        inclusive.push_back(begins ? values[i] : then(inclusive.back(), values[i]));
    }
    const auto in = unaligned(p, values), out = p.alloc<T>(values.size());
    inclusive_scan_by_key(p.upload(keys), in, out, compose);
    CHECK(out.to_host() == inclusive);
    exclusive_scan_by_key(p.upload(keys), in, in, init, compose);
    CHECK(in.to_host() == exclusive);
}

/// The input has room for `unused` more elements.
template <class T>
void check_reduction(const provider& p, const std::vector<T>& values, const ints& offsets, const T& init,
                     std::size_t unused = 0) {
    std::vector<T> wanted;
    for (std::size_t s = 1; s < offsets.size(); ++s)
        wanted.push_back(std::accumulate(values.begin() + offsets[s - 1], values.begin() + offsets[s], init, compose));
    const auto in = p.alloc<T>(1 + values.size() + unused).slice(1, values.size() + unused);
    const auto out = p.alloc<T>(wanted.size());
    in.slice(0, values.size()).write(values);
    segmented_reduce(in, p.upload(offsets), out, init, compose);
    CHECK(out.to_host() == wanted);
}

template <class T, class Less>
void check_segment_sort(const provider& p, std::vector<T> keys, const ints& offsets, Less less) {
    const auto sorted = unaligned(p, keys);
    segmented_sort(sorted, p.upload(offsets), less);
    for (std::size_t s = 1; s < offsets.size(); ++s)
        std::stable_sort(keys.begin() + offsets[s - 1], keys.begin() + offsets[s], less);
    CHECK(sorted.to_host() == keys);
}

template <class Less>
ints first_of_rows(const ints& all, std::size_t length, std::size_t k, Less less) {
    ints wanted;
    for (std::size_t start = 0; start < all.size(); start += length) {
        ints order = counting(length);
        std::ranges::stable_sort(order, less, [&](int i) { return all[start + static_cast<std::size_t>(i)]; });
        wanted.insert(wanted.end(), order.begin(), order.begin() + static_cast<std::ptrdiff_t>(k));
    }
    return wanted;
}

}  // namespace

TEST_CASE("scans by key agree with a plain loop for short and long runs" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes())
            for (const int length : {1, 100, 50'000}) {
                INFO(n, " in runs of ", length);
                check_scans(p, random_maps(n), length, affine{3, 4});
            }
    });
}

TEST_CASE("segmented_reduce and segmented_sort agree with the standard library" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes())
            for (const int longest : {2, 7, 21, 100, 9000, 500'000}) {
                INFO(n, " in segments of up to ", longest);
                const ints offsets = random_offsets(n, longest);
                check_reduction(p, random_maps(n), offsets, affine{3, 4});
                check_segment_sort(p, noise(n, 0, 999), offsets, by_tens);
            }
    });
}

TEST_CASE("segments may end at any tile's edge, be very long, or be empty by the thousand") {
    for_each_shape([](const provider& p) {
        for (const int edge : {1792, 3840, 8192}) {
            ints offsets{0, edge - 1, edge - 1, 300'000, 300'001, 700'000};
            offsets.insert(offsets.end(), 20'000, 700'000);
            offsets.push_back(700'005);
            // The offsets of a large input are checked beforehand, and those of a small one on the way.
            for (const std::size_t unused : {0U, 100'000U, 17'000'000U}) {
                check_reduction(p, random_maps(700'005), offsets, affine{3, 4}, unused);
                check_reduction(p, random_maps(700'005), {0, edge - 1, 700'000}, affine{3, 4}, unused);
                check_reduction(p, random_maps(700'005), {500'000, 500'000 + edge, 700'000}, affine{3, 4}, unused);
                check_reduction(p, random_maps(9), {9, 9, 9}, affine{3, 4}, unused);
            }
            check_segment_sort(p, noise(700'005, 0, 9999), {0, edge, 2 * edge, 5 * edge + 1, 700'000}, by_tens);
        }
    });
}

TEST_CASE_TEMPLATE("segments of every short length have exact sums, and keep a NaN to themselves", T, int,
                   std::uint64_t, float, double) {
    if (std::is_same_v<T, double> && lacks(&device::has_double)) return;
    const provider p = default_provider();
    ints offsets{0};
    for (int length = 0; length < 200; ++length) offsets.push_back(offsets.back() + length);
    const ints numbers = noise(static_cast<std::size_t>(offsets.back()), 0, 999);
    std::vector<T> values(numbers.begin(), numbers.end());
    values[static_cast<std::size_t>(offsets[50] - 1)] = std::numeric_limits<T>::quiet_NaN();
    const auto out = p.alloc<T>(offsets.size() - 1);
    segmented_reduce(unaligned(p, values), p.upload(offsets), out, 5);
    const std::vector<T> got = out.to_host();
    for (std::size_t s = 0; s < got.size(); ++s) {
        const T wanted = std::accumulate(values.begin() + offsets[s], values.begin() + offsets[s + 1], T{5});
        CHECK_MESSAGE((std::isnan(wanted) ? std::isnan(got[s]) : got[s] == wanted), s);
    }
}

TEST_CASE("keys and segments take elements too large for a tile") {
    for_each_shape([](const provider& p) {
        const std::vector<bulky> bulk = random_bulk(9001);
        check_scans(p, bulk, 300, bulk[7]);
        check_reduction(p, bulk, random_offsets(9001, 900), bulk[7]);
        check_segment_sort(p, bulk, random_offsets(9001, 900),
                           [](auto a, auto b) { return a.map.scale % 64U < b.map.scale % 64U; });
    });
}

TEST_CASE("offsets that decrease or lie outside are refused, with nothing written") {
    const provider p = default_provider();
    const auto data = p.upload(ints{3, 2, 1}), out = p.filled(7, 2);
    CHECK(is_refused([&] { segmented_reduce(data, p.upload(ints{0, 2, 1}), out, 0); }, "offset 2 is 1, after 2"));
    CHECK(is_refused(
        [&] {
            segmented_reduce(data, p.upload(ints{0, 2, 4}), out, 0);
        },
        "offset 2 is 4, but there are 3 elements"));
    CHECK(is_refused([&] { segmented_reduce(data, p.upload(ints{0, 3}), out, 0); }, "2 offsets but 2 results"));
    CHECK(is_refused([&] { segmented_sort(data, p.upload(ints{-1, 3})); }, "offset 0 is -1"));
    CHECK(is_refused([&] { segmented_sort(data, p.upload(std::vector<std::int64_t>{0, INT64_MIN, 3})); }, "offset 1"));
    CHECK(is_refused([&] { segmented_sort(data, p.alloc<int>(0)); }, "no offsets"));
    CHECK(data.to_host() == ints{3, 2, 1});
    CHECK(out.to_host() == ints{7, 7});
}

TEST_CASE("one wrong offset among many keeps every total from being written") {
    for_each_shape([](const provider& p) {
        constexpr int segments = 70'000;
        const auto data = p.filled(1, segments), out = p.filled(7, segments);
        for (const std::size_t place : {0U, 1U, 33'333U, 70'000U})
            for (const int wrong : {-1, INT_MIN, INT_MAX}) {
                ints offsets = counting(segments + 1);
                offsets[place] = wrong;
                CHECK(is_refused([&] { segmented_reduce(data, p.upload(offsets), out, 0); },
                                 "offset " + std::to_string(place) + " is " + std::to_string(wrong)));
            }
        CHECK(out.to_host() == ints(segments, 7));
        segmented_reduce(data, p.upload(counting(segments + 1)), out, 2);
        CHECK(out.to_host() == ints(segments, 3));
    });
}

TEST_CASE("argsort and top_k order each row, stably" * doctest::test_suite("races")) {
    std::vector<std::array<std::size_t, 3>> shapes{{1, 1, 1}, {3, 50, 50}, {2, 1100, 1}};
    if (!under_oclgrind())
        shapes.insert(shapes.end(), {{0, 5, 2},
                                     {2, 5, 0},
                                     {999, 7, 3},
                                     {9, 1, 1},
                                     {1, 8193, 100},
                                     {5, 30'011, 9},
                                     {1, 1 << 20, 1},
                                     {1, 700'001, 100}});
    for_each_shape([&](const provider& p) {
        for (const auto& [rows, length, k] : shapes) {
            const ints host = noise(rows * length, 0, 9999);
            const auto in = p.upload(host, rows, length), order = p.alloc<int>(rows, length);
            argsort(in, order, by_tens);
            CHECK_MESSAGE(order.to_host() == first_of_rows(host, length, length, by_tens), host.size());
            const auto values = p.alloc<int>(rows, k), indices = p.alloc<int>(rows, k);
            top_k(in, values, indices);
            ints wanted = first_of_rows(host, length, k, std::greater<>{});
            CHECK_MESSAGE(indices.to_host() == wanted, host.size());
            for (std::size_t i = 0; i < wanted.size(); ++i)
                wanted[i] = host[i / k * length + static_cast<std::size_t>(wanted[i])];
            CHECK(values.to_host() == wanted);
        }
    });
}

TEST_CASE("top_k takes rows that rise, fall or stay level") {
    constexpr int length = 50'001, k = 150;
    for_each_shape([&](const provider& p) {
        for (const int slope : {1, -1, 0}) {
            ints host(length);
            for (int i = 0; int& each : host) each = slope * (i++ / 7);
            const auto indices = p.alloc<int>(k);
            top_k(p.upload(host), p.alloc<int>(k), indices);
            CHECK(indices.to_host() == first_of_rows(host, length, k, std::greater<>{}));
        }
    });
}

TEST_CASE("top_k gives elements of the row under a comparator that is no order") {
    constexpr int length = 50'001, k = 150;
    const ints host = noise(length, 0, 9999);
    for_each_shape([&](const provider& p) {
        const auto values = p.alloc<int>(k), indices = p.alloc<int>(k);
        top_k(p.upload(host), values, indices, [](auto a, auto b) { return (a + 2 * b) % 3 == 1; });
        CHECK(std::ranges::equal(values.to_host(), indices.to_host(), {}, {},
                                 [&](int i) { return host.at(static_cast<std::size_t>(i)); }));
    });
}

TEST_CASE("top_k takes NaNs last and a comparator, and refuses outputs that do not fit") {
    const provider p = default_provider();
    floats host(5000, NAN);
    host[4000] = -INFINITY;
    host[77] = 2;
    const auto in = p.upload(host), values = p.alloc<float>(3);
    const auto indices = p.alloc<int>(3);
    top_k(in, values, indices);
    CHECK(indices.to_host() == ints{77, 4000, 0});
    top_k(in, values, indices, std::less<>{});
    CHECK(indices.to_host() == ints{4000, 77, 0});
    CHECK(is_refused([&] { top_k(in.slice(0, 2), values, indices); }, "the input is 2, the values are 3"));
    CHECK(is_refused([&] { top_k(in, values, p.alloc<std::uint8_t>(3)); }, "cannot hold"));
}
