// Contract: element i depends on the seed and on i alone, and is the same on every device; normals up to rounding.
// Uniform numbers are those of `philox(seed, 0)`, in order.
//
// Method: each item turns one block of Philox4x32-10 into 16 bytes of output; normals by Box and Muller's transform.
//
// Scratch: none.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth {
namespace detail {

template <class T>
using random_block = vec<T, 16 / sizeof(T)>;

template <class T>
val<random_block<T>> uniform_block(const val<uint4>& words) {
    if constexpr (std::is_same_v<T, float>)
        return cast<float4>(words >> 8) * 0x1p-24F;
    else
        return cast<double2>(upsample(swizzle<0, 2>(words), swizzle<1, 3>(words)) >> 11) * 0x1p-53;
}

template <class T>
val<random_block<T>> normal_block(const val<uint4>& words) {
    const val<random_block<T>> u = uniform_block<T>(words);
    var<random_block<T>> normals;
    for (int k = 0; k < static_cast<int>(16 / sizeof(T)); k += 2) {
        const val<T> radius = sqrt(T{-2} * log(T{1} - u[k])), turn = T{2} * u[k + 1];
        normals[k] = radius * cospi(turn);
        normals[k + 1] = radius * sinpi(turn);
    }
    return normals;
}

template <bool Normal>
struct random_function {
    template <class T, int Rank, ordering Order = unordered>
    auto operator()(const buffer<T, Rank>& out, std::uint64_t seed, const Order& order = {},
                    location where = location::current()) const {
        static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                      "random numbers go into a writable buffer of float or double");
        constexpr int width = 16 / sizeof(T);
        const char* name = Normal ? "random_normal" : "random_uniform";
        job work(name, owner_of(out, where), order_among(order), where);
        const bool aligned = out.erased().offset % width == 0;
        const auto kernel = [&](const _1D& r, const val<std::uint64_t>& key, const array<T>& to) {
            const position block = r.global_id<std::int64_t>(), n = to.template size<std::int64_t>();
            const val<uint4> words =
                philox4x32(quoth::bit_cast<uint4>(make<long2>(block, 0)), quoth::bit_cast<uint2>(key));
            const val<random_block<T>> numbers = Normal ? normal_block<T>(words) : uniform_block<T>(words);
            const auto one_by_one = [&] {
                for (int k = 0; k < width; ++k) if_(block * width + k < n, [&] { to[block * width + k] = numbers[k]; });
            };
            if (aligned)
                if_((block + 1) * width <= n, [&] {
                    to.template as<random_block<T>>()[block] = numbers;
                }).else_(one_by_one);
            else
                one_by_one();
        };
        work.launch(name, _1D(divide_up(out.size(), width)), {aligned}, kernel, seed, flat(out));
        return conclude<Order>(work);
    }
};

}  // namespace detail

/// `random_uniform(out, seed)` fills a buffer of floats or doubles with numbers in [0, 1).
inline constexpr detail::random_function<false> random_uniform{};

/// `random_normal(out, seed)` fills one with normally distributed numbers of mean 0 and variance 1.
inline constexpr detail::random_function<true> random_normal{};

}  // namespace quoth
