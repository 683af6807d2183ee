// A driver's threads do not come along into the child of a `fork`, so a call of the driver there would wait for ever.
#pragma once

#include <quoth/ir/error.hpp>

#include <memory>

namespace quoth::detail {

/// Call it before the driver's first use.
void watch_for_forks();
/// Whether this process was forked from one that had used a driver.
bool is_forked();
void refuse_if_forked(location where);

template <class T>
struct fork_aware_allocator : std::allocator<T> {
    using std::allocator<T>::allocator;
    template <class U>
    struct rebind {
        using other = fork_aware_allocator<U>;
    };

    template <class U>
    void destroy(U* object) {
        if (!is_forked()) object->~U();
    }
};

/// `std::make_shared`, for what holds a driver's handles. A forked child leaves those alone.
template <class T, class... Arguments>
std::shared_ptr<T> make_state(Arguments&&... arguments) {
    return std::allocate_shared<T>(fork_aware_allocator<T>(), std::forward<Arguments>(arguments)...);
}

}  // namespace quoth::detail
