// A transpose by hand. A group turns its tile in local memory, so that it both reads and writes along rows.
#include "by_hand.hpp"

#include <quoth/algorithm/permute.hpp>

using namespace quoth;
using namespace example;

namespace {

constexpr int side = 16;

void turn_tiles(_2D r, array<const float, 2> in, out_array<float, 2> out) {
    r.require_local_size(side, side);
    const auto y = r.local_id(0), x = r.local_id(1);
    local_array<float, 2> tile(side, side + 1);  // The spare column spreads each column over the memory's banks.
    if_(r.inside(), [&] { tile(y, x) = in[r]; });
    barrier();
    const auto row = r.group_id(1) * side + y, col = r.group_id(0) * side + x;
    if_(row < out.extent(0) && col < out.extent(1), [&] { out(row, col) = tile(x, y); });
}

}  // namespace

int main(int argc, char** argv) try {
    int rows = 2000, cols = 3000;
    parse(argc, argv, "Times a transpose written by hand beside quoth::transpose, and compares them.",
          {{"--rows", rows, "Of the input", 1, 1e9}, {"--cols", cols, "Of the input", 1, 1e9}});

    const provider p;
    const auto out = p.alloc<float>(cols, rows);
    const auto in = p.upload(random_numbers<float>(out.size(), 1'000'000), rows, cols);
    const auto [kernel, prepare, run] = p.compile(quote("turn_tiles", {"in", "out"}, turn_tiles));
    prepare(_2D(rows, cols).padded(), in, out);
    return compare(out, run, [&] { transpose(in, out); });
} catch (const std::exception& e) {
    return failed(e);
}
