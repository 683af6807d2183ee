// What goes between the brackets of `a(...)`, beside integers.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

namespace quoth {

/// NumPy's `first:last:step`. A negative position counts from the end, and one outside the array stops at its edge.
struct cut {
    /// `first:`
    explicit constexpr cut(std::integral auto from) : first(static_cast<std::int64_t>(from)) {}
    /// `first:last:step`, where `last` is left out.
    template <std::integral Step = int>
    constexpr cut(std::integral auto from, std::integral auto to, Step by = 1)
        : first(static_cast<std::int64_t>(from)),
          last(static_cast<std::int64_t>(to)),
          step(static_cast<std::int64_t>(by)) {}
    /// The same, where `std::nullopt` stands for an end that is not given: `cut(5, std::nullopt, -1)` is `5::-1`.
    constexpr cut(std::optional<std::int64_t> from, std::optional<std::int64_t> to, std::int64_t by = 1)
        : first(from), last(to), step(by) {}

    std::optional<std::int64_t> first;  ///< Where it starts.
    std::optional<std::int64_t> last;   ///< Where it stops.
    std::int64_t step = 1;              ///< Not 0.
};

/// The type of `every`.
struct every_t {
    /// `::step`
    constexpr cut operator()(std::int64_t step) const { return {std::nullopt, std::nullopt, step}; }
};

/// NumPy's `:`. `every(2)` is `::2`, and `every(-1)` is `::-1`.
inline constexpr every_t every{};

/// The type of `new_axis`.
struct new_axis_t {};

/// NumPy's `None`: a new dimension of one element.
inline constexpr new_axis_t new_axis{};

}  // namespace quoth
