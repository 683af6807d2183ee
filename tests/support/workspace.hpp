// Files and other processes, for tests.
#pragma once

#include "support.hpp"

#include <filesystem>

namespace fs = std::filesystem;
using words = std::vector<std::string>;

/// How a process ended, and what it wrote to stdout and stderr.
struct outcome {
    int status = 0;
    std::string output;

    /// The output, after checking that the process succeeded.
    [[nodiscard]] std::string succeeded() const;
    /// The output, after checking that the process failed by itself: neither a signal nor the time limit ended it.
    [[nodiscard]] std::string failed() const;
};

std::size_t enrol_child(void (*body)());

template <class Body>
inline const std::size_t child_number = enrol_child([] { Body{}(); });

/// A temporary folder, by default with a space in its name, in which processes run.
class workspace {
public:
    explicit workspace(const std::string& name = "quoth test ");
    workspace(const workspace&) = delete;
    workspace& operator=(const workspace&) = delete;
    ~workspace();

    fs::path path;

    /// Returns the file's whole path.
    std::string save(const fs::path& name, std::string_view bytes) const;
    [[nodiscard]] std::string read(const fs::path& name) const;
    [[nodiscard]] std::vector<fs::path> files_in(const fs::path& folder) const;

    /// Each of `environment` is NAME=VALUE.
    [[nodiscard]] outcome run(const words& command, const words& environment = {}) const;

    /// Runs a lambda that captures nothing in a new process of this program. A failed check there fails the process.
    template <class Body>
    [[nodiscard]] outcome child(const words& environment, Body) const {
        return run_child(child_number<Body>, environment);
    }

private:
    [[nodiscard]] outcome run_child(std::size_t number, words environment) const;
};

/// Checks that `text` holds each of `parts`.
void says(const std::string& text, const words& parts, std::source_location where = std::source_location::current());

/// Checks that `action` throws an `Error` whose message holds each of `parts`.
template <class Error = argument_error, class Action>
void refuses(Action action, const words& parts, std::source_location where = std::source_location::current()) {
    says(message_of<Error>(action), parts, where);
}

std::size_t occurrences(std::string_view text, std::string_view part);

/// The kernel `a[r] += 1`, which tests share so that the driver builds it once.
const quotation<_1D, array<int>>& increment();
