// The lid-driven cavity: the flow that a sliding lid stirs up in a square box. The fluid's kernel is in cavity.hpp.
#include "cavity.hpp"
#include "pixels.hpp"
#include "support/support.hpp"

#include <fmt/format.h>

#include <cmath>

using namespace quoth;
using namespace example;

namespace {

/// For each cell, the velocity as a share of the lid's, and the stream function: the flow between it and the bottom.
void measure(_1D r, array<const float, 3> populations, out_array<float3, 2> flow) {
    const auto col = r.global_id(), side = r.global_size();
    var<float> below = 0;
    for (auto row : loop(side)) {
        std::vector<val<float>> f;
        f.reserve(directions.size());
        for (int q = 0; q < std::ssize(directions); ++q) f.push_back(populations(q, row, col));
        const auto [density, ux, uy] = moments(f);
        const auto through = density * ux / (lid_speed * side);
        flow(row, col) = make<float3>(ux / lid_speed, uy / lid_speed, below + through / 2);
        below += through;
    }
}

/// Colours show the speed. Streamlines are where the stream function's square root passes from one band to the next.
void paint(_2D r, array<const float3, 2> flow, out_array<uchar4, 2> pixels) {
    const auto sample = [&](val<int> row, val<int> col) {
        const auto scale = cast<float>(flow.ubound(0)) / r.global_size(0);
        const auto y = (r.global_size(0) - row) * scale, x = col * scale;
        const auto i = min(cast<int>(y), flow.ubound(0) - 1), j = min(cast<int>(x), flow.ubound(1) - 1);
        return mix(mix(flow(i, j), flow(i, j + 1), x - j), mix(flow(i + 1, j), flow(i + 1, j + 1), x - j), y - i);
    };
    const auto band = [](val<float3> at) { return cast<int>(40 * sqrt(fabs(at.z)) + 0.3F); };
    const auto [row, col] = r.ids();
    const auto here = sample(row, col);
    const auto on_line = band(here) != band(sample(row + 1, col)) || band(here) != band(sample(row, col + 1));
    pixels[r] = opaque(rainbow(0.8F * sqrt(hypot(here.x, here.y))) * cond(on_line, 0.4F, 1.0F));
}

}  // namespace

int main(int argc, char** argv) try {
    std::string output = "cavity.png";
    int side = 96, pixels_across = 640;
    double reynolds = 100, time = 20;
    parse(argc, argv, "Simulates a lid-driven cavity, prints the flow across its centre line, and draws it.",
          {{"OUT", output, "The PNG file to write"},
           {"--cells", side, "Along each edge", 16, 8192},
           {"--reynolds", reynolds, "The Reynolds number", 1, 1e5},
           {"--time", time, "How many widths the lid travels", 0, 1e4},
           {"--side", pixels_across, "Of the picture, in pixels", 1, 16384}});

    const provider p;
    const auto even = still_fluid(p, side), odd = still_fluid(p, side);
    const double viscosity = double{lid_speed} * side / reynolds, rate = 1 / (3 * viscosity + 0.5);
    const auto kernel = p.compile(cavity_step()).kernel;
    const auto there = kernel.bind(_2D(side, side), rate, even, odd);
    const auto back = kernel.bind(_2D(side, side), rate, odd, even);
    const auto two_steps = [&](int) {
        there();
        back();
    };
    with_progress("simulating", static_cast<int>(time * side / lid_speed / 2), two_steps, [&] { p.finish(); });

    const auto flow = p.alloc<float3>(side, side);
    p.compile(quote("measure", {"populations", "flow"}, measure)).kernel(_1D(side), even, flow);
    const auto left = flow.region({0, (side - 1) / 2}, {side, 1}).to_host();
    const auto right = flow.region({0, side / 2}, {side, 1}).to_host();
    if (!(std::abs(left[left.size() / 2].x) <= 1))
        throw std::runtime_error("The simulation became unstable.\nRaise --cells or lower --reynolds.");

    // At the heights of Ghia, Ghia and Shin's table (1982). The walls lie half a cell beyond the outer cells.
    fmt::print("     y        u\n");
    for (const int height : {125, 124, 123, 122, 109, 94, 79, 64, 58, 36, 22, 13, 9, 8, 7}) {
        const double y = height / 128.0, row = y * side - 0.5;
        const auto under = std::min(static_cast<std::size_t>(row), left.size() - 2);
        const auto u = [&](std::size_t i) { return (left[i].x + right[i].x) / 2.0; };
        fmt::print("{:.4f} {:8.4f}\n", y, std::lerp(u(under), u(under + 1), row - static_cast<double>(under)));
    }

    const auto pixels = p.alloc<uchar4>(pixels_across, pixels_across);
    p.compile(quote("paint", {"flow", "pixels"}, paint)).kernel(_2D(pixels_across, pixels_across), flow, pixels);
    write_png(output, {pixels_across, pixels_across, pixels.to_host()});
} catch (const std::exception& e) {
    return failed(e);
}
