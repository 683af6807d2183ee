// `half` and `bfloat16`, optionals and variants, in each algorithm.
#include "shapes.hpp"

#include <quoth/algorithm.hpp>

namespace {

template <class Small>
std::vector<Small> converted(const ints& values) {
    return {values.begin(), values.end()};
}

template <class Small>
std::vector<std::uint16_t> bits_of(const std::vector<Small>& values) {
    std::vector<std::uint16_t> bits(values.size());
    std::ranges::transform(values, bits.begin(), [](Small each) { return std::bit_cast<std::uint16_t>(each); });
    return bits;
}

template <class Small, class Order>
void check_sort(const provider& p, std::vector<Small> keys, Order order) {
    const auto on_device = unaligned(p, keys);
    const auto values = p.upload(counting(keys.size()));
    ints wanted = counting(keys.size());
    const auto key = [&](int i) { return static_cast<float>(keys[static_cast<std::size_t>(i)]); };
    std::ranges::stable_sort(
        wanted, [&](int a, int b) { return !std::isnan(key(a)) && (std::isnan(key(b)) || order(key(a), key(b))); });
    sort_by_key(on_device, values, order);
    CHECK(values.to_host() == wanted);
    const auto alone = p.upload(keys);
    quoth::sort(alone, order);
    std::vector<Small> sorted;
    for (const int i : wanted) sorted.push_back(keys[static_cast<std::size_t>(i)]);
    CHECK(bits_of(alone.to_host()) == bits_of(sorted));
    CHECK(bits_of(on_device.to_host()) == bits_of(sorted));
}

}  // namespace

TEST_CASE_TEMPLATE("all values of a small real sort as floats do", Small, half, bfloat16) {
    std::vector<Small> all, plain;
    for (const unsigned k : counting<unsigned>(1 << 16))
        all.push_back(std::bit_cast<Small>(static_cast<std::uint16_t>(k * 40503)));
    std::ranges::copy_if(all, std::back_inserter(plain), [](float x) { return std::isnormal(x) || std::isinf(x); });
    for_each_shape([&](const provider& p) {
        // Without a NaN or -0, a GPU takes another way.
        for (const std::vector<Small>& keys : {all, plain}) {
            check_sort(p, keys, std::conditional_t<std::is_same_v<Small, half>, std::less<>, std::greater<>>{});
            CHECK(p.upload(keys).to_host().at(quoth::max_element(p.upload(keys))) == INFINITY);
        }
    });
}

TEST_CASE("sums of small reals are made in floats, and rounded once") {
    using Small = bfloat16;
    constexpr int rows = 3, cols = 7001;
    const ints given = noise(std::size_t{rows} * cols, 0, 3);
    ints running(given.size()), by_row(rows), keys;
    std::inclusive_scan(given.begin(), given.end(), running.begin());
    for (std::size_t i = 0; i < given.size(); ++i)
        by_row[i / cols] += given[i], keys.push_back(static_cast<int>(i / cols));
    for_each_shape([&](const provider& p) {
        const auto in = unaligned(p, converted<Small>(given)), out = p.alloc<Small>(given.size()),
                   few = p.zeros<Small>(rows);
        CHECK(quoth::reduce(in, 0.0F) == static_cast<float>(running.back()));
        CHECK(quoth::reduce(in, Small(4)) == Small(running.back() + 4));
        quoth::inclusive_scan(in, out);
        CHECK(out.to_host() == converted<Small>(running));
        reduce_axis(in.reshape(rows, cols), few, 1, 0);
        CHECK(few.to_host() == converted<Small>(by_row));
        out.fill(-1);
        CHECK(reduce_by_key(p.upload(keys), in, p.alloc<int>(rows), out) == rows);
        CHECK(out.slice(0, 4).to_host() == converted<Small>({by_row[0], by_row[1], by_row[2], -1}));
        few.fill(0);
        matmul(in.reshape(rows, cols), p.filled(Small(1), cols, 1), few.reshape(rows, 1));
        CHECK(few.to_host() == converted<Small>(by_row));
    });
}

TEST_CASE("the other algorithms take small reals") {
    const provider p = default_provider();
    const auto in = p.upload(converted<half>({3, -1, 4, 1, -5, 9})), out = p.zeros<half>(6);
    CHECK(quoth::reduce(in, half(1), std::multiplies<>{}) == 540);
    quoth::exclusive_scan(in, out, 0.5F);
    CHECK(out.to_host() == std::vector<half>{0.5F, 3.5F, 2.5F, 6.5F, 7.5F, 2.5F});
    transpose(in.reshape(2, 3), out.reshape(3, 2));
    CHECK(out.to_host() == converted<half>({3, 1, -1, -5, 4, 9}));
    quoth::sort(out, [](auto a, auto b) { return fabs(a) < fabs(b); });
    CHECK(out.to_host() == converted<half>({1, -1, 3, 4, -5, 9}));
    CHECK(quoth::min_element(in) == 4);
    CHECK(quoth::count_if(in, [](val<half> x) { return x > 0; }) == 4);
    const auto kept = p.alloc<bfloat16>(2);
    CHECK(quoth::copy_if(in, kept, [](auto x) { return x < 0; }) == 2);
    CHECK(kept.to_host() == converted<bfloat16>({-1, -5}));
    quoth::transform(iota<half>(p, 6), out, [](auto x) { return x / 2; });
    const auto counts = p.alloc<int>(3);
    histogram(mapped([](auto x) { return cast<int>(x); }, out), counts);
    CHECK(counts.to_host() == ints{2, 2, 2});
    CHECK(reduce_by_key(p.filled(half(2), 6), in, out, counts) == 1);
    CHECK(counts.to_host()[0] == 11);
    const auto spectrum = p.alloc<std::complex<float>>(4);
    fft(in.slice(0, 4), spectrum);
    CHECK(spectrum.to_host()[2] == std::complex<float>(7, 0));
}

TEST_CASE_TEMPLATE("random small reals are the floats, cut short so that none is 1", Small, half, bfloat16) {
    const provider p = default_provider();
    constexpr float steps = 1 << std::numeric_limits<Small>::digits;
    const auto wide = p.alloc<float>(10'001);
    const auto small = p.alloc<Small>(wide.size());
    random_uniform(wide, 7), random_uniform(small, 7);
    CHECK(std::ranges::equal(wide.to_host(), small.to_host(),
                             [](float x, float cut) { return std::floor(x * steps) / steps == cut; }));
    random_normal(wide, 7), random_normal(small, 7);
    CHECK(std::ranges::equal(wide.to_host(), small.to_host(),
                             [](float x, Small rounded) { return Small(x) == rounded; }));
}

TEST_CASE("optionals and variants pass through the algorithms") {
    using either = std::variant<std::int8_t, std::optional<std::int64_t>>;
    std::vector<either> given;
    for (const int k : noise(20'000, -100, 100))
        given.push_back(k % 3 == 0   ? either(static_cast<std::int8_t>(k))
                        : k % 7 == 0 ? either(std::nullopt)
                                     : either(std::int64_t{k} << 33));
    std::vector<either> sorted = given, running(given.size());
    std::ranges::stable_sort(sorted);
    std::inclusive_scan(given.begin(), given.end(), running.begin(),
                        [](const either& a, const either& b) { return b.index() == 1 ? b : a; });
    for_each_shape([&](const provider& p) {
        const auto data = p.upload(given), out = p.alloc<either>(given.size());
        quoth::inclusive_scan(data, out, [](auto a, auto b) { return cond(b.index() == 1, b, a); });
        CHECK(out.to_host() == running);
        quoth::sort(data);
        CHECK(data.to_host() == sorted);
    });
}
