// A radix-2 FFT by hand, in Stockham's form: each pass goes from one buffer to another, and needs no bit reversal.
#include "by_hand.hpp"

#include <quoth/algorithm/fft.hpp>

using namespace quoth;
using namespace example;

namespace {

using complex = std::complex<float>;

/// Joins pairs of transforms of length `done` into transforms of twice that. An item does one butterfly.
void butterflies(_1D r, val<int> done, array<const complex> in, out_array<complex> out) {
    const auto i = r.global_id(), frequency = i & (done - 1);
    const auto half_turns = -cast<float>(frequency) / done;
    const auto even = in[i];
    const auto odd = in[i + r.global_size()] * make<complex>(cospi(half_turns), sinpi(half_turns));
    out[2 * i - frequency] = even + odd;
    out[2 * i - frequency + done] = even - odd;
}

}  // namespace

int main(int argc, char** argv) try {
    int passes = 18;
    parse(argc, argv, "Times an FFT written by hand beside quoth::fft, and compares them.",
          {{"--log2-size", passes, "The length is 2 to this power", 1, 28}});

    const std::size_t n = std::size_t{1} << passes;
    std::vector<complex> samples;
    const auto parts = random_numbers<float>(2 * n, 100);
    for (std::size_t i = 0; i < n; ++i) samples.emplace_back(parts[i], parts[n + i]);

    const provider p;
    const auto signal = p.upload(samples), spectrum = p.alloc<complex>(n), spare = p.alloc<complex>(n);
    const auto pass = p.compile(quote("butterflies", {"done", "in", "out"}, butterflies)).kernel;
    const auto by_hand = [&] {
        auto from = signal;
        for (int k = 0; k < passes; ++k) {
            const auto to = (passes - k) % 2 == 1 ? spectrum : spare;
            pass(_1D(n / 2), 1 << k, from, to);
            from = to;
        }
    };
    return compare(
        spectrum, by_hand, [&] { fft(signal, spectrum); }, 1e-5);
} catch (const std::exception& e) {
    return failed(e);
}
