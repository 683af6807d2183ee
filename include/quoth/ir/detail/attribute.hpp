#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace quoth::detail::ir {

/// What an operation needs to know besides its operands; `op` says which has which. None has two, so they share one
/// word. Each is made here, and read by the accessor of `node` that has its name.
class attribute {
public:
    attribute() = default;

    /// A scalar's bytes. An integer's are extended to 64 bits, by its sign if it has one.
    static attribute bits(std::uint64_t bits) { return attribute(bits); }
    /// Of a range or an array, row-major.
    static attribute dimension(std::size_t dimension) { return attribute(dimension); }
    /// The index of a lane, an element or a field.
    static attribute part(std::size_t index) { return attribute(index); }
    /// The indices of up to 16 lanes of a vector.
    static attribute lanes(std::initializer_list<int> indices);
    /// An index into `tree::functions`.
    static attribute callee(std::size_t index) { return attribute(index); }
    /// An index into `tree::texts`.
    static attribute text(std::size_t index) { return attribute(index); }
    /// A factor, or one of `unroll_by_driver` and its kin.
    static attribute unrolling(std::uint64_t factor) { return attribute(factor); }
    static attribute order(std::memory_order order) { return attribute(static_cast<std::uint64_t>(order)); }
    /// Whether a private array is left as it is found, instead of starting as zeros.
    static attribute uninitialised(bool left) { return attribute(left ? 1 : 0); }

private:
    friend struct node;
    static constexpr std::size_t bits_per_lane = 4;

    explicit attribute(std::uint64_t word) : word_(word) {}

    std::uint64_t word_ = 0;
};

}  // namespace quoth::detail::ir
