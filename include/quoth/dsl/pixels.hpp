// What images are made of, and how they are sampled.
#pragma once

#include <quoth/dsl/types.hpp>
#include <quoth/ir/detail/op.hpp>

namespace quoth {

/// As an image's pixel type: the host stores a `T` of 8-bit or 16-bit integers, and kernels see floats, from 0 to 1, or
/// from -1 if `T` is signed. `image_buffer<normalized<uchar4>>` is the usual RGBA picture.
template <class T>
struct normalized {};

/// How a sample is taken between the centres of pixels.
enum class filter {
    nearest,  ///< The pixel that it falls in.
    linear,   ///< The pixels around it, weighted by their nearness. GPUs round the weights to 8 bits.
};

/// What lies past the edge of `a b c`.
enum class edge {
    clamp,      ///< `a a | a b c | c c`
    zero,       ///< `0 0 | a b c | 0 0`
    wrap,       ///< `b c | a b c | a b`
    mirror,     ///< `c b | a b c | b a`
    symmetric,  ///< `b a | a b c | c b`, which is OpenCL's mirrored repeat.
};

/// How to sample a texture. It is also the argument for a loaded kernel's `sampler_t`.
struct sampler {
    quoth::filter filter = filter::nearest;  ///< Between pixels.
    quoth::edge edge = edge::clamp;          ///< Outside the image.
    bool normalized = false;  ///< Whether coordinates run from 0 to 1 across the image, and not by pixels.
};

namespace detail {

/// The nearest of OpenCL's samplers. None mirrors about the centres of the outer pixels, and they repeat only with
/// normalized coordinates.
constexpr ir::sampling sampling_for(const sampler& how) {
    using enum ir::sampling::addressing;
    const bool linear = how.filter == filter::linear;
    switch (how.edge) {
        case edge::zero: return {clamp, linear, how.normalized};
        case edge::wrap: return {repeat, linear, true};
        case edge::symmetric: return {mirrored_repeat, linear, true};
        case edge::mirror: return {clamp_to_edge, linear, false};
        case edge::clamp: break;
    }
    return {clamp_to_edge, linear, how.normalized};
}

template <class Pixel>
struct pixel_traits {
    using stored = Pixel;
    using seen = computed_t<Pixel>;
    static constexpr bool is_normalized = false;
};
template <class T>
struct pixel_traits<normalized<T>> {
    using stored = T;
    using seen = shaped_t<T, float>;
    static constexpr bool is_normalized = true;
};

/// Says why an image cannot be made of these, if it cannot.
template <class Pixel, int Rank>
consteval bool suits_image() {
    using stored = typename pixel_traits<Pixel>::stored;
    using channel = lane_t<stored>;
    constexpr bool whole = std::is_integral_v<channel> && !std::is_same_v<channel, bool> && sizeof(channel) <= 4;
    constexpr std::size_t lanes = reflect<stored>::count;
    if constexpr (Rank != 2 && Rank != 3)
        static_assert(never<Pixel>, "an image has 2 or 3 dimensions");
    else if constexpr (!(whole || std::is_same_v<channel, half> || std::is_same_v<channel, float>) || lanes == 3 ||
                       lanes > 4)
        static_assert(never<Pixel>,
                      "a pixel has 1, 2 or 4 channels of half, float or an integer of up to 32 bits: pad RGB to four");
    else if constexpr (pixel_traits<Pixel>::is_normalized && !(whole && sizeof(channel) <= 2))
        static_assert(never<Pixel>, "only channels of 8-bit and 16-bit integers can be normalized");
    return true;
}

/// The four lanes that OpenCL C reads and writes for a pixel.
template <class Pixel, class Lane = lane_t<typename pixel_traits<Pixel>::seen>>
using texel_t = vec<std::conditional_t<std::is_floating_point_v<Lane>, float,
                                       std::conditional_t<std::is_signed_v<Lane>, int, unsigned>>,
                    4>;

}  // namespace detail
}  // namespace quoth
