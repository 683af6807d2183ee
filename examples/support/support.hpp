// What the examples share: options, files and progress. CLI11 and stb stay behind it, as both are slow to compile.
#pragma once

#include <quoth/dsl/vec.hpp>

#include <exception>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace example {

/// A command-line option, such as "--size", or a positional argument, such as "IN". The variable holds its default; a
/// positional one that has none is required.
struct option {
    option(const char* flag, std::string& text, const char* meaning) : name(flag), value(&text), help(meaning) {}
    template <class Number>
    option(const char* flag, Number& number, const char* meaning, double lowest, double highest)
        : name(flag), value(&number), help(meaning), low(lowest), high(highest) {}

    const char* name;
    std::variant<std::string*, int*, float*, double*> value;
    const char* help;
    double low = 0, high = 0;
};

/// Sets the options' variables. After --help, or a mistake, it ends the program.
void parse(int argc, char** argv, const char* description, const std::vector<option>& options);

/// Prints the error, and returns the program's exit status.
int failed(const std::exception& error);

/// Replaces the line of status on the terminal, if there is one. An empty text clears it.
void show_status(const std::string& text);

/// Calls `step(k)` for each k below `steps`. On a terminal it shows how far it is, calling `wait` first so that the
/// figure counts finished work and not queued work.
void with_progress(const char* label, int steps, const std::function<void(int)>& step,
                   const std::function<void()>& wait);

/// Red, green, blue and opacity, row by row from the top.
struct image {
    int rows = 0, cols = 0;
    std::vector<quoth::uchar4> pixels;
};

/// Reads a PNG or JPEG file: grey or colour, with or without opacity.
image read_image(const std::string& path);

/// Writes only the channels that the picture uses. A file that is already there is replaced only by a complete one.
void write_png(const std::string& path, const image& picture);

/// Reads one number from each line that is not blank.
std::vector<double> read_numbers(const std::string& path);

/// Writes `per_line` numbers on each line, with every bit. An empty path writes nothing.
void write_numbers(const std::string& path, const std::vector<double>& numbers, int per_line);

template <class T>
void write_numbers(const std::string& path, const std::vector<T>& numbers, int per_line) {
    if (!path.empty()) write_numbers(path, std::vector<double>(numbers.begin(), numbers.end()), per_line);
}

}  // namespace example
