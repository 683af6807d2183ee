// The samples of docs/tracing.md and docs/debugging.md.
#include <support.hpp>

#include <iostream>

namespace {

/// Prints the message of the `Error` that `mistake` must throw.
template <class Error, class Mistake>
void show(Mistake mistake) {
    const std::string message = message_of<Error>(mistake);
    CHECK(!message.empty());
    std::cout << message << '\n';
}

}  // namespace

TEST_CASE("two_loops") {
    // [two_loops]
    const std::vector<float> coefficients{2, -3, 5};
    auto polynomial = quote("polynomial", {"rounds", "x"}, [&](_1D r, val<int> rounds, array<float> x) {
        for ([[maybe_unused]] auto round : loop(rounds)) {  // on the device
            var<float> y = 0;
            for (float c : coefficients) y = y * x[r] + c;  // on the host, now
            x[r] = y;
        }
    });
    // [/two_loops]
    std::cout << polynomial.source();
    floats x{1};
    default_provider().compile(polynomial).kernel(_1D(1), 2, x);
    CHECK(x == floats{25});
}

TEST_CASE("snapshots") {
    // [snapshots]
    auto exchange = quote("exchange", [](_1D, array<int> a) {
        auto first = a[0];        // the value now
        auto last = place(a[2]);  // the element itself
        a[0] = a[1];
        a[1] = first;
        last += first;
    });
    // [/snapshots]
    std::cout << exchange.source();
    ints a{1, 2, 3};
    default_provider().compile(exchange).kernel(_1D(1), a);
    CHECK(a == ints{2, 1, 4});
}

TEST_CASE("host_state") {
    // [host_state]
    int counter = 0;
    auto mistaken = quote("mistaken", [&](_1D, array<int> a) {
        for (auto k : loop(3)) a[k] = ++counter;  // a becomes 1 1 1
    });
    // [/host_state]
    ints a(3);
    default_provider().compile(mistaken).kernel(_1D(1), a);
    CHECK(a == ints{1, 1, 1});
}

TEST_CASE("lonely_barrier") {
    show<trace_error>([] {
        // [lonely_barrier]
        quote("lonely", [](_1D r) { if_(r.local_id() == 0, [] { barrier(); }); });
        // [/lonely_barrier]
    });
}

TEST_CASE("small_array") {
    const provider p = default_provider();
    show<argument_error>([&] {
        // [small_array]
        auto clear = quote("clear", {"grid"}, [](_2D r, array<float, 2> grid) { grid[r] = 0; });
        p.compile(clear).kernel(_2D(512, 512), p.alloc<float>(512, 256));
        // [/small_array]
    });
}

TEST_CASE("checked_index") {
    const provider p = default_provider();
    show<kernel_error>([&] {
        // [checked_index]
        auto differences = quote("differences", {"in", "out"}, [](_1D r, array<const int> in, array<int> out) {
            out[r] = in[r.global_id() + 1] - in[r];
        });
        p.compile(differences, {.checked = true}).kernel(_1D(100), p.zeros<int>(100), p.alloc<int>(100));
        // [/checked_index]
    });
}

TEST_CASE("own_check") {
    const provider p = default_provider();
    show<kernel_error>([&] {
        // [own_check]
        auto roots = quote("roots", [](_1D r, array<float> a) {
            check(a[r] >= 0, "the input is negative");
            a[r] = sqrt(a[r]);
        });
        p.compile(roots, {.checked = true}).kernel(auto_range, p.upload(std::vector<float>{4, 9, -1}));
        // [/own_check]
    });
}

TEST_CASE("printing") {
    const provider p = default_provider();
    // [printing]
    auto peek = quote("peek", [](_1D r, array<const float> a) {
        if_(r.global_id() == 7, [&] { print("a[{}] is {:.2f}\n", r.global_id(), a[r]); });
    });
    p.compile(peek).kernel(auto_range, p.filled(0.25F, 1000));
    p.finish();
    // [/printing]
    CHECK(has(peek.source(), "printf("));
}

TEST_CASE("profiling") {
    const provider p = default_provider();
    const auto data = p.zeros<int>(1000);
    const auto step =
        p.compile(quote("increment", [](_1D r, array<int> a) { a[r] += 1; })).kernel.bind(_1D(1000), data);
    // [profiling]
    profiler recorder(p);
    for (int i = 0; i < 100; ++i) step();
    std::vector<int> result = data.to_host();
    profile rows = recorder.report();
    std::cout << rows;
    // [/profiling]
    CHECK(result == ints(1000, 100));
    REQUIRE(rows.size() == 2);
    CHECK(rows[0].count + rows[1].count == 101);
}

TEST_CASE("memory") {
    const provider p(default_device());
    // [memory]
    auto grid = p.alloc<double>(100, 100);
    grid.label("grid");
    auto flags = p.alloc<int>(16);
    std::cout << p.memory_report();
    // [/memory]
    CHECK(p.memory_report().bytes == 80'064);
}
