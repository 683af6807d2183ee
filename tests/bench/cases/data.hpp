// The inputs of a `work`, made on Quoth's device.
#pragma once

#include "trial.hpp"

namespace bench {

/// Element i of `n`, as a fraction of 2^64.
quoth::val<long_word> fraction_at(const quoth::val<int>& i, const quoth::val<int>& n, const quoth::val<int>& data,
                                  int seed);

/// Integers span their type, and reals lie in [0, 1).
template <class T>
quoth::buffer<T> values(std::size_t n, pattern data = pattern::uniform, int seed = 0) {
    using namespace quoth;
    const auto value = [seed](val<int> i, val<int> count, val<int> how) -> val<T> {
        const val<long_word> bits = fraction_at(i, count, how, seed);
        const val<word> high = bits >> 32;
        const val<float> real = cast<float>(bits >> 40) * 0x1p-24F;
        if constexpr (std::is_integral_v<T>)
            return cast<T>(bits >> (64 - 8 * sizeof(T)));
        else if constexpr (std::is_same_v<T, summary>)
            return make<summary>(i, high, high, high);
        else if constexpr (std::is_same_v<T, double>)
            return cast<double>(bits >> 11) * 0x1p-53;
        else if constexpr (sizeof(T) > sizeof(float))
            return make<T>(real - 0.5F, cast<float>(bits & 0xffffU) * 0x1p-16F - 0.5F);
        else
            return cast<T>(real);
    };
    auto made = shared_provider().alloc<T>(n);
    copy(mapped(value, iota<int>(shared_provider(), n), broadcast(static_cast<int>(n)),
                broadcast(static_cast<int>(data))),
         made);
    return made;
}

/// From 0 to below `limit`.
quoth::buffer<int> indices(std::size_t n, std::size_t limit, pattern data);
/// `sorted` gives the identity.
quoth::buffer<int> permutation(std::size_t n, pattern data);

/// Of segments that are not empty and make `n`, whose lengths are `length` or about that.
quoth::buffer<int> offsets_of(std::size_t n, std::size_t length, pattern data);
quoth::buffer<int> segment_of_each(const quoth::buffer<int>& offsets, std::size_t n);

/// For sums of floats, whose order differs.
inline constexpr double loose = 1e-3;

}  // namespace bench
