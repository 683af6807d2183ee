// The way back through a launch, as a kernel of its own.
#pragma once

#include "dsl/derivative/activity.hpp"

#include <memory>

namespace quoth::detail::derivative {

/// What a launch passes for one parameter.
struct array_role {
    std::size_t same_as;  ///< The first parameter that has the same elements; this one, usually.
    bool is_active;       ///< They depend on an argument before the launch.
    bool is_contended;    ///< Another parameter has some of them.
};

/// It takes the kernel's own arguments as they were before the launch, and then an array for each of `shadows`. That
/// has the adjoint of the elements after the launch, and is left with the one before it.
///
/// An item that reads what it may have written has to write it again, into a copy, and undo that as it goes back. For
/// each of `journals` the kernel therefore also takes old elements and their `std::int64_t` places, and in the end a
/// counter that starts at 0 and how many of those each item has.
struct adjoint_kernel {
    struct shadow {
        std::size_t parameter, leaf;
    };

    std::optional<obstacle> refusal{};
    std::shared_ptr<ir::tree> tree{};
    std::vector<shadow> shadows{};
    std::vector<std::size_t> journals{};
    /// If there are journals, it takes the same own arguments, and raises an `int` to the most that an item writes.
    std::shared_ptr<ir::tree> counting{};
};

adjoint_kernel adjoint_of(const ir::tree& kernel, const std::vector<array_role>& roles);

}  // namespace quoth::detail::derivative
