// The samples of the README and docs/arrays.md.
#include <support.hpp>

#include <quoth/algorithm/sort.hpp>
#include <quoth/arrays.hpp>

#include <iostream>

TEST_CASE("expression_of_readme") {
    const std::size_t rows = 2, cols = 3;
    const floats x{1, 2, 3, 4, 5, 6}, y(6, 10);
    // [first]
    provider p;  // the best device
    auto a = p.upload(x, rows, cols), b = p.upload(y, rows, cols);
    buffer c = a + b;  // one kernel
    std::cout << sum(c, 0) << '\n' << (a + b).source();
    // [/first]
    CHECK(c.to_host() == floats{11, 12, 13, 14, 15, 16});
}

TEST_CASE("array_programs") {
    const provider p = default_provider();
    auto x = p.upload(floats{1, 1, 3, 3}, 2, 2), y = p.alloc<float>(2, 2);
    const auto u = p.upload(floats{0, 4, 0, 8});
    const auto points = x, centres = p.upload(floats{4, 4, 0, 0}, 2, 2);
    // [softmax]
    auto e = exp(x - amax(x, 1, keep));  // nothing runs yet
    y = e / sum(e, 1, keep);             // softmax: one kernel, which reads x once
    // [/softmax]
    // [programs]
    buffer standard = (x - mean(x, 0)) / stddev(x, 0);   // new memory
    u(cut(1, -1)) = 0.5F * (u(cut(0, -2)) + u(cut(2)));  // right, although it overlaps
    auto gap = points(every, new_axis) - centres;
    buffer nearest = argmin(sum(gap * gap, 2), 1);  // the distances are never stored
    // [/programs]
    CHECK(y.to_host() == floats(4, 0.5F));
    CHECK(standard.to_host() == floats{-1, -1, 1, 1});
    CHECK(u.to_host() == floats{0, 0, 6, 8});
    CHECK(nearest.to_host() == std::vector<std::int64_t>{1, 0});
}

TEST_CASE("array_values") {
    const provider p = default_provider();
    // [values]
    auto x = p.upload(std::vector{1, 2, 3});
    auto twice = 2 * x;
    x += 10;
    std::cout << twice << ' ' << x << '\n';
    // [/values]
    CHECK(twice.to_host() == ints{2, 4, 6});
}

TEST_CASE("array_views") {
    const provider p = default_provider();
    // [views]
    auto a = p.zeros<int>(3, 4);
    a(0) = 4 - iota<int>(p, 4);  // the first row
    a(cut(1), every(2)) = 7;     // a[1:, ::2]
    quoth::sort(a(every, 1));    // a column, in place
    std::cout << a << '\n';
    // [/views]
    CHECK(a.to_host() == ints{4, 0, 2, 1, 7, 0, 7, 0, 7, 3, 7, 0});
}
