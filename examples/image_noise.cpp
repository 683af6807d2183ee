// Noise bounded by a picture. Each pixel has a random stream of its own, so the result is the same on every device.
#include "support/support.hpp"

#include <quoth/quoth.hpp>

using namespace quoth;
using namespace example;

int main(int argc, char** argv) try {
    std::string input, output;
    int seed = 1;
    parse(argc, argv, "Replaces the red, green and blue of each pixel with random levels from 0 up to their own.",
          {{"IN", input, "A PNG or JPEG file"},
           {"OUT", output, "The PNG file to write"},
           {"--seed", seed, "Chooses the noise", 0, 2147483647}});

    const auto noise = quote("noise", {"seed", "pixels"}, [](_1D r, val<int> key, array<uchar4> pixels) {
        philox random(key, r.global_id());
        for (int channel = 0; channel < 3; ++channel)
            pixels[r][channel] = mul_hi(random.bits(), pixels[r][channel] + 1U);
    });

    image picture = read_image(input);
    provider().compile(noise).kernel(auto_range, seed, picture.pixels);
    write_png(output, picture);
} catch (const std::exception& e) {
    return failed(e);
}
