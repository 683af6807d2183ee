// While a gradient's function runs, its thread tells an observer of all that moves or computes data.
#pragma once

#include <quoth/runtime/buffer.hpp>

#include <utility>

namespace quoth::detail {

struct observed_launch;
namespace algorithms {
struct observed_call;
}
namespace arrays {
struct any_strided;
}

/// Whatever it is told of has passed its checks.
class observer {
public:
    observer() = default;
    observer(const observer&) = delete;
    observer& operator=(const observer&) = delete;
    virtual ~observer() = default;

    // These come before the work.
    virtual void launching(const observed_launch& launch) = 0;
    virtual void calling(const algorithms::observed_call& call) = 0;
    virtual void copying(const any_region& from, const any_region& to, location where) = 0;
    /// `value` is about to be computed. What this returns is told where that goes, before any old elements are lost.
    virtual std::function<void(const arrays::any_strided&)> assigning(const any_expression& value, location where) = 0;

    // These come after it. `host` is null where it cannot be read yet.
    virtual void added(const any_expression& node) = 0;
    virtual void downloaded(const any_region& from, const void* host, location where) = 0;
    virtual void downloaded(const any_expression& from, const void* host, location where) = 0;
    virtual void uploaded(const any_region& to, location where) = 0;
    virtual void filled(const any_region& to, const void* value, location where) = 0;

    /// Whether a node has a past that its memory would not tell.
    [[nodiscard]] virtual bool follows(const any_expression& node) const = 0;
};

inline thread_local observer* this_threads_observer = nullptr;

/// Sets the thread's observer while it lasts. With none, it hides the library's own work.
class observing {
public:
    explicit observing(observer* by = nullptr) : outer(std::exchange(this_threads_observer, by)) {}
    observing(const observing&) = delete;
    observing& operator=(const observing&) = delete;
    ~observing() { this_threads_observer = outer; }

    observer* const outer;
};

}  // namespace quoth::detail
