#include "runtime/algorithm/launch/job.hpp"

#include <quoth/algorithm/random.hpp>

namespace quoth::detail::algorithms {
namespace {

/// The numbers that one block of Philox4x32 gives.
template <class T>
constexpr int numbers_in_block = sizeof(uint4) / sizeof(computed_t<T>);
template <class T>
using random_block = vec<T, numbers_in_block<T>>;

/// The top bits of each word, or of each two, are the fraction.
template <class T>
val<random_block<T>> uniform_block(const val<uint4>& words) {
    constexpr int digits = std::numeric_limits<T>::digits;
    if constexpr (std::is_same_v<computed_t<T>, float>)
        return cast<float4>(words >> (32 - digits)) * (1.0F / (1 << digits));
    else
        return cast<double2>(upsample(swizzle<0, 2>(words), swizzle<1, 3>(words)) >> 11) * 0x1p-53;
}

template <class T>
val<random_block<T>> normal_block(const val<uint4>& words) {
    const val<random_block<T>> u = uniform_block<T>(words);
    var<random_block<T>> normals;
    for (int k = 0; k < numbers_in_block<T>; k += 2) {
        const val<T> radius = sqrt(T{-2} * log(T{1} - u[k])), turn = T{2} * u[k + 1];
        normals[k] = radius * cospi(turn);
        normals[k + 1] = radius * sinpi(turn);
    }
    return normals;
}

template <class T>
void draw_blocks(const _1D& r, distribution wanted, bool aligned, const val<std::uint64_t>& seed, const array<T>& out) {
    constexpr int width = numbers_in_block<T>;
    const position block = r.global_id<std::int64_t>(), n = out.template size<std::int64_t>();
    const val<uint4> words = philox4x32(quoth::bit_cast<uint4>(make<long2>(block, 0)), quoth::bit_cast<uint2>(seed));
    const val<random_block<T>> numbers = wanted == distribution::normal
                                             ? val<random_block<T>>(normal_block<computed_t<T>>(words))
                                             : uniform_block<T>(words);
    const auto all_at_once = [&] { out.template as<random_block<T>>()[block] = numbers; };
    const auto one_by_one = [&] {
        for (int k = 0; k < width; ++k) if_(block * width + k < n, [&] { out[block * width + k] = numbers[k]; });
    };
    if (aligned)
        if_((block + 1) * width <= n, all_at_once).else_(one_by_one);
    else
        one_by_one();
}

template <class T>
void draw(job& work, const char* name, distribution wanted, const typed_buffer& out, std::uint64_t seed) {
    const bool aligned = out.elements.offset % numbers_in_block<T> == 0;
    work.launch({name, _1D(divide_up(out.size(), numbers_in_block<T>))}, draw_blocks<T>, wanted, aligned, seed,
                buffer<T>(out.flat().elements));
}

}  // namespace

event fill_randomly(distribution wanted, const typed_buffer& out, std::uint64_t seed, const call_site& site) {
    const char* name = wanted == distribution::normal ? "random_normal" : "random_uniform";
    job work(name, out.elements.owner(site.where), site);
    work.claim(out.elements);
    if (out.type == type_of<float>())
        draw<float>(work, name, wanted, out, seed);
    else if (out.type == type_of<half>())
        draw<half>(work, name, wanted, out, seed);
    else if (out.type == type_of<bfloat16>())
        draw<bfloat16>(work, name, wanted, out, seed);
    else
        draw<double>(work, name, wanted, out, seed);
    return work.finish();
}

}  // namespace quoth::detail::algorithms
