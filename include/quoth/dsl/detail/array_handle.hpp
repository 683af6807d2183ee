#pragma once

#include <quoth/dsl/detail/recording.hpp>

#include <memory>

namespace quoth::detail {

/// Which array a handle names. That is decided while tracing, so a use is refused where the device's control flow
/// would have to decide it.
class array_handle {
public:
    explicit array_handle(ref array);
    array_handle(const array_handle& other) : array_handle(other.get()) {}
    array_handle& operator=(const array_handle& other);
    ~array_handle() = default;

    [[nodiscard]] ref get() const;

    struct history;

private:
    ref array_;
    std::size_t depth_;                  ///< How many blocks are around its declaration.
    mutable std::size_t last_read_ = 0;  ///< How many blocks had been opened by then.
    std::shared_ptr<history> history_;   ///< Once it has been assigned.
};

}  // namespace quoth::detail
