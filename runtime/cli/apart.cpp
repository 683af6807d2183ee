#include "runtime/cli/commands.hpp"

#include <quoth/ir/error.hpp>

#include <fmt/format.h>

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace quoth::detail::cli {

void go_on_in_child(const std::string& doing, const std::string& remedy) {
    const pid_t child = fork();
    if (child == 0) return;
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        throw std::system_error(errno, std::generic_category(), "quoth cannot start a process");
    if (WIFEXITED(status)) _exit(WEXITSTATUS(status));
    const int signal = WTERMSIG(status);
    if (signal != SIGSEGV && signal != SIGBUS && signal != SIGABRT && signal != SIGILL) _exit(128 + signal);
    fail(failure::build, fmt::format("the driver crashed while it {}: {}", doing, strsignal(signal)), {}, remedy);
}

}  // namespace quoth::detail::cli
