#include "runtime/device/forks.hpp"

#include <pthread.h>

namespace quoth::detail {
namespace {

/// Set only in a new child, which has one thread.
bool was_forked = false;

}  // namespace

void watch_for_forks() {
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { was_forked = true; });
}

bool is_forked() { return was_forked; }

void refuse_if_forked(location where) {
    if (was_forked)
        fail(failure::device, "this process was forked from one that had used OpenCL, which does not survive that",
             where, "Fork before the first call of Quoth, or start the child with exec.");
}

}  // namespace quoth::detail
