// The samples of docs/tutorial.md.
#include <support.hpp>

#include <quoth/algorithm/reduce.hpp>

#include <iostream>

TEST_CASE("first_source") {
    // [first_kernel]
    auto saxpy = quote("saxpy", {"k", "x", "y"},
                       [](_1D r, val<float> k, array<const float> x, array<float> y) { y[r] += k * x[r]; });
    std::cout << saxpy.source();
    // [/first_kernel]

    // [on_buffers]
    provider p;
    buffer<float> x = p.upload(std::vector<float>{1, 2, 3});
    buffer<float> y = p.zeros<float>(3);

    auto [kernel, prepare, run] = p.compile(saxpy);
    prepare(_1D(3), 10, x, y);
    run();                     // y is 10 20 30
    run();                     // y is 20 40 60
    kernel(_1D(3), -1, x, y);  // prepares and runs: y is 19 38 57
    std::vector<float> result = y.to_host();
    // [/on_buffers]
    CHECK(result == floats{19, 38, 57});
}

TEST_CASE("collatz") {
    // [collatz]
    auto collatz = quote("collatz", {"numbers"}, [](_1D r, array<int> numbers) {
        var<int> n = numbers[r], steps = 0;
        while_([&] { return n > 1; },
               [&] {
                   n = cond(n % 2 == 0, n / 2, 3 * n + 1);
                   steps += 1;
               });
        numbers[r] = steps;
    });
    std::cout << collatz.source();

    std::vector<int> numbers{1, 6, 27};
    provider().compile(collatz).kernel(_1D(3), numbers);  // numbers is 0 8 111
    // [/collatz]
    CHECK(numbers == ints{0, 8, 111});
}

TEST_CASE("sums") {
    // [sum_input]
    provider p;
    const int n = 4'000'000;
    auto numbers = p.filled(3, n);
    auto total = p.alloc<int>(1);

    auto try_out = [&](const auto& quoted, _1D range) {
        auto sum = p.compile(quoted).kernel.bind(range, numbers, total);
        sum();  // The driver may still be compiling during the first run.
        total.fill(0);
        profiler timer(p);
        sum();
        std::cout << timer.report() << '\n';
        return total.to_host()[0];
    };
    // [/sum_input]

    // [sum_atomic]
    auto by_item = quote("by_item", [](_1D r, array<const int> in, array<int> sum) { atomic_add(sum[0], in[r]); });
    int first = try_out(by_item, _1D(n));
    // [/sum_atomic]

    // [sum_tree]
    auto by_group = quote("by_group", [](_1D r, array<const int> in, array<int> sum) {
        r.require_local_size(256);
        local_array<int> partial(256);
        auto me = r.local_id();
        partial[me] = cond(r.inside(), in[r], 0);
        for (int half = 128; half > 0; half /= 2) {
            barrier();
            if_(me < half, [&] { partial[me] += partial[me + half]; });
        }
        if_(me == 0, [&] { atomic_add(sum[0], partial[0]); });
    });
    int second = try_out(by_group, _1D(n).padded());
    // [/sum_tree]

    // [sum_tuned]
    const bool gpu = p.device().type == device_type::gpu;
    auto tuned = quote("tuned", [gpu](_1D r, array<const int> in, array<int> sum) {
        auto me = r.global_id(), items = r.global_size(), share = (in.size() + items - 1) / items;
        var<int> mine = 0;
        if (gpu)
            for (auto i : loop(me, in.size(), items).unroll(4)) mine += in[i];
        else
            for (auto i : loop(me * share, min((me + 1) * share, in.size()))) mine += in[i];
        auto ours = group_reduce(mine, std::plus<>{});
        if_(r.local_id() == 0, [&] { atomic_add(sum[0], ours); });
    });
    const std::size_t group = gpu ? 256 : 1;
    int third = try_out(tuned, _1D(8 * p.device().cores * group, group));
    // [/sum_tuned]

    // [sum_library]
    int fourth = reduce(numbers, 0);
    std::int64_t squares = reduce(mapped([](auto x) { return x * x; }, numbers), std::int64_t{0});
    // [/sum_library]
    CHECK(ints{first, second, third, fourth} == ints(4, 3 * n));
    CHECK(squares == 9 * n);
}
