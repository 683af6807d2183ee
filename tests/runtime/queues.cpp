#include "workspace.hpp"

#include <sstream>

TEST_CASE("events order work across queues, in and out of order") {
    const provider p = default_provider();
    const auto copies = p.make_queue({.out_of_order = true}), kernels = p.make_queue({.profiling = true});
    const auto staging = p.pinned<int>(1000);
    const auto data = p.alloc<int>(1000);
    const auto step = p.compile(increment()).kernel.bind(_1D(1000), data);
    const event gate = p.make_event();
    const event up = data.write(staging, on(copies, {gate}));
    const event ran = step(on(kernels, {up}));
    const event down = data.read(staging, on(copies, {ran}));
    CHECK(!ran.done());
    std::ranges::fill(staging, 5);
    gate.signal();
    down.wait();
    CHECK((gate.done() && up.done() && ran.done()));
    CHECK(std::ranges::count(staging, 6) == 1000);
    CHECK(ran.duration() > std::chrono::nanoseconds(0));
}

TEST_CASE("the commands of one call keep their order on an out-of-order queue") {
    const provider p = default_provider();
    const queue any_order = p.make_queue({.out_of_order = true});
    const auto add = p.compile(increment()).kernel;
    const auto triples = p.alloc<std::array<int, 3>>(1000);
    ints host(1000);
    event last = triples.fill({1, 2, 3}, on(any_order));
    for (int round = 0; round < 20; ++round) last = add(_1D(1000), host, on(any_order, {last}));
    CHECK(triples.to_host(on(any_order, {last})) == std::vector(1000, std::array{1, 2, 3}));
    CHECK(host == ints(1000, 20));
}

TEST_CASE("a command that is held back holds up neither the host nor another queue") {
    const provider p = default_provider();
    const auto held = p.zeros<int>(10), free = p.zeros<int>(10);
    const auto step = p.compile(increment()).kernel.bind(_1D(10), held);
    p.finish();
    const event gate = p.make_event(), first = step(on(p.queue(), {gate}));
    step();
    const queue other = p.make_queue();
    free.fill(3, on(other));
    other.flush();
    CHECK(free.to_host(on(other)) == ints(10, 3));
    CHECK(!first.done());
    gate.signal();
    CHECK(held.to_host() == ints(10, 2));
}

TEST_CASE("empty work still passes its dependencies on") {
    const provider p = default_provider();
    const event gate = p.make_event(), nothing = p.alloc<int>(0).fill(1, on(p.make_queue(), {gate, event()}));
    CHECK(!nothing.done());
    gate.signal();
    nothing.wait();
    CHECK(nothing.duration().count() == 0);
    refuses([&] { nothing.signal(); }, {"make_event"});
}

TEST_CASE("a host event that is dropped lets its commands go, and finish waits for a dropped queue") {
    const provider p = default_provider();
    const auto data = p.filled(8, 1000);
    p.finish();
    ints host(1000);
    data.read(host, on(p.make_queue(), {p.make_event()}));
    p.finish();
    CHECK(host == ints(1000, 8));
}

TEST_CASE("a profiler counts what runs while it lives, on any queue") {
    const provider p = default_provider();
    const auto data = p.zeros<int>(100);
    const auto step = p.compile(increment()).kernel.bind(_1D(100), data);
    step();
    const profiler outer(p);
    step();
    p.finish();
    {
        const profiler inner(p);
        step(on(p.make_queue())).wait();
        CHECK(inner.report().at(0).count == 1);
    }
    CHECK(data.to_host()[0] == 3);
    const profile rows = outer.report();
    REQUIRE(rows.size() == 2);
    CHECK(rows[0].total >= rows[1].total);
    const profile_row& kernel = rows[0].name == "read" ? rows[1] : rows[0];
    CHECK(kernel.name == "increment");
    CHECK(kernel.count == 2);
    CHECK(kernel.total.count() > 0);
    std::ostringstream printed;
    printed << rows;
    says(printed.str(), {"total (ms)", "increment", "read"});
}
