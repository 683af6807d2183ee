// The MPI program that mpi.cpp starts. Its argument says what the ranks do.
#include <quoth/mpi.hpp>

#include <algorithm>
#include <iostream>

using namespace quoth;

namespace {

void ring(const mpi::world& s) {
    const auto expect = [&](bool holds, const char* what) { holds ? void() : s.abort(what); };
    // [ring]
    const int next = (s.rank() + 1) % s.size(), previous = (s.rank() + s.size() - 1) % s.size();
    const auto passed = s.provider().filled(s.rank(), 100'000);
    s.exchange(passed, next, passed, previous);
    // [/ring]
    expect(passed.to_host() == std::vector(100'000, previous), "a wrong exchange");

    const auto grid = s.provider().filled(s.rank(), 2, 2);
    s.exchange(grid.region({0, 0}, {2, 1}), next, grid.region({0, 1}, {2, 1}), previous);
    s.exchange(passed, mpi::nobody, grid, mpi::nobody);
    expect(grid.to_host() == std::vector{s.rank(), previous, s.rank(), previous}, "a wrong column");

    std::vector<int> parts;
    int digits = 0;
    for (int rank = 0; rank < s.size(); ++rank) {
        parts.insert(parts.end(), static_cast<std::size_t>(rank), rank);
        digits = 10 * digits + rank + 1;
    }
    expect(s.all_reduce(s.rank() + 1, [](int a, int b) { return 10 * a + b; }) == digits, "a wrong reduction");
    expect(s.gather(s.provider().filled(s.rank(), s.rank())) == (s.rank() == 0 ? parts : std::vector<int>{}),
           "a wrong gather");
    expect(s.local_rank() == s.rank() && s.time() > 0, "a wrong place or time");
    s.barrier();
    if (s.rank() == 0) std::cout << s.size() << " ranks agree\n";
}

void show_device(const mpi::world& s) {
    const std::vector<device> all = devices({.platform = s.provider().device().platform});
    const auto index = std::ranges::find(all, s.provider().device()) - all.begin();
    std::cout << "rank " + std::to_string(s.rank()) + " has device " + std::to_string(index) + "\n";
}

/// Rank 1 fails while rank 0 waits for it.
void fail(const mpi::world& s, std::string_view how) {
    const auto data = s.provider().zeros<int>(4);
    if (how == "mismatch") s.exchange(data, s.rank() == 0 ? 1 : mpi::nobody, data.slice(0, 3), s.rank() - 1);
    if (s.rank() == 0) return s.barrier();
    if (how == "abort") s.abort("out of cheese");
    if (how == "caught") (void)data.slice(0, 9);
    if (how == "uncaught") throw std::runtime_error("out of cheese");
    if (how == "exit") std::exit(7);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string_view what = argc > 1 ? argv[1] : "ring";
    if (what == "own") {
        MPI_Init(&argc, &argv);
        ring(mpi::world());
        return MPI_Finalize();
    }
    const mpi::world s(argc, argv);
    what == "ring" ? ring(s) : what == "devices" ? show_device(s) : fail(s, what);
} catch (const error& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
