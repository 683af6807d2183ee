// `quoth tune` tries the candidates of one setting at a time, each beside the best values so far.
#include "runtime/algorithm/tuning/file.hpp"
#include "runtime/algorithm/tuning/settings.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/workloads.hpp"
#include "runtime/device/state.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <chrono>

namespace quoth::detail::cli {
namespace {

using algorithms::setting;
using algorithms::tuning;

double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The times of one workload with one table, in order.
struct samples {
    std::vector<double> seconds;

    [[nodiscard]] double quartile(std::size_t which) const { return seconds[which * (seconds.size() - 1) / 4]; }
    [[nodiscard]] double median() const { return quartile(2); }
    /// By more than the noise.
    [[nodiscard]] bool beats(const samples& other) const {
        return quartile(3) < other.quartile(1) && median() < 0.985 * other.median();
    }
};

/// One workload, under any table.
class trials {
public:
    trials(const provider& p, const workload_kind& kind)
        : provider_(p), work_(kind.make(p, elements_for(p.device()))) {}

    /// They take turns, which cancels any drift of the clocks.
    [[nodiscard]] std::vector<samples> time(const std::vector<tuning>& tables) const {
        constexpr double seconds_for_each = 0.15;
        double longest = 0;
        for (const tuning& each : tables) {
            run(each);
            longest = std::max(longest, run(each));
        }
        std::vector<samples> all(tables.size());
        for (int turns = std::clamp(static_cast<int>(seconds_for_each / longest), 7, 41); turns > 0; --turns)
            for (std::size_t i = 0; i < tables.size(); ++i) all[i].seconds.push_back(run(tables[i]));
        for (samples& each : all) std::ranges::sort(each.seconds);
        return all;
    }

    /// A table whose kernels the device cannot build or run does not.
    [[nodiscard]] bool improves(const tuning& candidate, const tuning& best) const try {
        const std::vector<samples> both = time({best, candidate});
        return both[1].beats(both[0]) && work_.is_right();
    } catch (const error&) {
        return false;
    }

private:
    /// Enough that launching hardly counts, and few enough to leave the device's memory to others.
    static std::size_t elements_for(const device& on) {
        const std::size_t wanted = std::min<std::size_t>(on.cores << (on.type == device_type::cpu ? 20 : 19), 1 << 26);
        return std::min({wanted, on.max_buffer / 8, on.memory / 128});
    }

    double run(const tuning& values) const {
        provider_.state()->tuned = std::make_shared<const tuning>(values);
        work_.reset();
        provider_.finish();
        const double start = seconds_now();
        work_.run();
        provider_.finish();
        return seconds_now() - start;
    }

    const provider& provider_;
    workload work_;
};

class progress_line {
public:
    progress_line() = default;
    progress_line(const progress_line&) = delete;
    progress_line& operator=(const progress_line&) = delete;
    ~progress_line() { show(""); }

    /// A log gets each text on a line of its own.
    void show(const std::string& text) const {
        if (is_terminal_)
            fmt::print(stderr, "\r\033[K{}", text);
        else if (!text.empty())
            fmt::print(stderr, "{}\n", text);
    }

private:
    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
};

class tuner {
public:
    tuner(const provider& p, const tuning& start, int seconds)
        : provider_(p),
          settings_(algorithms::settings_for(p.state()->device.can)),
          before_(start),
          best_(start),
          deadline_(seconds_now() + seconds) {}

    /// Returns a row of the report for each workload that has settings.
    std::vector<std::string> run() {
        std::vector<std::string> rows;
        for (const workload_kind& kind : all_workloads()) {
            if (is_late() || std::ranges::count(settings_, kind.name, &setting::work) == 0) continue;
            const trials work(provider_, kind);
            // One setting's best value may depend on another's.
            if (improve(kind.name, work)) improve(kind.name, work);
            const std::vector<samples> times =
                work.time({before_, best_, algorithms::built_in_tuning(provider_.state()->device.can)});
            rows.push_back(fmt::format("{:<14}{:>10.3f}{:>10.3f}{:>10.3f}", kind.name, 1e3 * times[0].median(),
                                       1e3 * times[1].median(), 1e3 * times[2].median()));
        }
        progress_.show("");
        return rows;
    }

    [[nodiscard]] const tuning& best() const { return best_; }
    [[nodiscard]] bool is_late() const { return seconds_now() > deadline_; }

private:
    bool improve(std::string_view name, const trials& work) {
        bool has_changed = false;
        for (const setting& each : settings_) {
            if (each.work != name) continue;
            progress_.show(fmt::format("tuning {}: {}", name, each.name));
            for (const int value : each.candidates) {
                tuning candidate = best_;
                if (std::exchange(each.in(candidate), value) == value || is_late() || !work.improves(candidate, best_))
                    continue;
                best_ = candidate;
                has_changed = true;
            }
        }
        return has_changed;
    }

    const provider& provider_;
    std::vector<setting> settings_;
    tuning before_, best_;
    double deadline_;
    progress_line progress_;
};

}  // namespace

void tune_device(const tune_options& options) {
    const provider p = options.device.empty() ? provider() : provider(options.device);
    const device_state& device = p.state()->device;
    const std::filesystem::path file = algorithms::tuning_file_for(device);
    if (file.empty())
        fail(failure::argument, "there is no file to keep the tuning in", {},
             "Set QUOTH_TUNING to a file, or unset it and set HOME.");
    // Another device's values, or a file that is none of Quoth's, must not be lost.
    tuning start = algorithms::built_in_tuning(device.can);
    try {
        if (std::filesystem::exists(file)) start = algorithms::read_tuning(file, device);
    } catch (const std::runtime_error& e) {
        fail(failure::argument, fmt::format("{} is left as it is, since {}", file.string(), e.what()), {},
             "Delete it, or name another file in QUOTH_TUNING.");
    }
    // This also finds a place that cannot be written before minutes are spent.
    algorithms::write_tuning(file, device, start);

    // The provider reads its file now, so that it will not replace a table that is on trial.
    algorithms::tuning_of(*p.state());

    tuner search(p, start, options.seconds);
    const std::vector<std::string> rows = search.run();
    algorithms::write_tuning(file, device, search.best());
    fmt::print("{}\n\n{:<14}{:>10}{:>10}{:>10}\n", device.described.name, "ms", "before", "after", "built-in");
    for (const std::string& each : rows) fmt::print("{}\n", each);
    fmt::print("\n");
    for (const setting& each : algorithms::settings_for(device.can))
        if (each.of(start) != each.of(search.best()))
            fmt::print("{} goes from {} to {}\n", each.name, each.of(start), each.of(search.best()));
    if (search.is_late()) fmt::print("The time ran out; --seconds gives it more.\n");
    fmt::print("Saved in {}\n", file.string());
}

}  // namespace quoth::detail::cli
