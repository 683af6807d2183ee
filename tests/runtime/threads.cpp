#include "workspace.hpp"

#include <atomic>
#include <thread>

TEST_CASE("threads share a provider, its kernels, a prepared launch and a profiler") {
    constexpr int threads = 6, rounds = 30;
    const provider p(default_device());
    const auto set = p.compile(quote("set", [](_1D r, val<int> k, array<int> a) { a[r] = k; })).kernel;
    const auto total = p.zeros<int>(1);
    const auto count = p.compile(increment()).kernel.bind(_1D(1), total);
    const profiler seen(p);
    std::atomic<int> right = 0;
    {
        std::vector<std::jthread> all;
        all.reserve(threads);
        for (int t = 0; t < threads; ++t)
            all.emplace_back([&, t] {
                const auto own = p.compile(quote([t](_1D r, array<int> a) { a[r] += t % 2; })).kernel;
                for (int round = 0; round < rounds; ++round) {
                    const auto data = p.alloc<int>(10, 10);
                    const queue q = p.make_queue();
                    set(_1D(100), 100 * t + round, data.reshape(100), on(q));
                    own(_1D(100), data.reshape(100), on(q));
                    data.region({0, 0}, {10, 1}).fill(-1, on(q));
                    const ints found = data.to_host(on(q));
                    right += std::ranges::count(found, 100 * t + round + t % 2) == 90 && found[90] == -1 ? 1 : 0;
                    count();
                }
            });
    }
    CHECK(right == threads * rounds);
    CHECK(total.to_host() == ints{threads * rounds});
    const profile rows = seen.report();
    CHECK(std::ranges::find(rows, "set", &profile_row::name)->count == threads * rounds);
    CHECK(p.memory_report().allocations == 1);
}
