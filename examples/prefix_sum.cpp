// A prefix sum by hand. Each group scans its own block; the blocks' totals are scanned the same way, and added back.
#include "by_hand.hpp"

#include <quoth/algorithm/scan.hpp>

using namespace quoth;
using namespace example;

namespace {

constexpr int block = 256;

/// After the round with distance d, each element holds the sum of the 2d that end with it (Hillis and Steele, 1986).
void scan_blocks(_1D r, array<const int> in, array<int> out, out_array<int> totals) {
    r.require_local_size(block);
    const auto me = r.local_id();
    local_array<int> sums(block);
    var<int> mine = cond(r.inside(), in[r], 0);
    for (int distance = 1; distance < block; distance *= 2) {  // A native loop: it is unrolled.
        sums[me] = mine;
        barrier();
        mine += cond(me >= distance, sums[me - distance], 0);
        barrier();
    }
    if_(r.inside(), [&] { out[r] = mine; });
    if_(me == block - 1, [&] { totals[r.group_id()] = mine; });
}

void add_earlier_blocks(_1D r, array<const int> totals, array<int> out) {
    const auto earlier = r.global_id() / block;
    out[r] += cond(earlier > 0, totals[earlier - 1], 0);
}

}  // namespace

int main(int argc, char** argv) try {
    int size = 4'000'000;
    parse(argc, argv, "Times a prefix sum written by hand beside quoth::inclusive_scan, and compares them.",
          {{"--size", size, "The number of elements", 1, 1e9}});

    const provider p;
    const auto scan = p.compile(quote("scan_blocks", {"in", "out", "totals"}, scan_blocks)).kernel;
    const auto add = p.compile(quote("add_earlier_blocks", {"totals", "out"}, add_earlier_blocks)).kernel;
    const std::function<void(buffer<int>, buffer<int>)> prefix_sum = [&](buffer<int> in, buffer<int> out) {
        const auto totals = p.alloc<int>((in.size() + block - 1) / block);
        scan(_1D(in.size()).padded(), in, out, totals);
        if (totals.size() == 1) return;
        prefix_sum(totals, totals);
        add(_1D(in.size()), totals, out);
    };

    const auto out = p.alloc<int>(size), in = p.upload(random_numbers<int>(out.size(), 100));
    return compare(
        out, [&] { prefix_sum(in, out); }, [&] { inclusive_scan(in, out); });
} catch (const std::exception& e) {
    return failed(e);
}
