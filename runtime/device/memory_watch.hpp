// What the runtime knows of array expressions, which are built on it: that some memory has readers who must hear of a
// change first, and that some stands in for other memory.
#pragma once

#include <quoth/runtime/buffer.hpp>

#include <atomic>

namespace quoth::detail {

class submission;

enum class memory_change { write, release };

/// Allocations of the same bytes share one.
struct memory_watch {
    using notice = void (*)(const any_buffer& changed, memory_change how, location where);

    std::atomic<notice> notify = nullptr;      ///< Null while there are no readers.
    std::vector<std::weak_ptr<void>> readers;  ///< Guarded by the provider's `graph_lock`.
    /// A prepared launch or foreign code has the driver's handle, so no other may take its place.
    std::atomic<bool> pinned = false;
};

/// The true place of elements that a dense buffer holds for the length of a call.
class staging {
public:
    staging() = default;
    staging(const staging&) = delete;
    staging& operator=(const staging&) = delete;
    virtual ~staging() = default;

    virtual void gather(submission& commands, const any_buffer& dense) const = 0;
    virtual void scatter(submission& commands, const any_buffer& dense) const = 0;
    /// Whether any of the elements is also one of `other`, or of what that stands in for.
    [[nodiscard]] virtual bool meets(const any_buffer& other) const = 0;
    [[nodiscard]] virtual bool equals(const staging& other) const = 0;
};

}  // namespace quoth::detail
