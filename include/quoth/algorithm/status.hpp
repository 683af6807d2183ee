// How one group tells later ones a value. It is posted as 64-bit words, each with a flag and the launch's stamp above a
// piece of the value, so that no fence is needed and the words need no clearing between launches.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth::detail {

/// The part of a value that is posted.
struct posting {
    int bytes;
    bool counted = false;  ///< It starts with a 64-bit count below 2^48, which fits one word.

    [[nodiscard]] int words() const { return (bytes + 3) / 4 - (counted ? 1 : 0); }
};

template <class T>
class status_board {
public:
    enum flag : std::uint32_t { empty, own_total, running_total };

    status_board(const array<std::uint64_t>& memory, const val<std::uint32_t>& stamp, posting form, int stride)
        : memory_(memory), stamp_(stamp << 2), form_(form), stride_(stride) {}

    void post(const position& slot, flag state, const val<T>& value) const {
        const private_array<T> whole(padded);
        const array<std::uint32_t> bits = whole.template as<std::uint32_t>();
        whole[0] = value;
        const val<std::uint32_t> tag = (stamp_ | std::uint32_t{state}) << 16;
        for (int w = 0; w < form_.words(); ++w)
            atomic_store(memory_[slot * stride_ + w], upsample(is_count(w) ? tag | bits[1] : tag, bits[piece_of(w)]),
                         std::memory_order_relaxed);
    }

    /// Leaves `state` empty if the words are of two postings.
    void peek(const position& slot, var<std::uint32_t>& state, var<T>& value) const {
        const private_array<T> whole(padded);
        const array<std::uint32_t> bits = whole.template as<std::uint32_t>();
        const private_array<std::uint64_t> seen(form_.words());
        for (int w = 0; w < form_.words(); ++w)
            seen[w] = atomic_load(memory_[slot * stride_ + w], std::memory_order_relaxed);
        state = running_total | own_total;
        for (int w = 0; w < form_.words(); ++w) {
            const val<std::uint32_t> high = seen[w] >> 32, tag = high >> 16 ^ stamp_;
            bits[piece_of(w)] = seen[w];
            if (is_count(w)) bits[1] = high & 0xffffU;
            state &= cond(tag <= 3U, tag, 0U);
        }
        value = whole[0];
    }

private:
    /// The values that cover whole pieces.
    static constexpr std::size_t padded = divide_up(4 * divide_up(sizeof(T), 4), sizeof(T));

    [[nodiscard]] bool is_count(int word) const { return form_.counted && word == 0; }
    [[nodiscard]] int piece_of(int word) const { return form_.counted && word > 0 ? word + 1 : word; }

    array<std::uint64_t> memory_;
    val<std::uint32_t> stamp_;
    posting form_;
    int stride_;
};

}  // namespace quoth::detail
