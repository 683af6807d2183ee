// What the Mandelbrot and Julia sets share: they differ only in which of z and c the pixel stands for.
#pragma once

#include "pixels.hpp"
#include "support/support.hpp"

#include <fmt/format.h>

namespace example {

/// A rectangle of the complex plane, and the files that it goes to.
struct view {
    std::string output, counts_file = {};
    double x = 0, y = 0, span = 3.4;
    int width = 1280, height = 960, iterations = 500;

    [[nodiscard]] std::vector<option> options() {
        return {{"OUT", output, "The PNG file to write"},
                {"-x", x, "The real part of the centre", -4, 4},
                {"-y", y, "The imaginary part of the centre", -4, 4},
                {"--span", span, "The distance from the left edge to the right", 1e-15, 16},
                {"--width", width, "In pixels", 1, 16384},
                {"--height", height, "In pixels", 1, 16384},
                {"--iterations", iterations, "The most for a pixel", 1, 1e7},
                {"--counts", counts_file, "A text file for each pixel's iterations"}};
    }
};

/// Repeats z = z * z + c until z escapes, and colours each pixel by how long that took. `start(point)` gives z and c.
template <class Real, class Start>
void draw(const provider& p, const view& v, Start start) {
    using complex = std::complex<Real>;
    const auto escape = quote("escape", {"counts", "pixels"}, [&](_2D r, array<int, 2> counts, array<uchar4, 2> out) {
        const auto [row, col] = r.ids();
        const auto pixel = static_cast<Real>(v.span / v.width), half = Real(0.5);
        const auto [first, c] = start(make<complex>(Real(v.x) + (col + half - half * Real(v.width)) * pixel,
                                                    Real(v.y) - (row + half - half * Real(v.height)) * pixel));
        var<complex> z = first;
        var<int> count = 0;
        while_([&] { return count < v.iterations && norm(z) <= 65536; },
               [&] {
                   z = z * z + c;
                   ++count;
               });
        counts[r] = count;
        if_(count == v.iterations, [&] {
            out[r] = uchar4{0, 0, 0, 255};
        }).else_([&] {
            // How far z overshot the bound gives the fraction of an iteration, which hides the bands.
            const auto smooth = count + 4 - log2(log2(cast<float>(norm(z))));
            out[r] = opaque(rainbow(0.09F * sqrt(smooth) - 0.2F));
        });
    });

    const auto counts = p.alloc<int>(v.height, v.width);
    const auto pixels = p.alloc<uchar4>(v.height, v.width);
    const auto kernel = p.compile(escape).kernel;
    // In bands, so that a deep picture shows progress and no launch holds up a display for long.
    constexpr int band = 128;
    const auto draw_band = [&](int k) {
        kernel(_2D(std::min(band, v.height - k * band), v.width).offset(k * band, 0), counts, pixels);
    };
    with_progress("drawing", (v.height + band - 1) / band, draw_band, [&] { p.finish(); });

    write_png(v.output, {v.height, v.width, pixels.to_host()});
    write_numbers(v.counts_file, counts.to_host(), v.width);
    fmt::print("{}: {} x {} pixels, in {}, on {}\n", v.output, v.width, v.height, type_name<Real>(), p.device().name);
}

}  // namespace example
