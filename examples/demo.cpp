// What `./dev demo` runs: two large matrices are added and the sum is reduced, timed, and checked against the host.
#include "timing.hpp"

#include <quoth/algorithm/reduce.hpp>

#include <fmt/format.h>

#include <cmath>
#include <vector>

using namespace quoth;

namespace {

void report(const char* what, bool right, double bytes, double seconds) {
    fmt::print("{:<7}{} the host, {:.3f} ms, {:.1f} GB/s\n", what, right ? "agrees with" : "DIFFERS FROM",
               seconds * 1e3, bytes / seconds / 1e9);
}

}  // namespace

int main() try {
    const provider p;
    fmt::print("Device: {} ({})\n\n", p.device().name, p.device().platform);

    const auto add = quote(
        "add", [](_2D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) { c[r] = a[r] + b[r]; });
    fmt::print("The lambda {{ c[r] = a[r] + b[r]; }} as portable OpenCL C:\n\n{}\n", add.source());

    constexpr std::size_t side = 4096, count = side * side;
    std::vector<float> a(count), b(count), expected(count);
    double expected_total = 0;
    for (std::size_t i = 0; i < count; ++i) {
        a[i] = static_cast<float>(i % 1000) / 1000;
        b[i] = static_cast<float>(i % 77) / 7;
        expected[i] = a[i] + b[i];
        expected_total += expected[i];
    }

    const auto c = p.alloc<float>(side, side);
    const auto compiled = p.compile(add);
    compiled.prepare(_2D(side, side), p.upload(a, side, side), p.upload(b, side, side), c);
    fmt::print("The same, tuned for this device and two {0} x {0} matrices:\n\n{1}\n", side, compiled.kernel.source());

    const double add_time = example::seconds_for(p, compiled.run, 10);
    float total = 0;
    const double reduce_time = example::seconds_for(
        p, [&] { total = reduce(c, 0.0F); }, 10);

    const bool add_right = c.to_host() == expected, total_right = std::abs(total / expected_total - 1) < 1e-5;
    report("add", add_right, 3.0 * sizeof(float) * count, add_time);
    report("reduce", total_right, 1.0 * sizeof(float) * count, reduce_time);
    return add_right && total_right ? 0 : 1;
} catch (const error& e) {
    fmt::print(stderr, "{}\n", e.what());
    return 1;
}
