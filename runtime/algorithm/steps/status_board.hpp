// How one group tells later ones a value. It is posted in 64-bit words, each with a tag above a piece of the value. The
// tag holds a flag and the launch's generation, so no fence is needed, and the words need no clearing between launches.
#pragma once

#include "runtime/algorithm/launch/parameters.hpp"

namespace quoth::detail::algorithms {

/// The part of a value that is posted.
struct posting {
    int bytes;
    int counts = 0;  ///< 1 if it starts with a 64-bit count below 2^48, which then fits one word.

    [[nodiscard]] int words() const { return (bytes + 3) / 4 - counts; }
};

class status_board {
public:
    enum flag : std::uint32_t { empty, own_total, running_total };

    /// Slots are `stride` words apart.
    using parts = bundle<array<std::uint64_t>, val<std::uint32_t>, posting, int>;
    status_board(const array<std::uint64_t>& words, const val<std::uint32_t>& generation, posting form, int stride);

    void post(const position& slot, flag state, const any_val& value) const;
    /// Leaves `state` empty if the words are of two postings.
    void peek(const position& slot, var<std::uint32_t>& state, any_var& value) const;

private:
    [[nodiscard]] bool is_count(int word) const { return word < form_.counts; }
    /// Which 32 bits of the value lie in the low half of a word.
    [[nodiscard]] int piece_of(int word) const { return is_count(word) ? 0 : word + form_.counts; }

    array<std::uint64_t> words_;
    val<std::uint32_t> tag_of_empty_;
    posting form_;
    int stride_;
};

}  // namespace quoth::detail::algorithms
