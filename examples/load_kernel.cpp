// Existing OpenCL C: a file is built on the device with the most cores, in the best precision that it has, and timed.
// Usage: load_kernel [FILE.cl]
#include <quoth/quoth.hpp>

#include <algorithm>
#include <iostream>

#ifndef EXAMPLES_DIR
#define EXAMPLES_DIR "examples"
#endif

using namespace quoth;

int main(int argc, char** argv) try {
    const std::string file = argc > 1 ? argv[1] : EXAMPLES_DIR "/accumulate.cl";
    const provider p({.sort_by = device_order::cores});
    std::cout << p.device().name << ", " << p.device().cores << " cores\n";

    return with_precision(p, [&]<class Real>() {
        const program loaded = p.load_file(file, {.defines = {{"Real", type_name<Real>()}}});
        const auto [kernel, prepare, run] = loaded.kernel<_1D, val<int>, array<const Real>, array<Real>>("accumulate");

        const int n = 1'000'000, rounds = 10;
        const profiler timing(p);
        const auto total = p.zeros<Real>(n);
        prepare(_1D(n), n, p.filled(Real{0.5}, n), total);
        for (int round = 0; round < rounds; ++round) run();

        const auto right = std::ranges::count(total.to_host(), Real{0.5} * rounds);
        std::cout << right << " of " << n << " sums are right, in " << type_name<Real>() << "\n\n" << timing.report();
        return right == n ? 0 : 1;
    });
} catch (const error& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
