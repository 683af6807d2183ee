// The smallest whole program: a lambda, its OpenCL C, and a launch on ordinary vectors.
#include <quoth/quoth.hpp>

#include <iostream>
#include <vector>

using namespace quoth;

int main() try {
    auto add = quote(
        "add", [](_2D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) { c[r] = a[r] + b[r]; });
    std::cout << add.source();

    const int rows = 2, cols = 3;
    std::vector<float> a{1, 2, 3, 4, 5, 6}, b{10, 20, 30, 40, 50, 60}, c(a.size());
    provider p;
    auto [kernel, prepare, run] = p.compile(add);
    prepare(_2D(rows, cols), a, b, c);
    run();
    for (const float x : c) std::cout << x << ' ';
    std::cout << '\n';
} catch (const error& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
