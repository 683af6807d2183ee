// What the path from a lambda to a launch costs, beside plain OpenCL.
#include "bench.hpp"

#include <quoth/algorithm/reduce.hpp>
#include <quoth/opencl.hpp>

#include <fmt/format.h>

#include <cstdlib>

namespace {

using namespace quoth;

cl::Kernel hand_written(const char* source, const char* name) {
    cl::Program program(opencl::native(bench::shared_provider()), source);
    if (program.build() != CL_SUCCESS) throw std::runtime_error(fmt::format("the twin of {} does not build", name));
    return {program, name};
}

/// An ordinary in-order queue on the provider's context.
cl::CommandQueue plain_queue() {
    return {opencl::native(bench::shared_provider()), opencl::native(bench::shared_provider().device())};
}

const bench::benchmark launches("spine: launches", [] {
    const provider& p = bench::shared_provider();
    const auto ours = p.zeros<int>(32), theirs = p.zeros<int>(32);
    const auto step = p.compile(quote([](_1D r, array<int> a) { a[r] += 1; })).kernel.bind(_1D(32, 32), ours);
    // Both kernels take the array and its size, since a driver copies each argument at each launch.
    cl::Kernel twin = hand_written(
        "kernel void step_up(global int* a, int n) { if (get_global_id(0) < n) a[get_global_id(0)] += 1; }", "step_up");
    twin.setArg(0, opencl::native(theirs));
    twin.setArg(1, 32);
    const cl::CommandQueue queue = plain_queue();
    p.finish();
    int launched = 0;
    const auto prepared = [&] {
        for (int i = 0; i < 1000; ++i, ++launched) step();
        p.finish();
    };
    const auto raw = [&] {
        const std::size_t items = 32;
        for (int i = 0; i < 1000; ++i)
            clEnqueueNDRangeKernel(queue(), twin(), 1, nullptr, &items, &items, 0, nullptr, nullptr);
        queue.finish();
    };
    bench::compare("1,000 prepared launches", {"Quoth", prepared}, {"clEnqueueNDRangeKernel", raw}, 1.1,
                   [&] { return ours.to_host()[31] == launched && theirs.to_host()[31] > 0; });
});

const bench::benchmark addition("spine: add", [] {
    const provider& p = bench::shared_provider();
    const auto add =
        p.compile(quote([](_1D r, array<const float> a, array<const float> b, array<float> c) { c[r] = a[r] + b[r]; }));
    cl::Kernel twin = hand_written(R"(
        kernel void add(global const float* restrict a, global const float* restrict b, global float* restrict c) {
            const size_t i = get_global_id(0);
            c[i] = a[i] + b[i];
        })",
                                   "add");
    const cl::CommandQueue queue = plain_queue();
    const std::size_t round = 1 << 24;
    std::vector<float> host(round + 1);
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<float>(i % 1000);
    const auto a = p.upload(host), b = p.filled(0.5F, host.size()), c = p.alloc<float>(host.size());
    for (cl_uint slot = 0; const auto& each : {a, b, c}) twin.setArg(slot++, opencl::native(each));
    p.finish();

    // With no guard, the twin takes only whole groups, so it stands beside the odd size with the round one.
    std::vector<bench::contender> twins;
    for (std::size_t group = 64; group <= p.device().max_group_size; group *= 2)
        twins.push_back({"by hand, no guard", [&, group] {
                             queue.enqueueNDRangeKernel(twin, cl::NullRange, round, group);
                             queue.finish();
                         }});
    const std::vector<double> seconds = bench::time_in_turns(twins);
    const auto best = static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin());
    for (const std::size_t n : {round, round + 1}) {
        const auto step = add.kernel.bind(_1D(n), a, b, c);
        const auto correct = [&] {
            c.fill(0);
            step();
            return std::ranges::equal(c.slice(0, n).to_host(), std::span(host).first(n),
                                      [](float sum, float x) { return sum == x + 0.5F; });
        };
        bench::compare(n == round ? "add, 2^24 floats" : "add, 2^24 + 1 floats", {"Quoth", [&] { step(), p.finish(); }},
                       twins[best], 1.05, correct);
    }
});

const bench::benchmark small_reduction("spine: small reduce", [] {
    const provider& p = bench::shared_provider();
    const auto ones = p.filled(1.0F, 1000), result = p.zeros<float>(1);
    cl::Kernel twin = hand_written(R"(
        kernel void sum(global const float* restrict in, global float* restrict out) {
            local float part[256];
            const int t = get_local_id(0);
            part[t] = in[t] + in[t + 256] + in[t + 512] + (t < 232 ? in[t + 768] : 0);
            for (int width = 128; width > 0; width /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (t < width) part[t] += part[t + width];
            }
            if (t == 0) *out = part[0];
        })",
                                   "sum");
    const cl::Buffer out = opencl::native(result);
    twin.setArg(0, opencl::native(ones));
    twin.setArg(1, out);
    const cl::CommandQueue queue = plain_queue();
    p.finish();
    float ours = 0, theirs = 0;
    const auto raw = [&] {
        queue.enqueueNDRangeKernel(twin, cl::NullRange, 256, 256);
        queue.enqueueReadBuffer(out, CL_TRUE, 0, sizeof theirs, &theirs);
    };
    bench::compare("reduce of 1,000, to the host", {"Quoth", [&] { ours = reduce(ones, 0.0F); }},
                   {"one launch and read", raw}, bench::on_gpu() ? 1.5 : bench::no_goal,
                   [&] { return ours == 1000 && theirs == 1000; });
});

void compare_compiles(const char* work, const char* ours, const char* peer, const char* theirs, double goal) {
    bool built = true;
    const auto compile = [&](const char* file) {
        return [&built, command = fmt::format(QUOTH_COMPILE_COMMAND, file)] {
            built = std::system(command.c_str()) == 0 && built;
        };
    };
    bench::compare(work, {"Quoth", compile(ours)}, {peer, compile(theirs)}, goal, [&] { return built; });
}

const bench::benchmark compile_times("compile time", [] {
    compare_compiles("compiling the matrix addition", "add_quoth", "plain CLHPP", "add_clhpp", 1.5);
    compare_compiles("compiling reduce and sort", "sort_quoth", "Boost.Compute", "sort_compute", 0.5);
    compare_compiles("compiling seven algorithms", "seven_algorithms", "the same without them", "no_algorithms", 2);
});

const bench::benchmark expression_compile_time("compile time: array expressions", [] {
    compare_compiles("compiling twenty array expressions", "twenty_expressions", "the same without them",
                     "no_expressions", 2);
});

}  // namespace
