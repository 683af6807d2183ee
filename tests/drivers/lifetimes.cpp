#include "shim.hpp"
#include "workspace.hpp"

#include <any>
#include <cstdio>

namespace {

/// Made before any handle, so destroyed after them all.
const struct handle_census {
    ~handle_census() {
        if (std::getenv("CENSUS") != nullptr) std::printf("at exit: %ld handles are left\n", shim::live_handles());
    }
} census;

std::vector<std::any> globals;

/// One handle of every kind, with a launch that is still to run.
std::vector<std::any> every_handle(const provider& p, const quotation<_1D, array<int>>& quoted) {
    const auto [kernel, prepare, run] = p.compile(quoted);
    const auto data = p.zeros<int>(1000);
    const auto staging = p.pinned<int>(1000);
    const queue q = p.make_queue();
    const auto seen = std::make_shared<profiler>(p);
    prepare(_1D(1000), data);
    const event gate = p.make_event(), ran = run(on(q, {gate, data.fill(1, on(p.queue()))}));
    return {p, kernel, prepare, run, data, data.slice(1, 2), staging, q, seen, gate, ran, data.read(staging, on(q))};
}

}  // namespace

TEST_CASE("handles are destroyed in any order, with work pending, and leave none of the driver's") {
    const device chosen = default_provider().device();
    const long before = shim::live_handles();
    std::mt19937 random(1);
    for (int round = 0; round < 12; ++round) {
        std::vector<std::any> handles = every_handle(provider(chosen), increment());
        CHECK(shim::live_handles() > before);
        std::ranges::shuffle(handles, random);
        while (!handles.empty()) handles.pop_back();
        CHECK(shim::live_handles() == before);
    }
}

TEST_CASE("a bound launch outlives its provider, its kernel and its quotation") {
    const auto [step, data] = [] {
        const provider p(default_device());
        const auto zeros = p.zeros<int>(10);
        return std::pair{p.compile(quote([](_1D r, array<int> a) { a[r] += 2; })).kernel.bind(_1D(10), zeros), zeros};
    }();
    step();
    CHECK(data.to_host() == ints(10, 2));
}

// With its cache off, PoCL compiles at the first launch, which here comes after main has returned.
TEST_CASE("main returns with handles in globals and a first launch pending, and all are released") {
    const workspace w;
    const words environment{"CENSUS=1", "POCL_KERNEL_CACHE=0"};
    says(w.child(environment, [] { globals = every_handle(default_provider(), increment()); }).succeeded(),
         {": 0 handles are left"});
    says(w.child(environment,
                 [] { default_provider().compile(increment()).kernel(_1D(10), default_provider().zeros<int>(10)); })
             .succeeded(),
         {": 0 handles are left"});
}

TEST_CASE("a prepared run is one enqueue") {
    const provider p = default_provider();
    const auto data = p.zeros<int>(10);
    const auto step = p.compile(increment()).kernel.bind(_1D(10), data);
    const long handles = shim::live_handles();
    const shim::call_counts calls = shim::calls_of([&] {
        for (int i = 0; i < 100; ++i) step();
    });
    CHECK(calls == shim::call_counts{{"clEnqueueNDRangeKernel", 100}});
    CHECK(shim::live_handles() == handles);
    CHECK(data.to_host() == ints(10, 100));
}

TEST_CASE("a direct launch sets what has changed since the last one") {
    const provider p = default_provider();
    const auto data = p.zeros<int>(4);
    const auto add = p.compile(increment()).kernel;
    add(_1D(1), data);
    CHECK(shim::calls_of([&] { add(_1D(1), data); }).at("clSetKernelArg") == 1);
    const auto step = add.bind(_1D(2), data.slice(2, 2));
    add(_1D(2), data.slice(2, 2));
    step();
    add(_1D(1), data);
    CHECK(data.to_host() == ints{3, 0, 2, 2});
}

TEST_CASE("the driver's handles do not pile up as queues, events and pinned memory come and go") {
    const provider p(default_device());
    const auto add = p.compile(increment()).kernel;
    const auto churn = [&](int rounds) {
        for (int round = 0; round < rounds; ++round) {
            const auto staging = p.pinned<int>(10);
            add(_1D(10), staging, on(p.make_queue(), {p.make_event()}));
            p.finish();
        }
        return shim::live_handles();
    };
    const long after_a_few = churn(10);
    CHECK(churn(100) <= after_a_few + 10);
}
