#include "runtime/cli/commands.hpp"

#include <quoth/ir/error.hpp>

#include <fmt/format.h>

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace quoth::detail::cli {

void go_on_in_child(const source_options& source) {
    const pid_t child = fork();
    if (child == 0) return;
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        throw std::system_error(errno, std::generic_category(), "quoth cannot start a process for the build");
    if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
    const int signal = WTERMSIG(status);
    if (signal != SIGSEGV && signal != SIGBUS && signal != SIGABRT && signal != SIGILL) _exit(128 + signal);
    fail(failure::build, fmt::format("the driver crashed while it built {}: {}", source.file, strsignal(signal)), {},
         "Look for a recursive function, which OpenCL C forbids, and write it as a loop. Otherwise try another "
         "--device.");
}

}  // namespace quoth::detail::cli
