#include "shapes.hpp"

#include <quoth/algorithm/reduce_axis.hpp>
#include <quoth/algorithm/search.hpp>

TEST_CASE("reduce agrees with the standard library at every size" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes(3'000'017)) {
            CAPTURE(n);
            const ints host = noise(n, -1'000'000'000, 1'000'000'000);
            CHECK(reduce(unaligned(p, host), std::int64_t{7}) ==
                  std::accumulate(host.begin(), host.end(), std::int64_t{7}));
            const auto maps = random_maps(n);
            CHECK(reduce(unaligned(p, maps), affine{3, 5}, compose) ==
                  std::accumulate(maps.begin(), maps.end(), affine{3, 5}, compose));
        }
    });
}

TEST_CASE("reduce takes elements too large for a tile, tuples, and typed or commutative operators") {
    for_each_shape([](const provider& p) {
        const auto bulk = random_bulk(9001);
        CHECK(reduce(p.upload(bulk), bulk[5], compose) == std::accumulate(bulk.begin(), bulk.end(), bulk[5], compose));
    });
    const provider p = default_provider();
    using bounds = std::tuple<std::int8_t, float>;
    const auto widest =
        commutative([](auto a, auto b) { return make<bounds>(min(get<0>(a), get<0>(b)), max(get<1>(a), get<1>(b))); });
    CHECK(reduce(mapped([](auto x) { return make<bounds>(x, x); }, p.upload(ints{4, -7, 9, 2})), bounds{0, 0},
                 widest) == bounds{-7, 9});
    CHECK(reduce(p.upload(ints{2, 3, 4}), 5, std::multiplies<int>{}) == 120);
}

TEST_CASE("a float sum is accurate, and has the same bits on every run") {
    const provider p = default_provider();
    const std::size_t n = std::size_t{1} << 26;
    const auto tenths = p.filled(0.1F, n);
    const double exact = static_cast<double>(0.1F) * static_cast<double>(n);
    for_each_shape([&](const provider& each) {
        const auto same = mapped([](auto, auto x) { return x; }, iota<int>(each, n), broadcast(0.1F));
        CHECK(std::abs(reduce(same, 0.0F) / exact - 1) < 1e-5);
    });
    CHECK(std::abs(reduce(tenths, 0.0F) / exact - 1) < 1e-5);
    CHECK(std::abs(reduce(tenths, 0.0F, [](auto a, auto b) { return a + b; }) / exact - 1) < 1e-5);
    const auto uneven = mapped([](auto x) { return x * 1.0001F; }, p.upload(noise(1'000'003, -1'000'000, 1'000'000)));
    const float first = reduce(uneven, 0.0F);
    floats host;
    for (const int x : noise(100'003, -1'000'000, 1'000'000)) host.push_back(static_cast<float>(x) / 7);
    CHECK(reduce(unaligned(p, host), 0.0F) == reduce(p.upload(host), 0.0F));
    for (int run = 0; run < 10; ++run) CHECK(std::bit_cast<int>(reduce(uneven, 0.0F)) == std::bit_cast<int>(first));
}

TEST_CASE("reduce goes past 2^31 elements") {
    const std::size_t n = (std::size_t{1} << 31) + 5;
    CHECK(reduce(mapped([](auto i) { return i & 1; }, iota<std::int64_t>(default_provider(), n)), std::int64_t{0}) ==
          n / 2);
}

TEST_CASE("min_element and max_element find the first extreme, and count_if counts" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes()) {
            CAPTURE(n);
            const ints host = noise(n, -500, 500);
            const auto in = unaligned(p, host);
            CHECK(max_element(in) == std::ranges::max_element(host) - host.begin());
            const auto coarsely = [](auto a, auto b) { return a / 100 < b / 100; };
            CHECK(min_element(in, coarsely) == std::ranges::min_element(host, coarsely) - host.begin());
            CHECK(max_element(iota<int>(p, n)) == std::max<std::size_t>(n, 1) - 1);
            CHECK(count_if(in, [](auto x) { return x % 3; }) ==
                  std::ranges::count_if(host, [](int x) { return x % 3 != 0; }));
        }
    });
    const provider p = default_provider();
    const float nan = std::numeric_limits<float>::quiet_NaN(), inf = std::numeric_limits<float>::infinity();
    CHECK(min_element(p.upload(floats{nan, 2, -inf, nan, -inf})) == 2);
    CHECK(min_element(p.upload(floats{nan, nan})) == 0);
    CHECK(min_element(p.upload(floats{nan, inf, 0.0F, -0.0F})) == 2);
    CHECK(max_element(p.upload(ints{3, -9, 9}), [](auto a, auto b) { return a * a < b * b; }) == 1);
}

TEST_CASE("reduce_axis agrees with a plain loop along each axis" * doctest::test_suite("races")) {
    std::vector<std::array<std::size_t, 3>> boxes{{3, 0, 2}, {2, 35, 17}, {1, 3, 300}};
    if (!under_oclgrind())
        boxes.insert(boxes.end(), {{1, 1, 1}, {700, 3, 32}, {2, 129, 128}, {3, 5000, 1}, {2, 2, 9000}, {1, 600, 600}});
    for_each_shape([&](const provider& p) {
        for (const auto& box : boxes)
            for (std::size_t axis = 0; axis < 3; ++axis) {
                INFO(box[0], " x ", box[1], " x ", box[2], " along ", axis);
                const auto maps = random_maps(box[0] * box[1] * box[2]);
                const std::size_t rows = box.at(axis == 0 ? 1 : 0), cols = box.at(axis == 2 ? 1 : 2);
                std::vector<affine> wanted(rows * cols, affine{3, 5});
                for (std::size_t i = 0; i < maps.size(); ++i) {
                    const std::array at{i / box[2] / box[1], i / box[2] % box[1], i % box[2]};
                    affine& total = wanted[at.at(axis == 0 ? 1 : 0) * cols + at.at(axis == 2 ? 1 : 2)];
                    total = then(total, maps[i]);
                }
                const auto out = p.alloc<affine>(rows, cols);
                reduce_axis(unaligned(p, maps).reshape(box[0], box[1], box[2]), out, static_cast<int>(axis),
                            affine{3, 5}, compose);
                CHECK(out.to_host() == wanted);
            }
    });
}

TEST_CASE("reduce_axis sums long rows, few or many") {
    for_each_shape([](const provider& p) {
        const std::vector<std::pair<std::size_t, std::size_t>> sizes{
            {5, 129}, {5, 2047}, {5, 40'001}, {2001, 141}, {5003, 600}};
        for (const auto& [rows, cols] : sizes) {
            const ints host = noise(rows * cols, -9, 9);
            ints wanted(rows, 100);
            for (std::size_t i = 0; i < host.size(); ++i) wanted[i / cols] += host[i];
            const auto sums = p.alloc<int>(rows);
            reduce_axis(p.upload(host, rows, cols), sums, 1, 100);
            CHECK(sums.to_host() == wanted);
        }
    });
}
