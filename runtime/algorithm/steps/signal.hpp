// What the items of one kernel tell each other or a later kernel, in a status word. Since it holds the call's
// generation, no command is spent on clearing it.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

class signal_word {
public:
    using parts = bundle<array<std::uint64_t>, val<std::uint32_t>>;
    signal_word(const array<std::uint64_t>& word, const val<std::uint32_t>& mark)
        : halves_(word.as<std::uint32_t>()), mark_(mark) {}

    static constexpr std::uint32_t highest_level = (1U << (32 - job::generation_bits)) - 1;

    /// The word keeps the highest level, which is from 1 up.
    void raise(const val<std::uint32_t>& level = 1U) const { atomic_max(halves_[1], mark_ | level); }
    /// So far: 0 if none has been raised.
    [[nodiscard]] val<std::uint32_t> level() const {
        return max(atomic_load(halves_[1], std::memory_order_relaxed), mark_) - mark_;
    }
    /// By an earlier kernel.
    [[nodiscard]] val<bool> was_raised() const { return halves_[1] > mark_; }

private:
    array<std::uint32_t> halves_;
    val<std::uint32_t> mark_;
};

inline given_t<signal_word> new_signal(job& work) {
    std::uint32_t generation = 0;
    const buffer<std::uint64_t> word = work.status_words(1, generation);
    return {word, generation << (32 - job::generation_bits)};
}

}  // namespace quoth::detail::algorithms
