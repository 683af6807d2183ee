// Adjusts a picture's levels and gamma: one work-item for each pixel, on an ordinary vector.
#include "support/support.hpp"

#include <quoth/quoth.hpp>

#include <stdexcept>

using namespace quoth;
using namespace example;

int main(int argc, char** argv) try {
    std::string input, output;
    float black = 0, white = 255, gamma = 1.5F;
    parse(argc, argv, "Stretches the levels from black to white over the whole range, then applies a gamma.",
          {{"IN", input, "A PNG or JPEG file"},
           {"OUT", output, "The PNG file to write"},
           {"--black", black, "The level that becomes black", 0, 255},
           {"--white", white, "The level that becomes white", 0, 255},
           {"--gamma", gamma, "Above 1 brightens the middle tones", 0.01, 100}});
    if (black >= white) throw std::invalid_argument("--black must be below --white.");

    // The three settings are captured, so they are constants of the kernel.
    const auto adjust = quote("adjust", {"pixels"}, [&](_1D r, array<uchar4> pixels) {
        const auto level = clamp((cast<float4>(pixels[r]) - black) / (white - black), 0.0F, 1.0F);
        var<uchar4> adjusted = saturate_cast<uchar4>(255.0F * pow(level, 1 / gamma) + 0.5F);
        adjusted.w = pixels[r].w;
        pixels[r] = adjusted;
    });

    image picture = read_image(input);
    provider().compile(adjust).kernel(auto_range, picture.pixels);
    write_png(output, picture);
} catch (const std::exception& e) {
    return failed(e);
}
