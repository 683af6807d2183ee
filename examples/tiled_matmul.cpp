// A matrix product by hand. A group stages one tile of each factor at a time, and uses each number sixteen times.
#include "by_hand.hpp"

#include <quoth/algorithm/matmul.hpp>

using namespace quoth;
using namespace example;

namespace {

constexpr int side = 16;

val<float> or_zero(array<const float, 2> matrix, val<int> row, val<int> col) {
    return cond(row < matrix.extent(0) && col < matrix.extent(1), matrix(row, col), 0.0F);
}

void multiply(_2D r, array<const float, 2> a, array<const float, 2> b, out_array<float, 2> c) {
    r.require_local_size(side, side);
    const auto y = r.local_id(0), x = r.local_id(1);
    local_array<float, 2> left(side, side), right(side, side);
    var<float> sum = 0;
    for (auto first : loop(0, a.extent(1), side)) {
        left(y, x) = or_zero(a, r.global_id(0), first + x);
        right(y, x) = or_zero(b, first + y, r.global_id(1));
        barrier();
        for (int k = 0; k < side; ++k) sum += left(y, k) * right(k, x);
        barrier();
    }
    if_(r.inside(), [&] { c[r] = sum; });
}

}  // namespace

int main(int argc, char** argv) try {
    int rows = 512, inner = 512, cols = 512;
    parse(argc, argv, "Times a matrix product written by hand beside quoth::matmul, and compares them.",
          {{"--rows", rows, "Of the first factor", 1, 1e5},
           {"--inner", inner, "The first factor's columns and the second's rows", 1, 1e5},
           {"--cols", cols, "Of the second factor", 1, 1e5}});

    const provider p;
    const auto a = p.alloc<float>(rows, inner), b = p.alloc<float>(inner, cols), c = p.alloc<float>(rows, cols);
    a.write(random_numbers<float>(a.size(), 8));
    b.write(random_numbers<float>(b.size(), 8));
    const auto [kernel, prepare, run] = p.compile(quote("multiply", multiply));
    prepare(_2D(rows, cols).padded(), a, b, c);
    return compare(c, run, [&] { matmul(a, b, c); });
} catch (const std::exception& e) {
    return failed(e);
}
