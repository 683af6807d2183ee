// Heat spreads into a plate from its top edge. Each rank has a band of rows, and trades the outer ones with its
// neighbours at each step. The grid is the same, to the bit, with any number of ranks.
// Usage: mpirun -n 3 heat_mpi [GRID.csv]
#include <quoth/mpi.hpp>

#include <fmt/format.h>

#include <fstream>
#include <numeric>
#include <span>

using namespace quoth;

namespace {

constexpr int rows = 100, cols = 128, steps = 400;

void diffuse(_2D r, array<const float, 2> now, array<float, 2> next) {
    const auto [i, j] = r.ids();
    next[r] = 0.25F * (now(i - 1, j) + now(i + 1, j) + now(i, j - 1) + now(i, j + 1));
}

void save(const char* path, std::span<const float> grid) {
    std::ofstream out(path);
    for (; !grid.empty(); grid = grid.subspan(cols)) out << fmt::format("{}\n", fmt::join(grid.first(cols), ","));
    if (!out.flush()) throw std::runtime_error(fmt::format("\"{}\" cannot be written.\nCheck its folder.", path));
}

}  // namespace

int main(int argc, char** argv) try {
    const mpi::world s(argc, argv);
    if (s.size() > rows) s.abort(fmt::format("there are more ranks than the {} rows", rows));
    const int first = rows * s.rank() / s.size(), end = rows * (s.rank() + 1) / s.size();
    const int above = s.rank() > 0 ? s.rank() - 1 : mpi::nobody;
    const int below = s.rank() + 1 < s.size() ? s.rank() + 1 : mpi::nobody;

    // A band is indexed as the whole plate is, and has a border: a neighbour's row, or the plate's fixed edge.
    const auto make_band = [&] {
        auto band = s.provider().zeros<float>(end - first + 2, cols + 2).based(first - 1, -1);
        if (first == 0) band.slice(-1, 1).fill(100);
        return band;
    };
    auto now = make_band(), next = make_band();
    const auto step = s.provider().compile(quote("diffuse", {"now", "next"}, diffuse)).kernel;
    for (int k = 0; k < steps; ++k) {
        s.exchange(now.slice(first, 1), above, now.slice(end, 1), below);
        s.exchange(now.slice(end - 1, 1), below, now.slice(first - 1, 1), above);
        step(_2D(end - first, cols).offset(first, 0), now, next);
        std::swap(now, next);
    }

    const std::vector<float> grid = s.gather(now.region({first, 0}, {end - first, cols}));
    if (s.rank() != 0) return 0;
    fmt::print("{} x {} cells, {} steps, {} ranks, {:.2f} s\n", rows, cols, steps, s.size(), s.time());
    fmt::print("mean temperature {}\n", std::accumulate(grid.begin(), grid.end(), 0.0) / (rows * cols));
    if (argc > 1) save(argv[1], grid);
} catch (const std::exception& e) {
    fmt::print(stderr, "{}\n", e.what());
    return 1;
}
