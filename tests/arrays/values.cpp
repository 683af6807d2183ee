// An expression is the value where it was written.
#include "arrays.hpp"

#include <thread>

namespace {

/// `write` changes a buffer that an expression, a view of that, and a reduction have been made from.
void check_kept_across(const std::function<void(const provider&, buffer<int>&)>& write) {
    const provider p = default_provider();
    auto x = p.upload(ints{3, 1, 2, 7});
    const expression<int> same = x;
    const auto doubled = x(every(-1)) * 2;
    const auto total = sum(x);
    write(p, x);
    CHECK(same.to_host() == ints{3, 1, 2, 7});
    CHECK(doubled.to_host() == ints{14, 4, 2, 6});
    CHECK(total.value() == 13);
}

}  // namespace

TEST_CASE("no kind of write changes an expression") {
    const std::vector<std::pair<std::string, std::function<void(const provider&, buffer<int>&)>>> writes{
        {"assignment", [](auto&, auto& x) { x = x + 1; }},
        {"a view", [](auto&, auto& x) { x(1) = 0; }},
        {"write", [](auto&, auto& x) { x.write(ints(4)); }},
        {"fill of a slice", [](auto&, auto& x) { x.slice(3, 1).fill(0); }},
        {"a region", [](auto&, auto& x) { x.region({1}, {2}).fill(0); }},
        {"another type", [](auto&, auto& x) { x.template as<float>().fill(1); }},
        {"copy", [](auto& p, auto& x) { copy(p.template zeros<int>(4), x); }},
        {"sort", [](auto&, auto& x) { quoth::sort(x); }},
        {"a scan", [](auto&, auto& x) { inclusive_scan(x, x); }},
        {"a launch", [](auto& p, auto& x) { p.compile(increment()).kernel(auto_range, x); }},
        {"release", [](auto&, auto& x) { x.release(); }},
        {"dropping the handle", [](auto& p, auto& x) { x = {}, static_cast<void>(eval(p.filled(9, 4) + 1)); }}};
    for (const auto& each : writes) {
        INFO(each.first);
        check_kept_across(each.second);
    }
}

TEST_CASE("nor does a write on another queue, a mirror, or a launch that was prepared before") {
    const provider p = fresh_provider();
    ints host{1, 2};
    auto tied = p.mirror(host);
    tied.to_device();
    const buffer<int>& x = tied;
    const auto step = p.compile(increment()).kernel.bind(_1D(2), x);
    std::vector<expression<int>> history{x * 1};
    step();
    history.push_back(x * 1);
    host = {5, 6};
    tied.to_device();
    history.push_back(x * 1);
    p.finish();
    step(on(p.make_queue())).wait();
    history.push_back(x * 1);
    x() = x(every(-1));
    step();
    CHECK(concatenate(0, history[0], history[1], history[2], history[3], x).to_host() ==
          ints{1, 2, 2, 3, 5, 6, 6, 7, 8, 7});
}

TEST_CASE("a prepared launch follows a buffer that is assigned over itself") {
    const provider p = fresh_provider();
    auto x = numbered(p, 5000);
    const auto step = p.compile(increment()).kernel.bind(_1D(5000), x);
    const auto tail = x.slice(4998, 2);
    step();
    x = shifted(x, 0, 1);
    step();
    CHECK(tail.to_host() == ints{4999, 5000});
}

TEST_CASE("a buffer that was computed is the user's own") {
    const auto x = numbered(default_provider(), 3);
    const auto next = x + 1;
    const buffer first = next, second = next, copied = x();
    first.fill(0);
    copied.fill(0);
    CHECK(second.to_host() == ints{1, 2, 3});
    CHECK(next.to_host() == ints{1, 2, 3});
    CHECK(x.to_host() == ints{0, 1, 2});
}

TEST_CASE("an expression outlives its function, its inputs and its provider's handle") {
    const auto made = [](int factor) {
        const provider own = fresh_provider();
        return numbered(own, 3) * factor;
    };
    CHECK(made(5).to_host() == ints{0, 5, 10});
}

TEST_CASE("a list of sums does not hold a copy of the array for each") {
    const provider p = fresh_provider();
    const auto x = p.zeros<int>(100'000);
    std::vector<expression<std::int64_t, 0>> totals;
    for (int round = 0; round < 50; ++round) {
        totals.push_back(sum(x));
        x += 1;
    }
    CHECK(p.memory_report().bytes < 4 * x.size() * sizeof(int));
    CHECK(totals[7].value() == 700'000);
    CHECK(totals[49].value() == 4'900'000);
}

TEST_CASE("a loop that grows an expression stays flat in memory, and builds few kernels") {
    const provider p = fresh_provider();
    constexpr std::size_t n = 1000;
    expression<unsigned> u = numbered<unsigned>(p, n);
    std::vector<unsigned> wanted = counting<unsigned>(n);
    std::size_t most_bytes = 0;
    for (unsigned round = 0; round < 3000; ++round) {
        u = 3 * u + shifted(u, 0, 1) + round;
        const std::vector<unsigned> old = wanted;
        for (std::size_t i = 0; i < n; ++i) wanted[i] = 3 * old[i] + old[(i + n - 1) % n] + round;
        const auto used = p.memory_report();
        most_bytes = std::max(most_bytes, used.bytes + used.scratch_bytes);
    }
    CHECK(u.to_host() == wanted);
    CHECK(most_bytes <= 8 * n * sizeof(unsigned));
    CHECK(kernels_built(p) <= 4);
}

TEST_CASE("a deep recursion, with no variable to assign, is cut too") {
    const std::function<expression<int>(expression<int>, int)> deepen = [&](expression<int> x, int times) {
        return times == 0 ? x : deepen(std::move(x) + 1, times - 1);
    };
    CHECK(deepen(numbered(default_provider(), 2), 2000).to_host() == ints{2000, 2001});
}

TEST_CASE("threads share expressions while their inputs are written") {
    const provider p = fresh_provider();
    const auto x = numbered(p, 2000);
    const auto centred = x - amax(x);
    const auto total = sum(centred);
    std::atomic<int> wrong = 0;
    {
        std::vector<std::jthread> threads;
        threads.reserve(4);
        for (int id = 0; id < 4; ++id)
            threads.emplace_back([&, id] {
                for (int round = 0; round < 40; ++round)
                    if (id == 0)
                        x += 1;
                    else if ((total + amin(centred + round)).value() != -1999 * 1001 + round)
                        ++wrong;
            });
    }
    CHECK(wrong == 0);
    CHECK(x(0).value() == 40);
}

TEST_CASE("an expression keeps a large part of a buffer") {
    for_each_shape([](const provider& p) {
        const buffer<float> all = cast<float>(iota<int>(p, 40'000));
        const auto doubled = 2 * all.slice(7, 30'000);
        all.fill(0);
        CHECK(doubled.to_host() == (2 * cast<float>(iota<int>(p, 30'000) + 7)).to_host());
    });
}
