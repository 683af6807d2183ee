#pragma once

#include <memory>

namespace quoth::detail {

/// A shared pointer that a move copies, so that a handle which has been moved from still works.
template <class T>
struct lasting_ptr : std::shared_ptr<T> {
    lasting_ptr() = default;
    lasting_ptr(std::shared_ptr<T> owned) : std::shared_ptr<T>(std::move(owned)) {}
    lasting_ptr(const lasting_ptr&) = default;
    lasting_ptr& operator=(const lasting_ptr&) = default;
    ~lasting_ptr() = default;
};

}  // namespace quoth::detail
