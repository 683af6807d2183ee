// Batcher's bitonic sort by hand. The first step of each merge compares mirror images, so that every comparison puts
// the smaller key first. Keys beyond the end then act as infinities that never move, and any length works.
#include "by_hand.hpp"

#include <quoth/algorithm/sort.hpp>
#include <quoth/algorithm/transform.hpp>

using namespace quoth;
using namespace example;

int main(int argc, char** argv) try {
    int size = 500'000;
    parse(argc, argv, "Times a bitonic sort written by hand beside quoth::sort, and compares them.",
          {{"--size", size, "The number of keys", 1, 1 << 29}});

    const auto exchange = quote("exchange", {"mask", "keys"}, [](_1D r, val<int> mask, array<int> keys) {
        const auto me = r.global_id(), partner = me ^ mask;
        if_(me < partner && partner < keys.size() && keys[partner] < keys[me], [&] { swap(keys[me], keys[partner]); });
    });

    const provider p;
    const auto keys = p.alloc<int>(size), shuffled = p.upload(random_numbers<int>(keys.size(), 1'000'000'000));
    const auto step = p.compile(exchange).kernel;
    const auto by_hand = [&] {
        copy(shuffled, keys);
        for (int sorted = 1; sorted < size; sorted *= 2) {
            step(_1D(size), 2 * sorted - 1, keys);
            for (int distance = sorted / 2; distance > 0; distance /= 2) step(_1D(size), distance, keys);
        }
    };
    return compare(keys, by_hand, [&] {
        copy(shuffled, keys);
        sort(keys);
    });
} catch (const std::exception& e) {
    return failed(e);
}
