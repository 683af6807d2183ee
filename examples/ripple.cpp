// An inverse problem: finds the ripple on a pond that has become a given picture some hundred steps later. The gradient
// goes back through every launch of the simulation.
#include "support/support.hpp"

#include <quoth/derivative.hpp>

#include <fmt/format.h>

using namespace quoth;
using namespace example;

namespace {

using pond = buffer<float, 2>;

/// The wave equation, on a pond whose edges are joined. `next` holds the step before `now`, and is replaced.
void wave_step(_2D r, array<const float, 2> now, array<float, 2> next) {
    const auto [row, col] = r.ids();
    const val<int> rows = now.extent(0), cols = now.extent(1);
    const auto around = now((row + 1) % rows, col) + now((row + rows - 1) % rows, col) + now(row, (col + 1) % cols) +
                        now(row, (col + cols - 1) % cols);
    next[r] = now[r] - next[r] + 0.25F * around;
}

/// From -1 for black to 1 for white, at `side` pixels along its longer edge.
pond shrunk(const provider& p, const image& picture, int side) {
    const auto levels = p.upload(picture.pixels).as<std::uint8_t>().reshape(picture.rows, picture.cols, 4);
    const auto picks = [&](int count) {
        const std::int64_t kept =
            std::max(count * std::int64_t{side} / std::max(picture.rows, picture.cols), std::int64_t{1});
        return iota<std::int64_t>(p, kept) * count / kept;
    };
    return mean(
               cast<float>(take(take(levels, picks(picture.rows), 0), picks(picture.cols), 1)(every, every, cut(0, 3))),
               2) /
               127.5F -
           1;
}

pond letter_q(const provider& p, int side) {
    const auto x = linspace(p, -1.0F, 1.0F, side);
    const auto y = x(every, new_axis);
    const auto from_ring = abs(hypot(x, y) - 0.5F), from_tail = max(abs(x - y), abs(x + y - 0.85F) - 0.4F) * 0.7F;
    return 0.8F * tanh((0.09F - min(from_ring, from_tail)) * 40);
}

image side_by_side(const pond& left, const pond& right) {
    const auto water = [](val<float> height) {
        const val<float> t = clamp(0.5F + 0.5F * height, 0.0F, 1.0F);
        return saturate_cast<uchar4>(make<float4>(t * t, 0.1F + 0.9F * t, 0.3F + 0.7F * sqrt(t), 1.0F) * 255);
    };
    const auto both = elementwise(water, concatenate(1, left, right));
    return {static_cast<int>(both.extent(0)), static_cast<int>(both.extent(1)), both.to_host()};
}

}  // namespace

int main(int argc, char** argv) try {
    std::string output = "ripple.png", input, heights;
    int side = 192, steps = 200, rounds = 40;
    parse(argc, argv, "Finds the ripple that the wave equation turns into a picture, and draws both.",
          {{"OUT", output, "The PNG file to write"},
           {"--picture", input, "A PNG or JPEG file to aim for, in place of a letter"},
           {"--side", side, "The pond's longer side, in cells", 8, 4096},
           {"--steps", steps, "Of the wave equation", 1, 10'000},
           {"--rounds", rounds, "Of gradient descent", 1, 10'000},
           {"--output", heights, "A text file for the ripple's heights, and then the picture's"}});

    const provider p;
    const pond wanted = input.empty() ? letter_q(p, side) : shrunk(p, read_image(input), side);
    const auto step = p.compile(quote("wave_step", {"now", "next"}, wave_step)).kernel;
    const auto simulate = [&](const expression<float, 2>& start) {
        pond now = start, before = start;
        for (int k = 0; k < steps; ++k, std::swap(now, before)) step(auto_range, now, before);
        return now;
    };
    const auto mismatch = [&](const pond& start) { return sum(pow(simulate(start) - wanted, 2.0F)); };

    const pond ripple = wanted * 0.0F, momentum = wanted * 0.0F;
    const auto rms_of = [&](float squares) { return std::sqrt(squares / static_cast<float>(wanted.size())); };
    for (int round = 0; round < rounds; ++round) {
        const auto [loss, slope] = gradient(mismatch, ripple);
        momentum() = 0.7F * momentum - 0.3F * slope;
        ripple += momentum;
        const std::string line =
            fmt::format("round {} of {}: RMS error {:.4f}", round + 1, rounds, rms_of(loss.value()));
        round % 10 == 0 ? (show_status(""), fmt::print("{}\n", line)) : show_status(line);
    }
    show_status("");
    fmt::print("in the end: RMS error {:.4f}\n", rms_of(mismatch(ripple).value()));
    write_png(output, side_by_side(ripple, simulate(ripple)));
    write_numbers(heights, concatenate(0, ripple, wanted).to_host(), static_cast<int>(wanted.extent(1)));
} catch (const std::exception& e) {
    return failed(e);
}
