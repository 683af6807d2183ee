// What the `quoth` command does. Each prints its result, and throws if it fails.
#pragma once

#include <string>
#include <vector>

namespace quoth {
class device;
}

namespace quoth::detail::cli {

/// An OpenCL C file, and how to build it.
struct source_options {
    std::string file;
    std::vector<std::string> defines;  ///< Each is NAME or NAME=VALUE.
    std::vector<std::string> include_dirs;
    std::string flags;
    std::string device;  ///< As for `provider`; empty for the default one.
};

struct bind_options {
    std::string output;   ///< Empty for stdout.
    std::string space;    ///< The header's namespace; empty for one named after the file.
    std::string depfile;  ///< Where to list, as a Make rule, the files that the header depends on.
};

struct tune_options {
    std::string device;  ///< As in `source_options`.
    int seconds = 240;   ///< After which no more candidates are tried.
};

/// Returns in a child process, which ends the command. This one waits, and throws if a driver crashes there. `doing`
/// completes "the driver crashed while it".
void go_on_in_child(const std::string& doing, const std::string& remedy);

/// The lines that follow its name.
void describe_device(const device& each);
void list_devices();
void tune_device(const tune_options& options);
void test_device(const std::string& wanted);
void show_cache(bool clear);
void check_file(const source_options& source);
void bind_file(const source_options& source, const bind_options& options);

}  // namespace quoth::detail::cli
