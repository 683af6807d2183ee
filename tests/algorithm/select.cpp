#include "shapes.hpp"

#include <quoth/algorithm/copy_if.hpp>
#include <quoth/algorithm/histogram.hpp>
#include <quoth/algorithm/reduce_by_key.hpp>

namespace {

/// Checks `reduce_by_key` on runs of random lengths around `length`.
template <class T>
void check_runs(const provider& p, const std::vector<T>& values, int length) {
    ints keys = noise(values.size(), 1, length), first_keys;
    std::vector<T> totals;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const bool begins = i == 0 || keys[i] == 1;
        keys[i] = i == 0 ? 0 : (keys[i - 1] + (begins ? 1 : 0)) % 3;
        if (begins)
            first_keys.push_back(keys[i]), totals.push_back(values[i]);
        else
            totals.back() = then(totals.back(), values[i]);
    }
    const auto keys_out = p.filled(-1, keys.size() + 1);
    const auto totals_out = p.alloc<T>(keys.size());
    REQUIRE(reduce_by_key(unaligned(p, keys), unaligned(p, values), keys_out, totals_out, compose) == totals.size());
    CHECK(totals_out.slice(0, totals.size()).to_host() == totals);
    first_keys.resize(keys.size() + 1, -1);
    CHECK(keys_out.to_host() == first_keys);
}

}  // namespace

TEST_CASE("copy_if is stable, and writes nothing past its count" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes(3'000'017))
            for (const int high : {0, 1000, 2'000'000}) {
                INFO(n, " up to ", high);
                const auto is_small = [](auto x) { return x < 500; };
                ints host = noise(n, 0, high);
                const auto out = unaligned(p, ints(n, -1));
                const std::size_t count = copy_if(unaligned(p, host), out, is_small);
                std::erase_if(host, [&](int x) { return !is_small(x); });
                CHECK(count == host.size());
                host.resize(n, -1);
                CHECK(out.to_host() == host);
            }
    });
}

TEST_CASE("copy_if takes elements too large for a tile") {
    for_each_shape([](const provider& p) {
        auto bulk = random_bulk(9001);
        const auto out = p.alloc<bulky>(bulk.size());
        const std::size_t count = copy_if(p.upload(bulk), out, [](auto x) { return x.map.shift % 3U == 0U; });
        std::erase_if(bulk, [](const bulky& x) { return x.map.shift % 3 != 0; });
        CHECK(out.slice(0, count).to_host() == bulk);
    });
}

TEST_CASE("an output shorter than the input is taken if the results fit, and otherwise left alone") {
    const provider p = default_provider();
    const auto in = p.upload(ints{7, 7, 1, 2, 2, 2}), three = p.zeros<int>(3), totals = p.zeros<int>(3);
    CHECK(has(message_of<argument_error>([&] { copy_if(in, three.slice(0, 2), [](auto x) { return x != 2; }); }),
              "3 results"));
    CHECK(has(message_of<argument_error>([&] { reduce_by_key(in, in, three, totals.slice(0, 2)); }), "3 results"));
    CHECK(three.to_host() == ints(3));
    CHECK(reduce_by_key(in, in, three, totals) == 3);
    CHECK(totals.to_host() == ints{14, 1, 6});
}

TEST_CASE("reduce_by_key agrees with a plain loop for short and long runs" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes())
            for (const int length : {1, 100, 50'000}) {
                INFO(n, " in runs of ", length);
                check_runs(p, random_maps(n), length);
            }
    });
}

TEST_CASE("reduce_by_key takes values too large for a tile") {
    for_each_shape([](const provider& p) { check_runs(p, random_bulk(9001), 300); });
}

TEST_CASE("histogram takes more bins than local memory holds, filled evenly or not" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const int bins : {12'300, 65'536, 140'000, 300'001}) {
            ints host = noise(under_oclgrind() ? 500 : 200'000, -3, bins + 3);
            for (std::size_t i = 0; i < host.size(); i += 2) host[i] = bins - 1 - 4096 * static_cast<int>(i % 3);
            ints wanted(static_cast<std::size_t>(bins));
            for (const int x : host)
                if (x >= 0 && x < bins) ++wanted[static_cast<std::size_t>(x)];
            const auto counts = p.filled(99, bins);
            histogram(p.upload(host), counts);
            CHECK_MESSAGE(counts.to_host() == wanted, bins);
            std::ranges::sort(host);
            histogram(p.upload(host), counts);
            CHECK_MESSAGE(counts.to_host() == wanted, bins, ", sorted");
            std::swap(host[host.size() / 9], host[host.size() - 77]);
            histogram(p.upload(host), counts);
            CHECK_MESSAGE(counts.to_host() == wanted, bins, ", sorted but for two");
        }
    });
}

TEST_CASE("histogram overwrites its counts, and skips what is out of range" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes())
            for (const int bins : {0, 256, 5000, 20'000}) {
                INFO(n, " in ", bins);
                const ints host = noise(n, -3, bins + 3);
                ints wanted(static_cast<std::size_t>(bins));
                for (const int x : host)
                    if (x >= 0 && x < bins) ++wanted[static_cast<std::size_t>(x)];
                const auto counts = p.filled(99, bins);
                histogram(unaligned(p, host), counts);
                CHECK(counts.to_host() == wanted);
            }
    });
}

TEST_CASE("histogram skips negative bytes, and 64-bit indices that would wrap") {
    if (lacks(&device::has_atomics64)) return;
    const provider p = default_provider();
    const auto counts = p.alloc<std::uint64_t>(256);
    histogram(p.upload(std::vector<std::int8_t>{-1, 1, 1}), counts);
    CHECK(reduce(counts, 0) == 2);
    histogram(p.upload(std::vector<std::int64_t>{1, (std::int64_t{1} << 32) + 1}), counts);
    CHECK(counts.to_host()[1] == 1);
}
