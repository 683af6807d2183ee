// Sizes past 2^31 and 2^32. A device without the memory for them runs the same checks on a 4,096th of the size.
#include "shapes.hpp"

#include <quoth/algorithm/copy_if.hpp>
#include <quoth/algorithm/sort.hpp>
#include <quoth/algorithm/transform.hpp>

namespace {

using word = std::uint32_t;

std::size_t past(int bits, const provider& p) {
    const bool has_room = p.device().type == device_type::gpu && p.device().max_buffer > std::size_t{16} << 30;
    if (!has_room) MESSAGE("the size is cut down, since this device is no GPU with buffers of 16 GiB");
    return (std::size_t{1} << (has_room ? bits : bits - 12)) + 777;
}

/// The number of positions i below `n` where `data[i]` is not `wanted(i)`.
template <class T, class Wanted>
std::size_t mistakes(const buffer<T>& data, std::size_t n, Wanted wanted) {
    const auto differs = [&](val<T> x, val<std::int64_t> i) { return x != cast<T>(wanted(i)); };
    return count_if(mapped(differs, data.slice(0, n), iota<std::int64_t>(data.provider(), n)), std::identity{});
}

template <class T>
T last_of(const buffer<T>& data) {
    return data.slice(data.size() - 1, 1).to_host()[0];
}

}  // namespace

TEST_CASE("a lambda adds, and sort orders, more than 2^32 bytes") {
    using byte = std::uint8_t;
    const provider p(default_provider().device());
    const std::size_t n = past(32, p);
    const auto a = p.alloc<byte>(n), b = p.filled(byte{3}, n), c = p.zeros<byte>(n);
    transform(iota<std::int64_t>(p, n), a, [](auto i) { return i % 251; });
    p.compile(quote([](_1D r, array<const byte> x, array<const byte> y, array<byte> sum) {
         sum[r] = x[r] + y[r];
     })).kernel(_1D(n), a, b, c);
    CHECK(mistakes(c, n, [](auto i) { return i % 251 + 3; }) == 0);
    CHECK(last_of(c) == (n - 1) % 251 + 3);

    const auto cycles = static_cast<std::int64_t>(n / 251);
    const buffer<byte> keys = a.slice(0, 251 * cycles);
    sort(keys);
    CHECK(mistakes(keys, keys.size(), [&](auto i) { return i / cycles; }) == 0);
    CHECK(last_of(keys) == 250);
}

TEST_CASE("reduce, scan, copy_if and sort take more than 2^31 words") {
    const provider p(default_provider().device());
    const std::size_t n = past(31, p);
    const auto in = p.filled(word{1}, n), out = p.zeros<word>(n);
    CHECK(reduce(in, std::size_t{0}) == n);
    out.slice(n - 9, 5).fill(3);
    CHECK(max_element(out) == n - 9);
    CHECK(reduce(out, 0U) == 15);

    inclusive_scan(in, in);
    CHECK(mistakes(in, n, [](auto i) { return i + 1; }) == 0);
    CHECK(last_of(in) == n);

    REQUIRE(copy_if(in, out, [](auto x) { return x > 7U; }) == n - 7);
    CHECK(mistakes(out, n - 7, [](auto i) { return i + 8; }) == 0);

    // A prime that does not divide the size shuffles the positions.
    const auto size = static_cast<std::int64_t>(n);
    transform(iota<std::int64_t>(p, n), in, [&](auto i) { return i * 1'000'000'007 % size; });
    sort(in);
    CHECK(mistakes(in, n, [](auto i) { return i; }) == 0);
    CHECK(last_of(in) == n - 1);
}
