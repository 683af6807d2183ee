#include "bench.hpp"

#include <fmt/format.h>

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

namespace bench {
namespace {

int failures = 0;

std::multimap<std::string, std::function<void()>>& all_benchmarks() {
    static std::multimap<std::string, std::function<void()>> all;
    return all;
}

std::string duration(double seconds) {
    return seconds >= 1      ? fmt::format("{:.2f} s", seconds)
           : seconds >= 1e-4 ? fmt::format("{:.4g} ms", seconds * 1e3)
                             : fmt::format("{:.3g} µs", seconds * 1e6);
}

void print_row(const std::string& cells, bool correct) {
    failures += correct ? 0 : 1;
    fmt::print("| {}{} |\n", cells, correct ? "" : " WRONG RESULT");
    std::fflush(stdout);
}

/// With QUOTH_PROFILE, says which kernels and copies the time goes to.
void print_profile(const contender& side) {
    if (std::getenv("QUOTH_PROFILE") == nullptr) return;
    if (side.restore) side.restore();
    const quoth::profiler watcher(shared_provider());
    side.run();
    std::string parts;
    for (const quoth::profile_row& each : watcher.report())
        parts += fmt::format(" {} x {}, {};", each.count, each.name,
                             duration(std::chrono::duration<double>(each.total).count()));
    if (!parts.empty()) fmt::print("{}:{}\n", side.name, parts);
}

}  // namespace

const quoth::provider& shared_provider() {
    static const quoth::provider shared = quoth::default_provider();
    return shared;
}

bool on_gpu() { return shared_provider().device().type == quoth::device_type::gpu; }

double seconds_of(const contender& side) {
    if (side.restore) side.restore();
    const auto start = std::chrono::steady_clock::now();
    side.run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Turns cancel any drift of the clocks. A turn's first run is dropped, since it pays for changing the GPU's context.
std::vector<double> time_in_turns(const std::vector<contender>& contenders, bool is_brief) {
    const double turn_seconds = is_brief && on_gpu() ? 0.003 : 0.02, slow_seconds = is_brief ? 0.05 : 0.5;
    std::vector<int> runs;
    double longest = 0;
    for (const contender& side : contenders) {
        seconds_of(side);
        const double once = seconds_of(side);
        longest = std::max(longest, once);
        runs.push_back(once > slow_seconds ? 0 : std::clamp(static_cast<int>(turn_seconds / once), 3, 200));
    }
    // A CPU shares its memory bus with all else that runs, so it needs many more samples.
    const int turns = on_gpu() || longest > 5 * turn_seconds ? 5 : is_brief ? 7 : 41;
    std::vector<std::vector<double>> samples(contenders.size());
    for (int turn = 0; turn < turns; ++turn)
        for (std::size_t side = 0; side < contenders.size(); ++side) {
            // OpenMP's threads spin for some milliseconds after their work, on the cores that the next side needs.
            if (!on_gpu()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
            const double first = seconds_of(contenders[side]);
            if (runs[side] == 0) samples[side].push_back(first);
            for (int run = 0; run < runs[side]; ++run) samples[side].push_back(seconds_of(contenders[side]));
        }
    std::ranges::for_each(contenders, print_profile);
    std::vector<double> medians;
    for (std::vector<double>& each : samples) {
        std::ranges::sort(each);
        medians.push_back(each[each.size() / 2]);
    }
    return medians;
}

void compare(const std::string& work, const contender& ours, const contender& peer, double goal,
             const std::function<bool()>& correct) {
    // Quoth goes last, so that a result which both write is Quoth's.
    const std::vector<double> seconds = time_in_turns({peer, ours});
    report(work, seconds[1], peer.name, seconds[0], goal, correct());
}

void report(const std::string& work, double ours, const std::string& peer, double theirs, double goal, bool correct) {
    const double ratio = ours / theirs;
    const std::string verdict = goal == no_goal ? "" : fmt::format("{}{}", goal, ratio <= goal ? "" : ", missed");
    print_row(
        fmt::format("{} | {} | {} | {} | {:.3f} | {}", work, duration(ours), peer, duration(theirs), ratio, verdict),
        correct);
}

void remark(const std::string& work, const std::string& finding, bool correct) {
    print_row(fmt::format("{} | {} | | | |", work, finding), correct);
}

void compare_heap(const std::string& what, int count, const std::function<std::any(int)>& make) {
    const auto in_use = [] {
        const struct mallinfo2 heap = mallinfo2();
        return static_cast<double>(heap.uordblks + heap.hblkhd) / 1024;
    };
    const auto kib_for = [&](int n) {
        const double before = in_use();
        const std::any kept = make(n);
        return in_use() - before;
    };
    kib_for(count);
    const double small = kib_for(count), large = kib_for(10 * count);
    remark(fmt::format("heap for {} {}", 10 * count, what),
           fmt::format("{:.0f} KiB, {:.1f} times that for a tenth as many", large, large / small), small > 0);
}

benchmark::benchmark(const char* name, std::function<void()> rows) { all_benchmarks().emplace(name, std::move(rows)); }

}  // namespace bench

int main(int argc, char** argv) try {
    const std::vector<std::string> filters(argv + 1, argv + argc);
    auto chosen = bench::all_benchmarks();
    std::erase_if(chosen, [&](const auto& each) {
        const auto matches = [&](const std::string& filter) { return each.first.find(filter) != std::string::npos; };
        return !filters.empty() && std::ranges::none_of(filters, matches);
    });
    if (chosen.empty()) {
        fmt::print(stderr, "bench: no benchmark's name holds that filter. Pass a part of one of these:\n");
        for (const auto& each : bench::all_benchmarks()) fmt::print(stderr, "  {}\n", each.first);
        return 2;
    }
    const quoth::device& on = bench::shared_provider().device();
    fmt::print("{} ({}, driver {})\n\n", on.name, on.platform, on.driver);
    fmt::print("| Work | Quoth | Peer | Its time | Ratio | Goal |\n|---|---|---|---|---|---|\n");
    for (const auto& [name, rows] : chosen) {
        try {
            rows();
        } catch (const std::exception& e) {
            bench::remark(name, e.what(), false);
        }
    }
    return bench::failures == 0 ? 0 : 1;
} catch (const std::exception& e) {
    fmt::print(stderr, "bench: {}\n", e.what());
    return 1;
}
