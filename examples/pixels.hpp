// Functions on pixels, for use inside kernels. Like any C++ function over symbolic values, they are inlined.
#pragma once

#include <quoth/quoth.hpp>

namespace example {

using namespace quoth;

/// The colour multiplied by its opacity, which is the form in which colours can be mixed.
inline val<float4> premultiplied(val<uchar4> pixel) {
    const auto opacity = pixel.w / 255.0F;
    return cast<float4>(pixel) * make<float4>(opacity, opacity, opacity, 1.0F);
}

/// The inverse of `premultiplied`.
inline val<uchar4> to_pixel(val<float4> colour) {
    const auto scale = cond(colour.w >= 0.5F, 255.0F / colour.w, 0.0F);
    return saturate_cast<uchar4>(colour * make<float4>(scale, scale, scale, 1.0F) + 0.5F);
}

/// The pixel with these shares of red, green and blue, each from 0 to 1.
inline val<uchar4> opaque(val<float3> colour) {
    return saturate_cast<uchar4>(make<float4>(colour.x, colour.y, colour.z, 1.0F) * 255.0F + 0.5F);
}

/// Rec. 601 brightness, from 0 to 255,000. Whole thousandths add up exactly.
inline val<int> luma(val<uchar4> pixel) { return 299 * pixel.x + 587 * pixel.y + 114 * pixel.z; }

/// A smooth cycle of colours, with a period of 1.
inline val<float3> rainbow(val<float> t) { return 0.5F - 0.5F * cospi(2.0F * (t + make<float3>(0.0F, 0.1F, 0.2F))); }

}  // namespace example
