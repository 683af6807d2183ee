#include "workspace.hpp"

#include <sstream>

struct odd_size {
    std::int16_t a, b, c;
    bool operator==(const odd_size&) const = default;
};
QUOTH_STRUCT(odd_size, a, b, c);

namespace {

/// Reads, writes and fills random boxes of a buffer, and of a vector that is its model.
template <std::size_t... D>
void try_regions(std::mt19937& random, std::index_sequence<D...>) {
    const auto below = [&](std::size_t n) { return static_cast<std::size_t>(random()) % n; };
    const std::array extents{((void)D, 2 + below(2))...};
    ints model = counting((extents[D] * ...));
    const auto whole = default_provider().zeros<int>(model.size() + 3);
    const auto b = whole.slice(3, model.size()).reshape(extents[D]...);
    b.write(model);
    for (int round = 0; round < 8; ++round) {
        const std::array first{below(extents[D])...};
        const std::array sizes{(1 + below(extents[D] - first[D]))...};
        std::vector<std::size_t> inside;
        for (std::size_t flat = 0; flat < model.size(); ++flat) {
            bool within = true;
            for (std::size_t d = extents.size(), rest = flat; d-- > 0; rest /= extents[d])
                within = within && rest % extents[d] - first[d] < sizes[d];
            if (within) inside.push_back(flat);
        }
        const auto box = b.region({first[D]...}, {sizes[D]...});
        ints expected, fresh = round % 2 == 0 ? counting(inside.size(), 10'000 * round) : ints(inside.size(), -round);
        for (std::size_t k = 0; k < inside.size(); ++k) expected.push_back(std::exchange(model[inside[k]], fresh[k]));
        CHECK(box.to_host() == expected);
        round % 2 == 0 ? box.write(fresh) : box.fill(-round);
        CHECK(b.to_host() == model);
    }
    CHECK(whole.slice(0, 3).to_host() == ints(3));
}

}  // namespace

TEST_CASE("regions of ranks 1 to 7 are read, written and filled") {
    std::mt19937 random(1);
    [&]<std::size_t... Rank>(std::index_sequence<Rank...>) {
        (try_regions(random, std::make_index_sequence<Rank + 1>{}), ...);
    }(std::make_index_sequence<7>{});
}

TEST_CASE("a kernel indexes a buffer of rank 7") {
    const provider p = default_provider();
    const auto seven = p.filled(std::int16_t{3}, 2, 1, 2, 1, 2, 1, 3);
    p.compile(quote([](_1D, array<std::int16_t, 7> a) { a(1, 0, 0, 0, 1, 0, 2) = 9; })).kernel(_1D(1), seven);
    std::vector<std::int16_t> expected(24, 3);
    expected[17] = 9;
    CHECK(seven.to_host() == expected);
    CHECK(seven.extent(6) == 3);
}

TEST_CASE("initial values of any size are set on the device") {
    const provider p = default_provider();
    const profiler seen(p);
    CHECK(p.zeros<std::uint8_t>(7).to_host() == std::vector<std::uint8_t>(7));
    CHECK(p.filled(2.5F, 3, 5).to_host() == floats(15, 2.5F));
    CHECK(p.filled(true, 3).to_host() == std::vector<bool>(3, true));
    CHECK(p.filled(odd_size{1, 2, 3}, 37).to_host() == std::vector(37, odd_size{1, 2, 3}));
    std::array<int, 50> large{};
    std::iota(large.begin(), large.end(), 1);
    CHECK(p.filled(large, 5).to_host() == std::vector(5, large));
    CHECK(std::ranges::count(seen.report(), "write", &profile_row::name) == 0);
}

TEST_CASE("slices start anywhere, nest, and share the memory") {
    const provider p = default_provider();
    const auto all = p.zeros<int>(8);
    all.slice(1, 6).slice(2, 3).fill(10);
    p.compile(increment()).kernel(auto_range, all.slice(1, 6).slice(1, 2));
    CHECK(all.to_host() == ints{0, 0, 1, 11, 10, 10, 0, 0});
    CHECK(p.upload(counting(12), 4, 3).slice(1, 2).to_host() == counting(6, 3));
    refuses([&] { (void)all.slice(6, 3); }, {"slice of 3 from index 6", "of 8", "memory.cpp"});
    refuses([&] { (void)all.slice(-1, 2); }, {"index -1"});
    refuses([&] { (void)all.reshape(3, 3); }, {"8 cannot take the shape 3 x 3"});
    refuses([&] { (void)all.reshape(2, 4).region({0, 3}, {2, 2}); }, {"dimension 1"});
    refuses([&] { (void)all.extent(1); }, {"no dimension 1"});
    refuses([&] { all.write(ints(7)); }, {"7 host elements for 8"});
}

TEST_CASE("lower bounds hold for kernels, auto_range, slices and regions") {
    const provider p = default_provider();
    const auto grid = p.zeros<int>(3, 3).based(-1, 4);
    p.compile(quote([](_2D r, array<int, 2> g) {
         const auto [i, j] = r.ids();
         g[r] = 10 * i + j + 100 * g.ubound(0);
     })).kernel(auto_range, grid);
    CHECK(grid.to_host() == ints{94, 95, 96, 104, 105, 106, 114, 115, 116});
    CHECK(grid.lbound(1) == 4);
    CHECK(grid.slice(0, 1).to_host() == ints{104, 105, 106});
    CHECK(grid.region({-1, 6}, {2, 1}).to_host() == ints{96, 106});
    refuses([&] { (void)grid.region({0, 0}, {1, 1}); }, {"from index 4"});
}

TEST_CASE("empty buffers, copies and launches do nothing") {
    const provider p = default_provider();
    const auto none = p.zeros<int>(0), some = p.filled(7, 4);
    none.fill(1);
    none.write(ints{});
    some.slice(4, 0).fill(1, on(p.queue())).wait();
    const auto add = p.compile(increment()).kernel;
    add(auto_range, none);
    add(_1D(0), some, on(p.queue())).wait();
    add.bind(_1D(0), some)();
    CHECK(none.to_host().empty());
    CHECK(p.alloc<int>(3, 0).to_host().empty());
    CHECK(p.pinned<int>(0).empty());
    CHECK(some.to_host() == ints(4, 7));
}

TEST_CASE("a read-only handle shares the memory") {
    const auto writable = default_provider().zeros<int>(2);
    const buffer<const int> readable = writable;
    static_assert(!std::is_constructible_v<buffer<int>, buffer<const int>>);
    writable.fill(4);
    CHECK(readable.to_host() == ints{4, 4});
}

TEST_CASE("pinned memory starts as zeros, copies both ways, and is an argument") {
    const provider p = default_provider();
    const auto staging = p.pinned<int>(100), back = p.pinned<int>(100);
    CHECK(std::ranges::count(staging, 0) == 100);
    std::iota(staging.begin(), staging.end(), 0);
    p.compile(increment()).kernel(_1D(100), staging);
    p.upload(staging).read(back);
    CHECK(std::ranges::equal(back, counting(100, 1)));
}

TEST_CASE("a mirror moves data only when asked, and follows its container") {
    const provider p = default_provider();
    ints host{1, 2};
    const auto tied = p.mirror(host);
    tied.to_device();
    p.compile(increment()).kernel(_1D(2), tied);
    p.finish();
    CHECK(host == ints{1, 2});
    host.reserve(1000);
    tied.from_device(on(p.queue())).wait();
    CHECK(host == ints{2, 3});
    host.push_back(0);
    refuses([&] { tied.to_device(); }, {"3 host elements for 2"});
}

TEST_CASE("the registry lists what is allocated, by label and line") {
    const provider p(default_device());
    const auto row = p.alloc<float>(10);
    const std::size_t line = std::source_location::current().line() + 1;
    const auto grid = p.alloc<float>(4, 4);
    grid.slice(1, 1).label("grid");
    (void)p.alloc<float>(1000);
    CHECK(p.memory_report().allocations == 2);
    CHECK(p.memory_report().bytes == 104);
    row.release();
    std::ostringstream printed;
    printed << p.memory_report();
    says(printed.str(), {"1 allocation, 64 bytes", "grid: 64 bytes", "memory.cpp:" + std::to_string(line)});
}

TEST_CASE("a released buffer is refused through every handle") {
    const provider p = default_provider();
    const auto all = p.zeros<int>(4), part = all.slice(1, 2);
    const auto step = p.compile(increment()).kernel.bind(_1D(4), all);
    step();
    all.release();
    refuses<memory_error>([&] { part.release(); }, {"released twice"});
    refuses<memory_error>([&] { (void)part.to_host(); }, {"after its release", "memory.cpp"});
    refuses<memory_error>([&] { step(); }, {"after its release"});
    refuses([] { buffer<int>().fill(1); }, {"default-constructed"});
    p.finish();
}
