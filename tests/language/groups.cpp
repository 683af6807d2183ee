// What items do together: group and subgroup operations, atomics, and streams of random numbers.
#include "probe.hpp"

/// The map `x -> scale * x + shift`. Chaining two is associative, but does not commute.
struct affine {
    std::uint16_t scale;
    std::uint64_t shift;
    bool operator==(const affine&) const = default;
};
QUOTH_STRUCT(affine, scale, shift);

namespace {

using std::uint32_t, std::uint64_t;

affine chained(const affine& f, const affine& g) {
    return {static_cast<std::uint16_t>(uint32_t{f.scale} * g.scale),
            static_cast<std::uint16_t>(f.shift * g.scale + g.shift)};
}

val<affine> chain(const val<affine>& f, const val<affine>& g) {
    return make<affine>(cast<uint32_t>(f.scale) * g.scale, cast<std::uint16_t>(f.shift * g.scale + g.shift));
}

std::vector<affine> random_maps(std::size_t count) {
    std::mt19937 random(5);
    std::vector<affine> maps(count);
    for (affine& each : maps) each.scale = static_cast<std::uint16_t>(random() | 1), each.shift = random() % 8;
    return maps;
}

affine folded(const std::vector<affine>& maps, std::size_t first, std::size_t end, affine start = {1, 0}) {
    for (std::size_t i = first; i < end; ++i) start = chained(start, maps[i]);
    return start;
}

/// A CPU's driver compiles again for each size, so it gets fewer.
std::vector<std::size_t> group_sizes(std::size_t largest) {
    std::vector<std::size_t> sizes{1, 7, 53};
    if (default_provider().device().type == device_type::gpu)
        sizes.insert(sizes.end(), {32, 33, 64, 255, 256, largest});
    for (std::size_t& each : sizes) each = std::min(each, largest);
    return sizes;
}

/// Applies each atomic to an element of its own, from all items, in global and then in local memory.
template <class T>
void check_atomics() {
    constexpr int items = 24, count = 10;
    const T big = static_cast<T>(sizeof(T) == 8 ? 0x1p33 : 4);
    const auto apply = [&](array<T> a, const val<int>& i) {
        const val<T> x = i + 1;
        atomic_add(a[0], x * big);
        atomic_sub(a[1], x);
        atomic_min(a[2], cast<T>(i - 3));
        atomic_max(a[3], x * big);
        atomic_add(a[5], atomic_exchange(a[4], x));
        if_(atomic_compare_exchange(a[6], 1000, 7) == 1000, [&] { atomic_add(a[7], 1); });
        atomic_update(a[8], [](val<T> old) { return old + 3; });
        if constexpr (std::is_integral_v<T>) {
            atomic_or(a[9], 1 << i);
            if_(i == 1, [&] { atomic_and(a[9], ~2); });
            if_(i == 2, [&] { atomic_xor(a[9], 5 << 25); });
        }
    };
    const auto all = after(
        std::vector<T>(2 * count, 1000),
        [&](_1D r, array<T> a) {
            r.require_local_size(items);
            const local_array<T> shared(count);
            const auto i = r.local_id();
            if_(i < count, [&] { shared[i] = 1000; });
            barrier();
            apply(a, i);
            apply(shared, i);
            barrier();
            if_(i < count, [&] { a[count + i] = shared[i]; });
        },
        items);
    for (const T* got : {&all[0], &all[count]}) {
        INFO(type_name<T>(), got == all.data() ? std::string(", global") : ", local");
        CHECK(got[0] == 1000 + 300 * big);
        CHECK(got[1] == 700);
        CHECK(got[2] == (std::is_signed_v<T> ? static_cast<T>(-3) : 0));
        CHECK(got[3] == std::max<T>(1000, items * big));
        CHECK(got[4] + got[5] == 2300);
        CHECK(got[6] == 7);
        CHECK(got[7] == 1001);
        CHECK(got[8] == 1000 + 3 * items);
        CHECK(got[9] == (std::is_integral_v<T> ? 0xafffffd : 1000));
    }
}

}  // namespace

TEST_CASE("group operations keep the order of the items, in groups of any size") {
    constexpr affine start{3, 5};
    const auto kernel =
        default_provider()
            .compile(quote([&](_1D r, array<const affine> in, array<std::array<affine, 4>> out, array<int2> votes) {
                out[r][0] = group_reduce(in[r], chain);
                out[r][1] = group_inclusive_scan(in[r], chain);
                out[r][2] = group_exclusive_scan(in[r], start, chain);
                out[r][3] = group_broadcast(in[r], r.local_size() / 2);
                votes[r] = make<int2>(group_any(r.global_id() == 0), group_all(r.global_id() != 0));
            }))
            .kernel;
    for (const std::size_t size : group_sizes(kernel.info().max_group_size)) {
        const std::vector<affine> maps = random_maps(2 * size);
        std::vector<std::array<affine, 4>> got(maps.size());
        std::vector<int2> votes(maps.size());
        kernel(_1D(maps.size(), size), maps, got, votes);
        for (std::size_t i = 0; i < maps.size(); ++i) {
            const std::size_t first = i / size * size;
            INFO("item ", i, " in groups of ", size);
            REQUIRE(got[i] == std::array{folded(maps, first, first + size), folded(maps, first, i + 1),
                                         folded(maps, first, i, start), maps[first + size / 2]});
            REQUIRE(votes[i] == int2{first == 0, first != 0});
        }
    }
}

TEST_CASE("a group of several dimensions counts row-major, padding included, also inside a function and a loop") {
    const provider p = default_provider();
    const auto place_of = device_function(
        "place_of", [](val<bool> counts) { return group_inclusive_scan(cast<float>(counts), std::plus<>{}); });
    auto grid = p.zeros<float>(3, 4);
    p.compile(quote([&](_2D r, val<int> rounds, array<float, 2> a) {
         r.require_local_size(4, 5);
         var<float> sum;
         for ([[maybe_unused]] auto k : loop(rounds)) sum += place_of(r.inside());
         if_(r.inside(), [&] { a[r] = sum; });
     })).kernel(_2D(3, 4).padded(), 2, grid);
    CHECK(grid.to_host() == floats{2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24});
}

TEST_CASE("subgroup operations, also in a group's last, partial subgroup") {
    const provider p = default_provider();
    const auto lanes = static_cast<std::size_t>(p.device().subgroup_size);
    using numbers = std::array<uint64_t, 7>;
    const auto kernel =
        p.compile(quote([](_1D r, array<const affine> in, array<std::array<affine, 4>> out, array<numbers> seen) {
             out[r][0] = subgroup_reduce(in[r], chain);
             out[r][1] = subgroup_inclusive_scan(in[r], chain);
             subgroup_barrier();
             out[r][2] = subgroup_shuffle(in[r], r.lane_id() / 2);
             out[r][3] = subgroup_shuffle_up(in[r], 2);
             const auto odd = in[r].shift % 2 == 1;
             seen[r] = make<numbers>(r.lane_id(), r.subgroup_id(), r.subgroup_size(), subgroup_ballot(odd),
                                     subgroup_match(in[r].shift), subgroup_any(odd), subgroup_all(odd));
         })).kernel;
    for (const std::size_t size : group_sizes(kernel.info().max_group_size)) {
        const std::vector<affine> maps = random_maps(2 * size);
        std::vector<std::array<affine, 4>> got(maps.size());
        std::vector<numbers> seen(maps.size());
        kernel(_1D(maps.size(), size), maps, got, seen);
        for (std::size_t i = 0; i < maps.size(); ++i) {
            const std::size_t lane = i % size % lanes, first = i - lane,
                              end = std::min(first + lanes, (i / size + 1) * size);
            uint64_t odd = 0, same = 0;
            for (std::size_t k = first; k < end; ++k) {
                odd |= maps[k].shift % 2 << (k - first);
                same |= uint64_t{maps[k].shift == maps[i].shift} << (k - first);
            }
            INFO("item ", i, " in groups of ", size);
            REQUIRE(got[i] == std::array{folded(maps, first, end), folded(maps, first, i + 1), maps[first + lane / 2],
                                         maps[lane < 2 ? i : i - 2]});
            REQUIRE(seen[i] == numbers{lane, i % size / lanes, lanes, odd, same, odd != 0,
                                       odd + 1 == uint64_t{1} << (end - first)});
        }
    }
}

TEST_CASE("atomics of 32 bits") {
    check_atomics<int>();
    check_atomics<float>();
}

TEST_CASE("atomics of 64 bits" * doctest::test_suite("64 bits")) {
    if (lacks(&device::has_atomics64)) return;
    check_atomics<uint64_t>();
    if (!lacks(&device::has_double)) check_atomics<double>();
}

TEST_CASE("atomics from many groups lose nothing, and the last group sees what the others released") {
    static constexpr int items = 2000;
    const provider p = default_provider();
    auto shares = p.zeros<int>(items), counts = p.zeros<int>(2);
    auto sums = p.upload(floats{0, std::nanf("")});
    p.compile(quote([](_1D r, array<int> share, array<int> count, array<float> sum) {
         atomic_add(sum[0], 0.5f);
         atomic_update(sum[1], [](val<float> x) { return cond(isnan(x), 1, x + 1); });
         atomic_store(share[r], r.global_id(), std::memory_order_release);
         fence();
         if_(atomic_add(count[0], 1) == items - 1, [&] {
             fence(std::memory_order_acquire);
             for (auto k : loop(items)) count[1] += atomic_load(share[k], std::memory_order_acquire);
         });
     })).kernel(_1D(items, 16), shares, counts, sums);
    CHECK(sums.to_host() == floats{items / 2.0f, items});
    CHECK(counts.to_host() == ints{items, items * (items - 1) / 2});
}

TEST_CASE("philox gives its published words, and a generator hands them out in order") {
    probe::run([](probe& t) {
        t.equal(philox4x32(t.given(uint4{}), uint2{}), uint4{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
        philox zero(t.given(0), 0);
        t.equal(zero.bits(), 0x6627e8d5U);
        t.equal(zero.uniform<float>(), 0xe169c5 * 0x1p-24f);
        philox copy = zero;
        t.equal(zero.bits(), 0xbc57ac4cU);
        t.equal(copy.bits(), 0xbc57ac4cU);

        philox other(t.given(uint64_t{2} << 32 | 1), uint64_t{4} << 32 | 3);
        var<uint32_t> fifth;
        for ([[maybe_unused]] auto k : loop(t.given(5))) fifth = other.bits();
        t.equal(fifth == philox4x32(uint4{1, 0, 3, 4}, t.given(uint2{1, 2})).x, true);
    });
}

TEST_CASE("uniform and normal numbers have the right moments" * doctest::test_suite("64 bits")) {
    if (lacks(&device::has_double)) return;
    constexpr std::size_t count = 2000;
    const auto drawn = after(
        std::vector<double4>(count),
        [](_1D r, array<double4> a) {
            philox random(42, r.global_id());
            for (int k = 0; k < 2; ++k)
                a[r][k] = k == 0 ? cast<double>(random.uniform<float>()) : random.uniform<double>();
            for (int k = 2; k < 4; ++k)
                a[r][k] = k == 2 ? cast<double>(random.normal<float>()) : random.normal<double>();
        },
        count);
    for (std::size_t k = 0; k < 4; ++k) {
        const double mean = k < 2 ? 0.5 : 0, deviation = k < 2 ? std::sqrt(1 / 12.0) : 1;
        double sum = 0, squares = 0;
        for (const double4& each : drawn) {
            if (k < 2) REQUIRE((each[k] >= 0 && each[k] < 1));
            const double score = (each[k] - mean) / deviation;
            sum += score, squares += score * score;
        }
        // Four standard errors.
        CHECK(std::abs(sum / count) < 4 / std::sqrt(count));
        CHECK(std::abs(squares / count - 1) < 4 * std::sqrt(2.0 / count));
    }
}
