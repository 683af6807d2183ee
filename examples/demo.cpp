// What `./dev demo` runs: two large matrices are added, by an expression and by a lambda, and the sum is reduced. Each
// is timed, and checked against the host.
#include "timing.hpp"

#include <quoth/arrays.hpp>

#include <fmt/format.h>

#include <cmath>
#include <vector>

using namespace quoth;

namespace {

void report(const char* what, bool right, double bytes, double seconds) {
    fmt::print("{:<12}{} the host, {:.3f} ms, {:.1f} GB/s\n", what, right ? "agrees with" : "DIFFERS FROM",
               seconds * 1e3, bytes / seconds / 1e9);
}

}  // namespace

int main() try {
    const provider p;
    fmt::print("Device: {} ({})\n\n", p.device().name, p.device().platform);

    constexpr std::size_t side = 4096, count = side * side;
    std::vector<float> x(count), y(count), expected(count);
    double expected_total = 0;
    for (std::size_t i = 0; i < count; ++i) {
        x[i] = static_cast<float>(i % 1000) / 1000;
        y[i] = static_cast<float>(i % 77) / 7;
        expected[i] = x[i] + y[i];
        expected_total += expected[i];
    }
    const auto a = p.upload(x, side, side), b = p.upload(y, side, side);
    auto c = p.zeros<float>(side, side), d = p.zeros<float>(side, side);

    fmt::print("The expression c = a + b as portable OpenCL C:\n\n{}\n", (a + b).source());

    const auto add = quote("add", [](_2D r, array<const float, 2> u, array<const float, 2> v, array<float, 2> out) {
        out[r] = u[r] + v[r];
    });
    fmt::print("The lambda {{ c[r] = a[r] + b[r]; }} as portable OpenCL C:\n\n{}\n", add.source());
    const auto compiled = p.compile(add);
    compiled.prepare(_2D(side, side), a, b, d);
    fmt::print("The same, tuned for this device and two {0} x {0} matrices:\n\n{1}\n", side, compiled.kernel.source());

    float total = 0;
    const auto seconds_for = [&](const auto& work) { return example::seconds_for(p, work, 10); };
    const double expression_time = seconds_for([&] { c = a + b; }), lambda_time = seconds_for(compiled.run);
    const double sum_time = seconds_for([&] { total = sum(c).value(); });

    constexpr double bytes = sizeof(float) * count;
    const std::array right{c.to_host() == expected, d.to_host() == expected,
                           std::abs(total / expected_total - 1) < 1e-5};
    report("c = a + b", right[0], 3 * bytes, expression_time);
    report("the lambda", right[1], 3 * bytes, lambda_time);
    report("sum(c)", right[2], bytes, sum_time);
    return right == std::array{true, true, true} ? 0 : 1;
} catch (const error& e) {
    fmt::print(stderr, "{}\n", e.what());
    return 1;
}
