#include "workspace.hpp"

#include <span>

namespace {

auto add_matrices() {
    return default_provider().compile(
        quote("add", {"a", "b", "c"},
              [](_2D r, array<const int, 2> a, array<const int, 2> b, out_array<int, 2> c) { c[r] = a[r] + b[r]; }));
}

}  // namespace

TEST_CASE("exactly the items asked for run, with or without a group") {
    const auto add = default_provider().compile(increment()).kernel;
    for (const std::size_t n : {1U, 63U, 257U, 4097U})
        for (const _1D& range : {_1D(n), _1D(n, 16)}) {
            ints data(n + 20), expected(n, 1);
            expected.resize(data.size());
            add(range, data);
            CHECK(data == expected);
        }
}

TEST_CASE("run repeats what was prepared, and bound launches are independent") {
    const provider p = default_provider();
    const auto [kernel, prepare, run] = p.compile(increment());
    const auto a = p.zeros<int>(3), b = p.zeros<int>(3);
    prepare(_1D(3), a);
    const auto step = kernel.bind(_1D(2), b);
    run();
    step();
    kernel(_1D(1), b);
    run();
    CHECK(a.to_host() == ints{2, 2, 2});
    CHECK(b.to_host() == ints{2, 1, 0});
}

TEST_CASE("a range larger than an array is refused, and leaves nothing prepared") {
    const provider p = default_provider();
    const auto add = add_matrices();
    const auto wide = p.filled(1, 8, 8), narrow = p.zeros<int>(8, 4);
    add.prepare(_2D(8, 4), wide, wide, narrow);
    refuses([&] { add.prepare(_2D(8, 8), wide, wide, narrow); },
            {"argument_error: kernel \"add\", argument 3 (\"c\"): the range is 8 x 8 but the array is 8 x 4",
             "launches.cpp", "Pass an array at least as large"});
    refuses([&] { add.run(); }, {"nothing prepared"});
    refuses([&] { add.prepare(_2D(8, 4).offset(0, 1), wide, wide, narrow); }, {"from (0, 1)"});
    CHECK(narrow.to_host() == ints(32));
}

TEST_CASE("a launch that differs from the last in one thing is planned anew") {
    const provider p = default_provider();
    const auto kernel = p.compile(quote([](_2D r, array<const int, 2> in, array<int, 2> out) {
                             out[r] = in[r] + 1;
                             out[r] = in[r] * 10;
                         })).kernel;
    const _2D range(64, 64);
    const auto ones = p.filled(1, 64, 64), all = p.zeros<int>(65, 64), out = all.slice(0, 64);
    const auto after_the_usual = [&](const _2D& other, const buffer<int, 2>& in, const buffer<int, 2>& into) {
        kernel(range, ones, out);
        all.fill(2);
        kernel(other, in, into);
        return all.to_host();
    };
    CHECK(after_the_usual(range, out, out).front() == 30);
    CHECK(after_the_usual(range, ones, all.slice(1, 64)).back() == 10);
    CHECK(std::ranges::count(after_the_usual(_2D(64, 63), ones, out), 10) == 64 * 63);
    refuses([&] { after_the_usual(range, ones, out.reshape(32, 128)); }, {"32 x 128"});
    refuses([&] { after_the_usual(range, ones, out.based(1, 0)); }, {"from (1, 0)"});
    refuses([&] { after_the_usual(range.offset(1, 0), ones, out); }, {"from (1, 0)"});
    refuses([&] { after_the_usual(range.local(64, 1 << 10), ones, out); }, {"a group of"});
}

TEST_CASE("a host container takes its shape from the range, or from shaped") {
    const auto add = add_matrices().kernel;
    const ints a = counting(6), wide = counting(8);
    ints c(6);
    add(_2D(2, 3), a, a, c);
    CHECK(c == ints{0, 2, 4, 6, 8, 10});
    add(_2D(2, 3), a, shaped(wide, 2, 4), c);
    CHECK(c == ints{0, 2, 4, 7, 9, 11});
    add(auto_range, shaped(a, 3, 2), a, c);
    CHECK(c == ints{0, 2, 4, 6, 8, 10});
    refuses([&] { add(_2D(2, 3), a, wide, c); }, {"\"b\"", "has 8 elements", "shaped"});
    refuses([&] { add(_2D(2, 3), a, shaped(wide, 3, 3), c); }, {"its shape is 3 x 3"});
    refuses([&] { add(auto_range, a, a, c); }, {"auto_range finds no array of rank 2"});
}

TEST_CASE("each run reads a container's current storage, and checks its size") {
    const auto add = default_provider().compile(increment());
    ints host{1, 2, 3};
    add.prepare(_1D(2), host);
    host.reserve(10'000);
    host[0] = 10;
    add.run();
    CHECK(host == ints{11, 3, 3});
    add.run(on(default_provider().make_queue())).wait();
    CHECK(host == ints{12, 4, 3});
    host.pop_back();
    refuses([&] { add.run(); }, {"had 3 elements", "now has 2"});
}

TEST_CASE("containers that overlap on the host overlap in the kernel") {
    const auto chain = default_provider().compile(quote([](_1D, array<int> a, array<int> b) {
        a[1] = 5;
        b[1] = b[0] + 1;
    }));
    ints host(3);
    chain.kernel(_1D(1), host, std::span(host).subspan(1));
    CHECK(host == ints{0, 5, 6});
}

TEST_CASE("a CPU works in a container itself, and another device uploads all but an out_array") {
    const provider p = default_provider();
    const ints a = counting(6), b = a;
    ints c(6);
    const auto add = add_matrices().kernel;
    const profiler seen(p);
    add(_2D(2, 3), a, b, c);
    std::size_t writes = 0, reads = 0;
    for (const profile_row& row : seen.report()) {
        if (row.name == "write") writes = row.count;
        if (row.name == "read") reads = row.count;
    }
    CHECK(writes == (p.device().type == device_type::cpu ? 0 : 2));
    CHECK(reads == 1);
    CHECK(c[5] == 10);
}

TEST_CASE("a number is converted if it fits, and refused if it does not") {
    const auto store = default_provider()
                           .compile(quote("store", {"n", "x", "out"},
                                          [](_1D, val<std::int8_t> n, val<float> x, out_array<float> out) {
                                              out[0] = cast<float>(n);
                                              out[1] = x;
                                          }))
                           .kernel;
    floats out(2);
    store(_1D(1), std::size_t{127}, 0.1, out);
    CHECK(out == floats{127, 0.1F});
    store(_1D(1), -128.0, 1 << 24, out);
    CHECK(out == floats{-128, 0x1p24F});
    refuses([&] { store(_1D(1), 128, 0, out); }, {"\"n\"", "128 does not fit"});
    refuses([&] { store(_1D(1), -129, 0, out); }, {"-129 does not fit"});
    refuses([&] { store(_1D(1), 1.5, 0, out); }, {"1.5 does not fit"});
    refuses([&] { store(_1D(1), 0, (1 << 24) + 1, out); }, {"\"x\"", "16777217 does not fit"});
}

TEST_CASE("buffers, queues and events of another provider are refused") {
    const provider p = default_provider(), other(p.device());
    const auto add = p.compile(increment()).kernel;
    const auto own = p.zeros<int>(1), foreign = other.zeros<int>(1);
    refuses([&] { add(_1D(1), foreign); }, {"buffer belongs to another provider"});
    refuses([&] { add(_1D(1), own, on(other.queue())); }, {"queue belongs to another provider"});
    refuses([&] { add(_1D(1), own, on(p.queue(), {foreign.fill(1, on(other.queue()))})); }, {"event belongs"});
    CHECK(own.to_host() == ints{0});
}

TEST_CASE("a provider builds a source once for each set of options") {
    const provider p(default_device());
    const auto first = p.compile(increment()).kernel;
    CHECK(!first.info().from_cache);
    CHECK(p.compile(quote("increment", [](_1D r, array<int> a) { a[r] += 1; })).kernel.info().from_cache);
    const kernel_info fast = p.compile(increment(), {.fast_math = true, .flags = "-DUNUSED"}).kernel.info();
    CHECK(!fast.from_cache);
    says(fast.options, {"-cl-fast-relaxed-math", "-DUNUSED", "-cl-std=CL1.2"});
    CHECK(first.info().max_group_size >= 1);
    CHECK(has(first.source(), "kernel void increment("));
}

TEST_CASE("the error handler sees each error before it is thrown") {
    words seen;
    const error_handler previous = set_error_handler([&](const error& e) { seen.emplace_back(e.what()); });
    const std::string thrown = message_of<argument_error>([] { default_provider().alloc<int>(-1); });
    const error_handler ours = set_error_handler(previous);
    CHECK(has(thrown, "is -1"));
    CHECK_THROWS_AS(default_provider().alloc<int>(-2), argument_error);
    CHECK(seen == words{thrown});
    CHECK(static_cast<bool>(ours));
}
