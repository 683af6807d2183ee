// Estimates pi by throwing darts. The darts are made inside the reduction's kernel, so none is ever stored.
#include "support/support.hpp"

#include <quoth/algorithm/reduce.hpp>

#include <fmt/format.h>

#include <cmath>

using namespace quoth;
using namespace example;

int main(int argc, char** argv) try {
    int millions = 100, seed = 1;
    parse(argc, argv, "Estimates pi from the share of random points in a square that lie in a quarter circle.",
          {{"--millions", millions, "The number of points, in millions", 1, 1e6},
           {"--seed", seed, "Chooses the points", 0, 2147483647}});

    constexpr int points_per_stream = 10, streams_per_million = 1'000'000 / points_per_stream, batch = 100;
    const auto hits_of = [](val<std::int64_t> stream, val<std::int64_t> first_stream, val<int> key) {
        philox random(key, first_stream + stream);
        var<int> hits = 0;
        for (int point = 0; point < points_per_stream; ++point) {
            const auto x = random.uniform<float>();
            const auto y = random.uniform<float>();
            hits += x * x + y * y < 1;
        }
        return hits;
    };

    const provider p;
    std::int64_t hits = 0;
    const auto throw_batch = [&](int k) {
        const auto streams = iota<std::int64_t>(p, std::min(batch, millions - k * batch) * streams_per_million);
        // Captured, these two would be constants, and each batch would build a kernel of its own.
        const auto first_stream = broadcast(std::int64_t{k} * batch * streams_per_million);
        hits = reduce(mapped(hits_of, streams, first_stream, broadcast(seed)), hits);
    };
    with_progress("throwing", (millions + batch - 1) / batch, throw_batch, [] {});

    const double points = 1e6 * millions, share = static_cast<double>(hits) / points;
    fmt::print("pi {:.6f}, standard error {:.6f}\n", 4 * share, 4 * std::sqrt(share * (1 - share) / points));
} catch (const std::exception& e) {
    return failed(e);
}
