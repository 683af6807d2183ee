// Reduces a photograph to a few colours by k-means, in array expressions. The distances from every pixel to every
// colour are written as an array, and are never stored.
#include "support/support.hpp"

#include <quoth/arrays.hpp>

#include <fmt/format.h>

using namespace quoth;
using namespace example;

namespace {

/// Squared, with a row for each pixel and a column for each colour.
expression<float, 2> distances(const expression<float, 2>& pixels, const expression<float, 2>& palette) {
    const auto gap = pixels(every, new_axis) - palette;
    return sum(gap * gap, 2);
}

/// Each colour is the pixel that is furthest from those before it, so no two are equal unless all are used up.
buffer<float, 2> first_palette(const provider& p, const expression<float, 2>& pixels, int colours) {
    auto palette = p.alloc<float>(colours, 3);
    const auto nearest = p.filled(INFINITY, pixels.extent(0));
    for (int k = 0; k < colours; ++k) {
        palette(k) = take(pixels, argmax(nearest));
        nearest() = min(nearest, distances(pixels, palette(k, new_axis))(every, 0));
    }
    return palette;
}

}  // namespace

int main(int argc, char** argv) try {
    std::string input, output;
    int colours = 16, rounds = 20;
    parse(argc, argv, "Reduces a PNG or JPEG file to a few colours. Its opacity is kept.",
          {{"IN", input, "The picture"},
           {"OUT", output, "The PNG file to write"},
           {"--colours", colours, "How many to keep", 1, 256},
           {"--rounds", rounds, "How often they are improved", 0, 1000}});

    const image picture = read_image(input);
    const provider p;
    const auto all = p.upload(picture.pixels);
    const auto levels = all.as<std::uint8_t>().reshape(all.size(), 4)(every, cut(0, 3));
    const auto pixels = cast<float>(levels);

    const auto palette = first_palette(p, pixels, colours);
    const auto improve = [&](int) {
        const buffer labels = cast<int>(argmin(distances(pixels, palette), 1));
        const auto belongs = labels(every, new_axis, new_axis) == iota<int>(p, colours)(every, new_axis);
        const auto count = sum(belongs, 0);
        palette() = cond(count > 0, cast<float>(sum(belongs * levels(every, new_axis), 0)) / count, palette);
    };
    with_progress("clustering", rounds, improve, [&] { p.finish(); });

    palette() = round(palette);
    levels = take(palette, argmin(distances(pixels, palette), 1));
    write_png(output, {picture.rows, picture.cols, all.to_host()});
    // `pixels` is still the picture as it was.
    fmt::print("{} colours, RMS error {:.2f} levels\n", colours, sqrt(mean(pow(pixels - levels, 2.0F))).value());
} catch (const std::exception& e) {
    return failed(e);
}
