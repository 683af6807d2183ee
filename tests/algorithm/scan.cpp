#include "shapes.hpp"

#include <quoth/algorithm/scan.hpp>

TEST_CASE("scans agree with the standard library at every size" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes(3'000'017)) {
            CAPTURE(n);
            ints host = noise(n, -500, 500);
            const auto out = unaligned(p, ints(n));
            inclusive_scan(unaligned(p, host), out);
            std::inclusive_scan(host.begin(), host.end(), host.begin());
            CHECK(out.to_host() == host);

            auto maps = random_maps(n);
            const auto in_place = unaligned(p, maps);
            exclusive_scan(in_place, in_place, affine{3, 5}, compose);
            affine running{3, 5};
            for (affine& each : maps) each = std::exchange(running, then(running, each));
            CHECK(in_place.to_host() == maps);
        }
    });
}

TEST_CASE("scans take bytes, views, and elements too large for a tile") {
    for_each_shape([](const provider& p) {
        const auto wrapped = p.alloc<std::uint8_t>(70'001);
        inclusive_scan(iota<int>(p, wrapped.size()), wrapped);
        auto bytes = counting<std::uint8_t>(wrapped.size());
        std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
        CHECK(wrapped.to_host() == bytes);

        auto bulk = random_bulk(9001);
        const auto data = p.upload(bulk);
        inclusive_scan(data, data, compose);
        std::partial_sum(bulk.begin(), bulk.end(), bulk.begin(), compose);
        CHECK(data.to_host() == bulk);
    });
}

TEST_CASE("a scan of a type that holds floats keeps its order" * doctest::test_suite("races")) {
    const auto latest = [](auto a, auto b) { return cond(b == 0, a, b); };
    for_each_shape([&](const provider& p) {
        for (const std::size_t n : boundary_sizes(3'000'017)) {
            CAPTURE(n);
            floats host;
            for (const int x : noise(n, 0, 50'000)) host.push_back(x < 3 ? static_cast<float>(host.size()) : 0);
            const auto data = unaligned(p, host);
            inclusive_scan(data, data, latest);
            std::partial_sum(host.begin(), host.end(), host.begin(), [](float a, float b) { return b == 0 ? a : b; });
            CHECK(data.to_host() == host);
        }
    });
}

TEST_CASE("status words from earlier calls are never taken for new ones") {
    if (lacks(&device::has_atomics64)) return;
    const provider p(default_provider().device());
    if (p.device().type == device_type::cpu) plan_for_full_gpu(p);
    const auto ones = p.filled(1, 40'000), twos = p.filled(2, 40'000), out = p.alloc<int>(40'000);
    inclusive_scan(twos, out);
    // So many calls later, the generation comes round again.
    for (int call = 1; call < (1 << 14) - 1; ++call) inclusive_scan(ones.slice(0, 1), out.slice(0, 1));
    inclusive_scan(ones, out);
    CHECK(out.to_host() == counting(out.size(), 1));
}

TEST_CASE("a scan of floats has the same bits on every run") {
    const provider p = default_provider();
    const auto in = mapped([](auto x) { return x * 1.0001F; }, p.upload(noise(3'000'017, -1'000'000, 1'000'000)));
    const auto out = p.alloc<float>(in.size());
    inclusive_scan(in, out);
    const floats first = out.to_host();
    for (int run = 0; run < 5; ++run) {
        inclusive_scan(in, out);
        CHECK(out.to_host() == first);
    }
}
