// Math functions in a plain lambda on a CPU, beside glibc's vector math on as many threads.
#include "bench.hpp"
#include "peers/host_math.hpp"

#include <fmt/format.h>

#include <random>

namespace {

using namespace quoth;
using bench::math_function;

template <class F>
void compare_function(const char* name, math_function which, F f) {
    const provider& p = bench::shared_provider();
    std::vector<float> in(1 << 24), theirs(in.size());
    std::mt19937 engine(1);
    std::ranges::generate(in, [&] { return std::uniform_real_distribution(0.01F, 4.0F)(engine); });
    const auto x = p.upload(in), ours = p.alloc<float>(in.size());
    const auto kernel = p.compile(quote([&](_1D r, array<const float> a, array<float> b) { b[r] = f(a[r]); })).kernel;
    const auto agree = [](float a, float b) { return std::abs(a - b) <= 2e-6F * std::abs(b); };
    bench::compare(fmt::format("{} of 2^24 floats", name), {"Quoth", [&] { kernel(auto_range, x, ours), p.finish(); }},
                   {"glibc's vector math", [&] { bench::host_math(which, in.data(), theirs.data(), in.size()); }}, 1.2,
                   [&] { return std::ranges::equal(ours.to_host(), theirs, agree); });
}

const bench::benchmark functions("math functions", [] {
    if (bench::on_gpu()) return;
    compare_function("exp", math_function::exp, [](val<float> x) { return exp(x); });
    compare_function("sin", math_function::sin, [](val<float> x) { return sin(x); });
    compare_function("log", math_function::log, [](val<float> x) { return log(x); });
    compare_function("tanh", math_function::tanh, [](val<float> x) { return tanh(x); });
    compare_function("erf", math_function::erf, [](val<float> x) { return erf(x); });
    compare_function("pow", math_function::pow, [](val<float> x) { return pow(x, x); });
});

}  // namespace
