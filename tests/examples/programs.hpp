// Running the examples, in a folder of their own.
#pragma once

#include <support.hpp>

#include "../../examples/support/support.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

using doubles = std::vector<double>;

/// The path of a file in a folder that lasts as long as the test program.
inline std::string scratch(const std::string& name) {
    static const struct folder {
        std::string path = std::filesystem::temp_directory_path() / "quoth examples XXXXXX";
        folder() { REQUIRE(mkdtemp(path.data()) != nullptr); }
        ~folder() { std::filesystem::remove_all(path); }
    } shared;
    return shared.path + "/" + name;
}

inline std::string text_of(const std::string& name) {
    return (std::ostringstream() << std::ifstream(scratch(name)).rdbuf()).str();
}

inline void save(const std::string& name, const std::string& bytes) { std::ofstream(scratch(name)) << bytes; }

inline doubles numbers_in(const std::string& name) {
    doubles numbers;
    std::ifstream file(scratch(name));
    for (double number = 0; file >> number;) numbers.push_back(number);
    REQUIRE(file.eof());
    return numbers;
}

struct outcome {
    int status;
    std::string out, errors;

    /// The number that was printed after `label`.
    [[nodiscard]] double number(const std::string& label) const {
        REQUIRE_MESSAGE(has(out, label), out);
        return std::stod(out.substr(out.find(label) + label.size()));
    }
};

/// Runs a shell command with the examples on its path. They are found from this program's own place, so that a build
/// can be moved to another machine.
inline outcome attempt(const std::string& command) {
    const auto examples = std::filesystem::canonical("/proc/self/exe").parent_path() / "../../examples";
    const auto line =
        fmt::format("cd '{}' && PATH='{}':\"$PATH\" && ({}) >out 2>errors", scratch(""), examples.string(), command);
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), text_of("out"), text_of("errors")};
}

inline outcome run(const std::string& command) {
    outcome result = attempt(command);
    REQUIRE_MESSAGE(result.status == 0, command, "\n", result.out, result.errors);
    return result;
}

/// What a command that must fail says.
inline std::string complaint(const std::string& command) {
    const outcome result = attempt(command);
    CHECK_MESSAGE((result.status == 1 || result.status == 2), command, " ended with ", result.status);
    return result.errors;
}

/// The largest difference between two lists of equal length; infinite if one is not a number.
inline double largest_difference(const doubles& a, const doubles& b) {
    REQUIRE(a.size() == b.size());
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        largest = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max(largest, std::abs(a[i] - b[i]));
    return largest;
}
