#pragma once

#include <quoth/dsl/values.hpp>

#include <concepts>

namespace quoth {
namespace detail {

ref record_philox(const operand& counter, const operand& key);

/// The state of a `philox`. It holds no symbolic types, so that including it instantiates none.
struct philox_state {
    philox_state(const operand& seed, const operand& stream);
    philox_state(const philox_state& other);
    philox_state& operator=(const philox_state&) = delete;

    [[nodiscard]] ref bits() const;
    [[nodiscard]] ref uniform(ir::type_ref real) const;
    [[nodiscard]] ref normal(ir::type_ref real) const;

    ref key, counter, words, left;
};

}  // namespace detail

/// Philox4x32-10 (Salmon and others, 2011): four random words for each `uint4` counter and `uint2` key.
template <detail::initialises<uint4> Counter, detail::initialises<uint2> Key, class Words = uint4>
val<Words> philox4x32(const Counter& counter, const Key& key) {
    return val<Words>(detail::record_philox(detail::operand_of(counter), detail::operand_of(key)));
}

/// A generator for one work-item. Its words are those of `philox4x32`, with the seed as the key, the stream as the
/// counter's upper half, and 0, 1, 2, ... as its lower half; so they are the same on every device.
class philox {
public:
    /// The generator of one of 2^64 independent streams. Both are integers of up to 64 bits.
    template <value_like Seed, value_like Stream>
        requires(detail::integer_like<value_t<Seed>> && detail::integer_like<value_t<Stream>>)
    philox(const Seed& seed, const Stream& stream) : state_(detail::operand_of(seed), detail::operand_of(stream)) {}

    /// The next 32 random bits.
    template <std::same_as<std::uint32_t> Word = std::uint32_t>
    val<Word> bits() {
        return val<Word>(state_.bits());
    }
    /// A number in [0, 1), from one word for a float and two for a double.
    template <std::floating_point T = float>
    val<T> uniform() {
        return val<T>(state_.uniform(detail::type_of<T>()));
    }
    /// A normally distributed number with mean 0 and variance 1, from two uniform ones.
    template <std::floating_point T = float>
    val<T> normal() {
        return val<T>(state_.normal(detail::type_of<T>()));
    }

private:
    detail::philox_state state_;
};

}  // namespace quoth
