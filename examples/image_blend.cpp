// Blends two pictures, and reports their mean brightness.
#include "pixels.hpp"
#include "support/support.hpp"

#include <quoth/arrays.hpp>

#include <fmt/format.h>

using namespace quoth;
using namespace example;

namespace {

/// `picture` stretched over the range, between its four nearest pixels.
val<float4> sample(array<const uchar4, 2> picture, _2D r) {
    const auto along = [&](int d) {
        const auto scale = cast<float>(picture.extent(d)) / r.global_size(d);
        return clamp((r.global_id(d) + 0.5F) * scale - 0.5F, 0.0F, picture.ubound(d));
    };
    const auto y = along(0), x = along(1);
    const auto top = cast<int>(y), left = cast<int>(x);
    const auto bottom = min(top + 1, picture.ubound(0)), right = min(left + 1, picture.ubound(1));
    const auto in_row = [&](val<int> row) {
        return mix(premultiplied(picture(row, left)), premultiplied(picture(row, right)), x - left);
    };
    return mix(in_row(top), in_row(bottom), y - top);
}

void blend(_2D r, val<float> weight, array<const uchar4, 2> a, array<const uchar4, 2> b, out_array<uchar4, 2> out) {
    out[r] = to_pixel(mix(premultiplied(a[r]), sample(b, r), weight));
}

/// From 0 to 255.
double mean_brightness(const buffer<uchar4, 2>& picture) {
    return static_cast<double>(sum(elementwise(luma, picture)).value()) / 1000 / static_cast<double>(picture.size());
}

}  // namespace

int main(int argc, char** argv) try {
    std::string first, second, output;
    float weight = 0.5F;
    parse(argc, argv, "Blends two PNG or JPEG files. The second is stretched to the size of the first.",
          {{"A", first, "The first picture"},
           {"B", second, "The second picture"},
           {"OUT", output, "The PNG file to write"},
           {"--weight", weight, "The share of B", 0, 1}});

    const image a = read_image(first), b = read_image(second);
    const provider p;
    const auto on_a = p.upload(a.pixels, a.rows, a.cols), on_b = p.upload(b.pixels, b.rows, b.cols);
    const auto blended = p.alloc<uchar4>(a.rows, a.cols);
    p.compile(quote("blend", {"weight", "a", "b", "out"}, blend))
        .kernel(_2D(a.rows, a.cols), weight, on_a, on_b, blended);
    write_png(output, {a.rows, a.cols, blended.to_host()});

    fmt::print("{} x {} pixels, blended on {}\n", a.cols, a.rows, p.device().name);
    fmt::print("mean brightness: A {:.2f}, B {:.2f}, blend {:.2f}\n", mean_brightness(on_a), mean_brightness(on_b),
               mean_brightness(blended));
} catch (const std::exception& e) {
    return failed(e);
}
