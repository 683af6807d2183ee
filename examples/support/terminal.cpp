#include "support.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace example {
namespace {

/// Unlike `CLI::Range`, it refuses "nan".
CLI::Validator between(double low, double high) {
    const auto range = fmt::format("from {} to {}", low, high);
    const auto problem = [=](const std::string& text) {
        char* end = nullptr;
        const double value = std::strtod(text.c_str(), &end);
        const bool fits = !text.empty() && *end == '\0' && value >= low && value <= high;
        return fits ? "" : fmt::format("\"{}\" is not a number {}", text, range);
    };
    return {problem, fmt::format("[{}, {}]", low, high)};
}

}  // namespace

void parse(int argc, char** argv, const char* description, const std::vector<option>& options) {
    CLI::App app(description);
    app.get_formatter()->column_width(44);
    for (const option& each : options) {
        CLI::Option* const added =
            std::visit([&](auto* value) { return app.add_option(each.name, *value, each.help); }, each.value);
        added->capture_default_str();
        if (const auto* text = std::get_if<std::string*>(&each.value))
            added->required(added->get_positional() && (*text)->empty());
        else
            added->check(between(each.low, each.high));
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& stop) {
        std::exit(app.exit(stop) == 0 ? 0 : 2);
    }
}

int failed(const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}

void show_status(const std::string& text) {
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K{}", text);
}

void with_progress(const char* label, int steps, const std::function<void(int)>& step,
                   const std::function<void()>& wait) {
    std::int64_t shown = 0;
    for (int k = 0; k < steps; ++k) {
        step(k);
        const std::int64_t percent = (k + std::int64_t{1}) * 100 / steps;
        if (percent == shown) continue;
        shown = percent;
        wait();  // Without a terminal too, which keeps the driver's queue short.
        show_status(fmt::format("{} {}%", label, percent));
    }
    show_status("");
}

}  // namespace example
