// The algorithms that move elements without combining them, and zipped buffers.
#include "shapes.hpp"

#include <quoth/algorithm.hpp>

TEST_CASE("unique, partition and merge agree with the standard library" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes()) {
            CAPTURE(n);
            const ints host = noise(n, 0, 29);
            const auto in = unaligned(p, host), out = unaligned(p, ints(n, -1));
            const auto same_tens = [](auto a, auto b) { return a / 10 == b / 10; };
            ints wanted(n, -1);
            const auto kept = std::unique_copy(host.begin(), host.end(), wanted.begin(), same_tens) - wanted.begin();
            CHECK(unique(in, out, same_tens) == kept);
            CHECK(out.to_host() == wanted);

            const auto is_small = [](auto x) { return x < 7; };
            wanted = host;
            const auto passed = std::stable_partition(wanted.begin(), wanted.end(), is_small) - wanted.begin();
            CHECK(partition(in, out, is_small) == passed);
            CHECK(out.to_host() == wanted);

            ints all = noise(n, 0, 999);
            const auto middle = all.begin() + static_cast<std::ptrdiff_t>(n / 3);
            std::stable_sort(all.begin(), middle, by_tens);
            std::stable_sort(middle, all.end(), by_tens);
            merge(unaligned(p, ints(all.begin(), middle)), p.upload(ints(middle, all.end())), out, by_tens);
            std::inplace_merge(all.begin(), middle, all.end(), by_tens);
            CHECK(out.to_host() == all);
        }
    });
}

TEST_CASE("they take elements too large for a tile") {
    for_each_shape([](const provider& p) {
        std::vector<bulky> all = random_bulk(9001);
        const auto out = p.alloc<bulky>(all.size());
        const auto is_even = [](auto x) { return x.map.shift % 2U == 0U; };
        partition(p.upload(all), out, is_even);
        const auto middle = std::stable_partition(all.begin(), all.end(), is_even);
        CHECK(out.to_host() == all);
        const auto by_scale = [](auto a, auto b) { return a.map.scale % 64U < b.map.scale % 64U; };
        std::stable_sort(all.begin(), middle, by_scale);
        std::stable_sort(middle, all.end(), by_scale);
        merge(p.upload(std::vector(all.begin(), middle)), p.upload(std::vector(middle, all.end())), out, by_scale);
        std::inplace_merge(all.begin(), middle, all.end(), by_scale);
        CHECK(out.to_host() == all);
    });
}

TEST_CASE("a merge of what is not sorted reads and writes only its arrays" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        const auto all = p.filled(-1, 4002), in = p.upload(noise(4000, 0, 999));
        merge(in.slice(0, 1500), in.slice(1500, 2500), all.slice(1, 4000));
        const ints got = all.to_host();
        CHECK(std::ranges::count(got, -1) == 2);
        CHECK(got.front() + got.back() == -2);
    });
}

TEST_CASE("gather and scatter skip an index that is outside" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t n : boundary_sizes(9000)) {
            CAPTURE(n);
            const int places = static_cast<int>(n / 7) + 1;
            const ints indices = noise(n, -2, places + 1);
            const std::vector<affine> maps = random_maps(n), start = random_maps(n / 7 + 1);
            std::vector<affine> gathered = maps, composed = start;
            ints counts(start.size(), 5);
            for (std::size_t i = 0; i < n; ++i)
                if (const auto at = static_cast<std::size_t>(indices[i]); at < start.size()) {
                    gathered[i] = start[at];
                    composed[at] = then(composed[at], maps[i]);
                    counts[at] += static_cast<int>(i);
                }
            const auto where = unaligned(p, indices), sums = p.filled(5, places);
            const auto table = p.upload(start), out = p.upload(maps);
            gather(table, where, out);
            CHECK(out.to_host() == gathered);
            scatter(p.upload(maps), where, table, compose);
            CHECK(table.to_host() == composed);
            scatter(iota<int>(p, n), where, sums, std::plus<>{});
            CHECK(sums.to_host() == counts);
        }
    });
    const provider p = default_provider();
    const auto out = p.filled(-1, 3);
    scatter(iota<int>(p, 4), p.upload(std::vector<std::int64_t>{2, -1, std::int64_t{1} << 32, 0}), out);
    CHECK(out.to_host() == ints{3, -1, 0});
}

TEST_CASE("zipped buffers are read, written and sorted as tuples" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        const std::size_t n = under_oclgrind() ? 300 : 20'011;
        const ints keys = noise(n, 0, 99);
        ints order = counting(n);
        std::ranges::stable_sort(order, {}, [&](int i) { return keys[static_cast<std::size_t>(i)]; });
        const auto first = p.upload(keys), second = unaligned(p, counting(n));
        const auto narrow = p.upload(counting<std::int16_t>(n));
        sort_by_key(first, zipped(second, narrow));
        CHECK(second.to_host() == order);
        CHECK(std::ranges::equal(narrow.to_host(), order));

        first.write(keys);
        second.write(counting(n));
        sort(zipped(first, second), [](auto a, auto b) { return get<0>(a) < get<0>(b); });
        CHECK(second.to_host() == order);

        const ints sorted = first.to_host();
        copy(zipped(second, first), zipped(first, second));
        CHECK(first.to_host() == order);
        CHECK(second.to_host() == sorted);

        const auto kept = p.alloc<int>(n), places = p.alloc<int>(n);
        const std::size_t count =
            copy_if(zipped(second, iota<int>(p, n)), zipped(kept, places), [](auto x) { return get<0>(x) == 0; });
        CHECK(places.slice(0, count).to_host() == counting(static_cast<std::size_t>(std::ranges::count(keys, 0))));
    });
}

TEST_CASE("shapes that disagree, and outputs that overlap, are refused with nothing written") {
    const provider p = default_provider();
    const auto three = p.upload(ints{1, 2, 3}), four = p.filled(7, 4), other = p.filled(7, 4);
    CHECK(is_refused([&] { merge(three, three, four); }, "3 and 3 elements but the output has 4"));
    CHECK(is_refused([&] { gather(three, three, four); }, "the indices are 3 but the output is 4"));
    CHECK(is_refused([&] { scatter(three, other, four); }, "the input is 3 but the indices are 4"));
    CHECK(is_refused([&] { partition(three, four, [](auto x) { return x > 1; }); }, "the input is 3"));
    CHECK(is_refused([&] { unique(three, four.slice(0, 2)); }, "3 results"));
    CHECK(is_refused([&] { inclusive_scan_by_key(three, other, four); }, "3 keys but 4 values"));
    CHECK(is_refused([&] { gather(four, other, four); }, "overlaps"));
    CHECK(is_refused([&] { copy(zipped(other, other), zipped(four, four)); }, "overlaps"));
    CHECK(is_refused([&] { copy(zipped(other, other), zipped(four, three)); },
                     "zipped: one input is 4 and another is 3"));
    CHECK(four.to_host() == ints(4, 7));
}

TEST_CASE("small elements are read in runs, wherever they start and end" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        const std::size_t n = under_oclgrind() ? 2100 : 70'003;
        const ints host = noise(n + 16, -128, 127);
        for (const std::ptrdiff_t first : {1, 16}) {
            const auto bytes = p.alloc<std::int8_t>(host.size()), in = bytes.slice(first, n),
                       out = p.alloc<std::int8_t>(n);
            copy(p.upload(host), bytes);
            ints wanted(host.begin() + first, host.begin() + first + static_cast<std::ptrdiff_t>(n));
            CHECK(reduce(in, 0) == std::reduce(wanted.begin(), wanted.end()));
            CHECK(max_element(in) == std::ranges::max_element(wanted) - wanted.begin());
            const auto halves = p.alloc<half>(n);
            copy(in, halves);
            copy(halves, out);
            CHECK(std::ranges::equal(out.to_host(), wanted));
            sort(out, std::greater<>{});
            std::ranges::sort(wanted, std::greater<>{});
            CHECK(std::ranges::equal(out.to_host(), wanted));
        }
    });
}
