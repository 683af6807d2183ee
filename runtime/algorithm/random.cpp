#include "runtime/algorithm/launch/job.hpp"

#include <quoth/algorithm/random.hpp>

#include <numbers>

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

template <std::size_t N>
val<float> polynomial(const val<float>& x, const std::array<float, N>& highest_first) {
    var<float> sum = highest_first[0];
    for (const float each : std::span(highest_first).subspan(1)) sum = sum * x + each;
    return sum;
}

// The next two know that their argument is an ordinary float from 0 to 1, and so take half the built-in functions'
// time. Their polynomials interpolate at Chebyshev's points.

/// The square root of `-2 log(x)`.
val<float> radius_for(const val<float>& x) {
    constexpr int root_of_half = 0x3f3504f3;
    const val<int> exponent = (quoth::bit_cast<int>(x) - root_of_half) >> 23;
    const val<float> f = quoth::bit_cast<float>(quoth::bit_cast<int>(x) - (exponent << 23)) - 1;
    const val<float> log_x =
        cast<float>(exponent) * std::numbers::ln2_v<float> +
        (f + f * f *
                 polynomial(f, std::array{-0.07673641F, 0.12722673F, -0.13127555F, 0.14204855F, -0.16626646F,
                                          0.20001234F, -0.2500078F, 0.3333333F, -0.49999997F}));
    return sqrt(0.0F - 2 * log_x);
}

/// The cosine and the sine of that many turns.
val<float2> direction_for(const val<float>& turns) {
    const val<int> quarters = cast<int>(turns * 4 + 0.5F);
    const val<float> t = turns * 4 - cast<float>(quarters), square = t * t;
    const val<float> sine = t * polynomial(square, std::array{-0.004602149F, 0.07968022F, -0.6459635F, 1.5707964F}),
                     cosine =
                         polynomial(square, std::array{0.00090362807F, -0.02086007F, 0.2536692F, -1.2337005F, 1.0F});
    const auto negated_if_bit_1 = [](const val<float>& x, const val<int>& of) {
        return quoth::bit_cast<float>(quoth::bit_cast<std::uint32_t>(x) ^ (cast<std::uint32_t>(of) & 2U) << 30);
    };
    const val<bool> is_odd = quarters & 1;
    return make<float2>(negated_if_bit_1(cond(is_odd, sine, cosine), quarters + 1),
                        negated_if_bit_1(cond(is_odd, cosine, sine), quarters));
}

val<double> radius_for(const val<double>& x) { return sqrt(-2 * log(x)); }
val<double2> direction_for(const val<double>& turns) { return make<double2>(cospi(2 * turns), sinpi(2 * turns)); }

template <class T>
val<random_block<T>> normal_block(const val<uint4>& words) {
    const val<random_block<T>> u = uniform_block<T>(words);
    var<random_block<T>> normals;
    for (int k = 0; k < numbers_in_block<T>; k += 2) {
        const val<T> radius = radius_for(val<T>(T{1} - u[k]));
        const val<vec<T, 2>> direction = direction_for(val<T>(u[k + 1]));
        normals[k] = radius * direction.x;
        normals[k + 1] = radius * direction.y;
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
