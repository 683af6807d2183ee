// The runtime beside raw OpenCL: copies, launches, the disk cache, and memory over a long run.
#include "bench.hpp"

#include <quoth/opencl.hpp>

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <span>

using namespace quoth;

namespace {

void require(cl_int status) {
    if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("raw OpenCL fails with {}", status));
}

/// The peer has Quoth's device, and a queue without profiling, as a careful raw program would.
struct raw_side {
    cl::Context context = opencl::native(bench::shared_provider());
    cl::CommandQueue queue{context, opencl::native(bench::shared_provider().device())};
};

// Both sides copy between the same two places, since where memory lies changes its speed.
void compare_copies(const char* kind, std::span<int> host) {
    const raw_side raw;
    const auto data = bench::shared_provider().alloc<int>(host.size());
    const cl::Buffer native = opencl::native(data);
    const std::size_t bytes = host.size_bytes();
    const auto is_counting = [](std::span<const int> values) {
        return values[0] == 0 &&
               std::ranges::adjacent_find(values, [](int a, int b) { return b != a + 1; }) == values.end();
    };
    const auto name = [&](const char* way) { return fmt::format("{}, {}, {} MiB", way, kind, bytes >> 20); };
    const auto upload = [&] { data.write(host), bench::shared_provider().finish(); };
    const auto raw_upload = [&] {
        require(raw.queue.enqueueWriteBuffer(native, CL_TRUE, 0, bytes, host.data()));
        require(raw.queue.finish());
    };
    std::iota(host.begin(), host.end(), 0);
    bench::compare(name("upload"), {"Quoth", upload}, {"clEnqueueWriteBuffer", raw_upload}, 1.05, [&] {
        data.fill(0);
        upload();
        return is_counting(data.to_host());
    });
    bench::compare(
        name("download"), {"Quoth", [&] { data.read(host); }},
        {"clEnqueueReadBuffer", [&] { require(raw.queue.enqueueReadBuffer(native, CL_TRUE, 0, bytes, host.data())); }},
        1.05, [&] {
            std::ranges::fill(host, 0);
            data.read(host);
            return is_counting(host);
        });
}

const bench::benchmark copies("runtime copies", [] {
    const std::size_t n = std::size_t{1} << (bench::on_gpu() ? 26 : 24);
    const auto pinned = bench::shared_provider().pinned<int>(n);
    compare_copies("pinned", pinned);
    std::vector<int> pageable(n);
    compare_copies("pageable", pageable);
});

auto accumulate() {
    return quote("accumulate",
                 [](_1D r, val<int> k, array<const int> from, array<int> into) { into[r] += k * from[r]; });
}

constexpr int items = 256, batch = 1000;

const bench::benchmark launches("runtime launches", [] {
    const provider& p = bench::shared_provider();
    const raw_side raw;
    const auto ones = p.filled(1, items), ours = p.zeros<int>(items), theirs = p.zeros<int>(items);
    p.finish();
    const auto kernel = p.compile(accumulate()).kernel;
    const cl::Program program(
        raw.context, "kernel void accumulate(int k, global const int* restrict from, global int* restrict into)"
                     "{ into[get_global_id(0)] += k * from[get_global_id(0)]; }");
    require(program.build());
    const cl::Kernel by_hand(program, "accumulate");
    const cl::Buffer from = opencl::native(ones), into = opencl::native(theirs);
    const std::size_t global = items, local = bench::on_gpu() ? items : 64;

    int our_batches = 0, their_batches = 0;
    const auto launch = [&] {
        for (int k = 0; k < batch; ++k) kernel(_1D(items), k, ones, ours);
        p.finish();
        ++our_batches;
    };
    const auto launch_by_hand = [&] {
        for (int k = 0; k < batch; ++k) {
            require(clSetKernelArg(by_hand(), 0, sizeof k, &k));
            require(clSetKernelArg(by_hand(), 1, sizeof(cl_mem), &from()));
            require(clSetKernelArg(by_hand(), 2, sizeof(cl_mem), &into()));
            require(clEnqueueNDRangeKernel(raw.queue(), by_hand(), 1, nullptr, &global, &local, 0, nullptr, nullptr));
        }
        require(raw.queue.finish());
        ++their_batches;
    };
    const auto after = [](int batches) { return std::vector(items, batches * (batch * (batch - 1) / 2)); };
    bench::compare("1,000 calls of kernel(range, args...)", {"Quoth", launch},
                   {"setting and enqueueing", launch_by_hand}, 1.25,
                   [&] { return ours.to_host() == after(our_batches) && theirs.to_host() == after(their_batches); });
});

long resident_kib() {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE) / 1024;
}

const bench::benchmark memory("runtime memory", [] {
    const provider& p = bench::shared_provider();
    const auto ones = p.filled(1, items), total = p.zeros<int>(items);
    const auto kernel = p.compile(accumulate()).kernel;
    const prepared_launch step = kernel.bind(_1D(items), 1, ones, total);
    const auto launch = [&](int batches) {
        for (int b = 0; b < batches; ++b, p.finish())
            for (int k = 0; k < batch; k += 4) {
                kernel(_1D(items), 1, ones, total);
                step();
                step(on(p.queue(), {kernel(_1D(items), 1, ones, total, on(p.queue()))}));
            }
        return resident_kib();
    };
    const long before = launch(20), after = launch(1000);
    bench::remark("a million launches, half with events",
                  fmt::format("resident memory goes from {} to {} KiB", before, after),
                  total.to_host() == std::vector(items, 1020 * batch));
});

/// Ten times the work should take about ten times as long.
void compare_sizes(const char* what, int count, const std::function<bool(int)>& work) {
    bool right = true;
    bench::compare(fmt::format("{} {}", 10 * count, what), {"Quoth", [&] { right = work(10 * count) && right; }},
                   {"a tenth as many", [&] { right = work(count) && right; }}, bench::no_goal, [&] { return right; });
}

const bench::benchmark growth("runtime growth", [] {
    const provider p(bench::shared_provider().device());
    const auto buffers = [&](int count) {
        std::vector<buffer<int>> all(static_cast<std::size_t>(count));
        for (buffer<int>& each : all) each = p.alloc<int>(items);
        return all;
    };
    compare_sizes("buffers at once", 2000, [&](int count) {
        const std::vector<buffer<int>> all = buffers(count);
        return p.memory_report().allocations == all.size();
    });
    bench::compare_heap("buffers", 2000, buffers);
    const auto ones = p.filled(1, items), total = p.zeros<int>(items);
    const prepared_launch step = p.compile(accumulate()).kernel.bind(_1D(items), 1, ones, total);
    compare_sizes("profiled launches", 2000, [&](int count) {
        total.fill(0);
        const profiler seen(p);
        for (int k = 0; k < count; ++k) step();
        return seen.report().at(0).count == static_cast<std::size_t>(count) && total.to_host().back() == count;
    });
});

/// In a child: prints the seconds of `compile`, those with the first launch too, whether it was cached, and a result.
void time_one_build() {
    const provider& p = bench::shared_provider();
    const auto ones = p.filled(1, items), total = p.zeros<int>(items);
    const auto quoted = accumulate();
    p.finish();
    const auto start = std::chrono::steady_clock::now();
    const auto seconds = [&] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const auto kernel = p.compile(quoted).kernel;
    const double compiled = seconds();
    kernel(_1D(items), 7, ones, total);
    p.finish();
    const double launched = seconds();
    fmt::print("timed {} {} {:d} {}\n", compiled, launched, kernel.info().from_cache, total.to_host().back());
}

struct build_times {
    std::vector<double> compiled, launched;
    bool right = true;

    /// Adds those of a new process, in which the driver's own cache is off.
    void add(const std::string& cache, bool expects_hit) {
        const std::string command = fmt::format("QUOTH_BENCH_CHILD=1 POCL_KERNEL_CACHE=0 CUDA_CACHE_DISABLE=1 "
                                                "QUOTH_CACHE='{}' /proc/{}/exe 'runtime cache' "
                                                "2>&1 | grep ^timed",
                                                cache, getpid());
        FILE* child = popen(command.c_str(), "r");
        if (child == nullptr) throw std::runtime_error("no process can be started");
        int hit = 0, result = 0;
        const int read = std::fscanf(child, "timed %lf %lf %d %d", &compiled.emplace_back(), &launched.emplace_back(),
                                     &hit, &result);
        pclose(child);
        right = right && read == 4 && (hit != 0) == expects_hit && result == 7;
    }
};

const bench::benchmark cache("runtime cache", [] {
    if (std::getenv("QUOTH_BENCH_CHILD") != nullptr) return time_one_build();
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / fmt::format("quoth-bench-{}", getpid());
    build_times filling, cold, cached;
    filling.add(folder, false);
    for (int turn = 0; turn < 3; ++turn) {
        cold.add("off", false);
        cached.add(folder, true);
    }
    std::filesystem::remove_all(folder);
    const auto median = [](std::vector<double> all) { return std::ranges::sort(all), all[all.size() / 2]; };
    const bool right = filling.right && cold.right && cached.right;
    bench::report("a second process's compile", median(cached.compiled), "a cold build", median(cold.compiled), 0.1,
                  right);
    bench::report("the same, and the first launch", median(cached.launched), "a cold build", median(cold.launched),
                  bench::no_goal, right);
});

}  // namespace
