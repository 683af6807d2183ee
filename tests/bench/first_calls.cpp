// What a newcomer's first program waits for: a dozen algorithms on small inputs, in a process whose caches are empty.
#include "bench.hpp"

#include <quoth/algorithm.hpp>

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <filesystem>

using namespace quoth;

namespace {

bool call_a_dozen_algorithms(const provider& p) {
    constexpr int n = 10'000, side = 100;
    const auto x = p.alloc<float>(n), y = p.alloc<float>(n);
    const auto keys = p.alloc<int>(n);
    const auto bins = p.alloc<unsigned>(10);
    random_uniform(x, 1);
    transform(x, keys, [](val<float> each) { return cast<int>(each * 10); });
    const float total = reduce(x, 0.0F);
    const std::size_t highest = max_element(x);
    inclusive_scan(x, y);
    const std::size_t kept = copy_if(x, y, [](val<float> each) { return each > 0.5F; });
    histogram(keys, bins);
    sort(y);
    sort_by_key(keys, x);
    const auto a = p.filled(1.0F, side, side), b = p.alloc<float>(side, side), c = p.alloc<float>(side, side);
    transpose(a, b);
    matmul(a, b, c);
    const auto points = p.filled(std::complex(1.0F), 1024);
    fft(points, points);
    return std::abs(total / n - 0.5F) < 0.02F && highest < n && kept > n / 3 && std::ranges::is_sorted(y.to_host()) &&
           std::ranges::is_sorted(keys.to_host()) && c.to_host().back() == side && points.to_host()[0].real() == 1024;
}

const bench::benchmark first_calls("first calls", [] {
    if (std::getenv("QUOTH_BENCH_CHILD") != nullptr) {
        if (!call_a_dozen_algorithms(bench::shared_provider())) throw std::runtime_error("a result is wrong");
        return;
    }
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / fmt::format("quoth-bench-{}", getpid());
    bool right = true;
    const auto in_new_process = [&](const std::string& cache) {
        return [&right, command = fmt::format("QUOTH_BENCH_CHILD=1 POCL_KERNEL_CACHE=0 CUDA_CACHE_DISABLE=1 "
                                              "QUOTH_CACHE='{}' /proc/{}/exe 'first calls' >/dev/null",
                                              cache, getpid())] { right = std::system(command.c_str()) == 0 && right; };
    };
    const double filling = bench::seconds_of({"Quoth", in_new_process(folder)});
    const double without = bench::seconds_of({"Quoth", in_new_process("off")});
    std::filesystem::remove_all(folder);
    bench::report("a dozen algorithms, first run", filling, "with QUOTH_CACHE=off", without, bench::no_goal, right);
});

}  // namespace
