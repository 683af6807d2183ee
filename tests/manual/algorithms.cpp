// Samples of the README and docs/algorithms.md.
#include <support.hpp>

#include <quoth/algorithm/reduce.hpp>
#include <quoth/algorithm/transform.hpp>

#include <iostream>

TEST_CASE("first_of_readme") {
    const std::size_t rows = 2, cols = 3;
    std::vector<float> x{1, 2, 3, 4, 5, 6}, y(6, 10), sum(6);
    const provider p;
    // [first]
    auto add =
        quote("add", {"a", "b", "c"},
              [](_2D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) { c[r] = a[r] + b[r]; });
    auto [kernel, prepare, run] = p.compile(add);
    prepare(_2D(rows, cols), x, y, sum);  // vectors or buffers; wrong types do not compile
    run();
    // [/first]
    std::cout << add.source();
    CHECK(sum == floats{11, 12, 13, 14, 15, 16});
}

TEST_CASE("views") {
    const provider p = default_provider();
    const auto x = p.upload(floats{1, 2, 3, 6});
    // [views]
    float mean = reduce(x, 0.0F) / static_cast<float>(x.size());
    auto squared_error = mapped([](auto v, auto m) { return (v - m) * (v - m); }, x, broadcast(mean));
    float spread = reduce(squared_error, 0.0F);  // one pass over x, and no temporary
    // [/views]
    CHECK(spread == 14);
}
