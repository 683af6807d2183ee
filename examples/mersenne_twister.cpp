// Thousands of Mersenne Twisters (Matsumoto and Nishimura, 1998), each of which gives the numbers of std::mt19937.
// A stream is a column of the state and of the output, so that neighbouring items touch neighbouring memory.
#include "support/support.hpp"
#include "timing.hpp"

#include <fmt/format.h>

using namespace quoth;
using namespace example;

namespace {

using word = std::uint32_t;
constexpr int state_words = 624, middle = 397;

val<word> tempered(var<word> y) {
    y ^= y >> 11;
    y ^= (y << 7) & 0x9d2c5680U;
    y ^= (y << 15) & 0xefc60000U;
    return y ^ (y >> 18);
}

void twist(_1D r, val<word> first_seed, out_array<word, 2> state, out_array<word, 2> out) {
    const auto stream = r.global_id();
    var<word> seed = first_seed + stream;
    for (auto i : loop(state_words)) {
        state(i, stream) = seed;
        seed = 1812433253U * (seed ^ (seed >> 30)) + i + 1;
    }
    for (auto k : loop(out.extent(0))) {
        const auto ahead = [&](int distance) { return state((k + distance) % state_words, stream); };
        const auto joined = (ahead(0) & 0x80000000U) | (ahead(1) & 0x7fffffffU);
        const auto next = ahead(middle) ^ (joined >> 1) ^ (joined & 1U) * 0x9908b0dfU;
        ahead(0) = next;
        out(k, stream) = tempered(next);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    int streams = 2048, count = 10'000, seed = 5489;
    std::string output;
    parse(argc, argv, "Runs many MT19937 generators at once. Stream k has the seed plus k.",
          {{"--streams", streams, "The number of generators", 1, 1e6},
           {"--count", count, "The numbers from each", 1, 1e8},
           {"--seed", seed, "Of the first stream", 0, 2147483647},
           {"--output", output, "A text file for the numbers, with a column for each stream"}});

    const provider p;
    const auto numbers = p.alloc<word>(count, streams);
    const auto [kernel, prepare, run] = p.compile(quote("twist", {"seed", "state", "out"}, twist));
    prepare(_1D(streams), seed, p.alloc<word>(state_words, streams), numbers);
    const double seconds = seconds_for(p, run, 2);

    fmt::print("number {} of the first stream: {}\n", count, numbers.slice(count - 1, 1).to_host().front());
    fmt::print("{} numbers in {:.3f} ms on {}\n", numbers.size(), seconds * 1e3, p.device().name);
    if (!output.empty()) write_numbers(output, numbers.to_host(), streams);
} catch (const std::exception& e) {
    return failed(e);
}
