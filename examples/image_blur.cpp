// A Gaussian blur whose cost does not depend on its width. Deriche (1993) fits each half of the bell with two damped
// waves, and a damped wave is a recurrence on one complex number: state = pole * state + sample.
#include "pixels.hpp"
#include "support/support.hpp"

#include <quoth/algorithm/permute.hpp>
#include <quoth/algorithm/transform.hpp>

using namespace quoth;
using namespace example;

namespace {

using complex = std::complex<float>;

/// Its response at a distance of k pixels is the real part of weight * pole^k.
struct wave {
    complex weight, pole;
};

std::array<wave, 2> bell(float sigma) {
    std::array<wave, 2> waves{{{{1.68F, -3.735F}, std::exp(complex(-1.783F, 0.6318F) / sigma)},
                               {{-0.6803F, 0.2598F}, std::exp(complex(-1.723F, 1.997F) / sigma)}}};
    float area = 0;
    for (const auto [weight, pole] : waves) area += (weight * (1.0F + pole) / (1.0F - pole)).real();
    for (wave& each : waves) each.weight /= area;
    return waves;
}

/// Each item takes one column of numbers, down and then up, so that neighbouring items read neighbouring memory.
auto column_blur(const std::array<wave, 2>& waves) {
    return quote("blur_columns", {"in", "out"}, [&](_1D r, array<const float4, 2> in, out_array<float4, 2> out) {
        const auto col = r.global_id() / 4, channel = r.global_id() % 4, last = in.ubound(0);
        const auto sweep = [&](val<int> first, val<int> end, int direction) {
            // Beyond the edge, the picture goes on with the edge's colour.
            const auto settled = [&](wave w) { return in(first, col)[channel] * (1.0F / (1.0F - w.pole)); };
            std::array<var<complex>, 2> states{settled(waves[0]), settled(waves[1])};
            for (auto row : loop(first, end, direction)) {
                const auto sample = in(row, col)[channel];
                var<float> sum = direction > 0 ? val<float>(0) : out(row, col)[channel];
                for (std::size_t k = 0; k < waves.size(); ++k) {
                    const auto earlier = waves[k].pole * states[k];
                    states[k] = earlier + sample;
                    // The pixel itself counts on the way down only.
                    sum += real(waves[k].weight * (direction > 0 ? val<complex>(states[k]) : earlier));
                }
                out(row, col)[channel] = sum;
            }
        };
        sweep(0, last + 1, 1);
        sweep(last, -1, -1);
    });
}

}  // namespace

int main(int argc, char** argv) try {
    std::string input, output;
    float sigma = 4;
    parse(argc, argv, "Blurs a picture with a recursive Gaussian filter.",
          {{"IN", input, "A PNG or JPEG file"},
           {"OUT", output, "The PNG file to write"},
           {"--sigma", sigma, "The standard deviation, in pixels", 0.5, 1000}});

    image picture = read_image(input);
    const int rows = picture.rows, cols = picture.cols;
    const provider p;
    const auto blur = p.compile(column_blur(bell(sigma))).kernel;
    const auto pixels = p.upload(picture.pixels, rows, cols);
    const auto a = p.alloc<float4>(rows, cols), b = p.alloc<float4>(rows, cols);

    transform(pixels, a, premultiplied);
    blur(_1D(4 * cols), a, b);
    transpose(b, a.reshape(cols, rows));
    blur(_1D(4 * rows), a.reshape(cols, rows), b.reshape(cols, rows));
    transpose(b.reshape(cols, rows), a);
    transform(a, pixels, to_pixel);

    pixels.read(picture.pixels);
    write_png(output, picture);
} catch (const std::exception& e) {
    return failed(e);
}
