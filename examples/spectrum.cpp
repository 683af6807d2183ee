// A signal's spectrum: a Hann window, an FFT of any length, the strongest tones, and a plot.
#include "support/support.hpp"

#include <quoth/arrays.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <random>

using namespace quoth;
using namespace example;

namespace {

/// One second of an A major chord, with some hiss.
std::vector<double> chord(int rate) {
    std::vector<double> samples;
    std::minstd_rand engine;
    for (int k = 0; k < rate; ++k) {
        const auto tone = [&](double hertz) { return std::sin(2 * std::numbers::pi * hertz * k / rate); };
        samples.push_back(tone(440) + tone(554) / 2 + tone(659) / 4 + std::normal_distribution(0.0, 0.02)(engine));
    }
    return samples;
}

/// Each column of pixels shows the strongest of its frequencies, on a scale of 100 dB below `top`.
void plot(_2D r, val<float> top, array<const float> amplitudes, out_array<uchar4, 2> pixels) {
    const auto [row, col] = r.ids();
    const auto bin_at = [&](val<std::int64_t> x) { return x * amplitudes.size() / r.global_size(1); };
    var<float> strongest = amplitudes[bin_at(col)];
    for (auto bin : loop(bin_at(col), bin_at(col + 1))) strongest = max(strongest, amplitudes[bin]);
    const auto depth = 20 * log10(top / strongest) / 100;
    const auto background = cond(row % (r.global_size(0) / 5) == 0, uchar4{60, 66, 84, 255}, uchar4{16, 20, 32, 255});
    pixels[r] = cond(row >= depth * r.global_size(0), uchar4{90, 200, 250, 255}, background);
}

}  // namespace

int main(int argc, char** argv) try {
    std::string picture = "spectrum.png", input, output;
    int rate = 4000, tones = 3, width = 800;
    parse(argc, argv, "Lists the strongest tones of a signal, and plots its spectrum with a line every 20 dB.",
          {{"OUT", picture, "The PNG file to write"},
           {"--input", input, "A text file with a sample on each line; without it, a chord"},
           {"--rate", rate, "Samples a second", 2, 1e8},
           {"--tones", tones, "How many to list", 0, 1000},
           {"--width", width, "Of the plot, in pixels", 16, 16384},
           {"--output", output, "A text file for the amplitudes, from 0 Hz to half the rate"}});
    const std::vector<double> samples = input.empty() ? chord(rate) : read_numbers(input);
    const std::size_t n = samples.size();
    if (n < 2) throw std::invalid_argument(fmt::format("\"{}\" has {} samples.\nPass at least 2.", input, n));

    const provider p;
    const auto signal = p.upload(std::vector<float>(samples.begin(), samples.end()));
    const auto window = (1 - cospi(2 * iota<float>(p, n) / n)) / n;
    // The frequencies that rfft leaves out hold the other half of each tone.
    const buffer amplitudes = 2 * abs(rfft(signal * window));

    const std::vector<float> found = amplitudes.to_host();
    std::vector<std::pair<float, double>> peaks;
    for (std::size_t bin = 1; bin + 1 < found.size(); ++bin)
        if (found[bin] > found[bin - 1] && found[bin] >= found[bin + 1])
            peaks.emplace_back(found[bin], static_cast<double>(bin) * rate / static_cast<double>(n));
    std::ranges::sort(peaks, std::greater{});
    peaks.resize(std::min(peaks.size(), static_cast<std::size_t>(tones)));
    for (const auto& [amplitude, hertz] : peaks) fmt::print("{:.1f} Hz, amplitude {:.2f}\n", hertz, amplitude);

    const int height = width * 3 / 4;
    const auto pixels = p.alloc<uchar4>(height, width);
    p.compile(quote("plot", {"top", "amplitudes", "pixels"}, plot))
        .kernel(_2D(height, width), 2 * std::ranges::max(found), amplitudes, pixels);
    write_png(picture, {height, width, pixels.to_host()});
    write_numbers(output, found, 1);
} catch (const std::exception& e) {
    return failed(e);
}
