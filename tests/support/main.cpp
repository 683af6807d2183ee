#define DOCTEST_CONFIG_IMPLEMENT
#include "skip.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <string_view>

namespace {

std::atomic<bool> any_skipped = false;

}  // namespace

void report_skipped(const std::string& why) {
    any_skipped = true;
    MESSAGE("skipped: ", why);
}

/// With `--status-for-skips`, a run that skips a case and fails none ends with `QUOTH_SKIPPED_STATUS`.
int main(int argc, char** argv) {
    const int status = doctest::Context(argc, argv).run();
    const bool tells_skips = std::count(argv, argv + argc, std::string_view("--status-for-skips")) != 0;
    return status == 0 && any_skipped && tells_skips ? QUOTH_SKIPPED_STATUS : status;
}
