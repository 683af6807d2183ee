#include <quoth/quoth.hpp>

#include <iostream>

using namespace quoth;

int main() {
    auto add = quote(
        "add", [](_2D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) { c[r] = a[r] + b[r]; });
    std::cout << add.source();

    const std::size_t rows = 3, cols = 4;
    std::vector<float> a(rows * cols, 1), b(rows * cols, 2), c(rows * cols);
    provider p;
    auto [kernel, prepare, run] = p.compile(add);
    prepare(_2D(rows, cols), a, b, c);
    run();
    std::cout << c[0] << '\n';
}
