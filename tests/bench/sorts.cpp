#include "twins.hpp"

#include <quoth/algorithm/sort.hpp>

namespace {

using namespace quoth;
using namespace bench;

/// Keys that each side sorts, and gets back before each run.
template <class K>
struct unsorted {
    unsorted(const twin<K>& from, std::size_t count) : source(from), n(count), keys(count) {}

    void restore_ours() const { copy(source.ours.slice(0, n), keys.ours); }
    void restore_theirs() const { peer().copy(source.theirs, keys.theirs, n * sizeof(K)); }
    [[nodiscard]] contender ours(const std::function<void()>& run) const {
        return for_quoth(run, [this] { restore_ours(); });
    }
    [[nodiscard]] contender theirs(const char* name, const std::function<void()>& run) const {
        return for_peer(name, run, [this] { restore_theirs(); });
    }

    const twin<K>& source;
    std::size_t n;
    twin<K> keys;
};

/// One host thread would take minutes over all the rows at the full size.
std::size_t count(int fewer_bits = 0) { return elements(fewer_bits + (beside_nvidia() ? 0 : 2)); }

template <class K>
void compare_sorts(const char* work, const twin<K>& source, std::size_t n, double goal) {
    const unsorted<K> data(source, n);
    compare(sized(work, n), data.ours([&] { sort(data.keys.ours); }),
            data.theirs("CUB", [&] { peer().sort(source.theirs, data.keys.theirs, n); }), nvidia_goal(goal),
            [&] { return data.keys.agree(); });
}

const benchmark radix("algorithm: sort", [] {
    const std::size_t n = count();
    compare_sorts("sort, uniform keys", words(), n, 0.85);
    compare_sorts("sort of floats", twin<float>(n, [](val<int> i) { return cast<int>(noise(i, 6)) * 0x1p-31F; }), n, 1);
    compare_sorts("sort of 64-bit keys", twin<std::uint64_t>(n / 2, [](val<int> i) { return noise(i, 7); }), n / 2, 1);
    compare_sorts("sort, 16 distinct keys", twin<word>(n, [](val<int> i) { return noise(noise(i, 8) & 15U, 9); }), n,
                  1);
});

const benchmark awkward("algorithm: sort of awkward sizes", [] {
    const std::size_t n = count();
    const twin<word> keys(n + 1);
    const auto sorting = [&](std::size_t first, std::size_t size) {
        return for_quoth([&, first, size] { sort(keys.ours.slice(first, size)); },
                         [&] { copy(words().ours.slice(0, n + 1), keys.ours); });
    };
    contender round = sorting(0, n);
    round.name = "Quoth, round";
    for (const std::size_t first : {0U, 1U})
        compare(sized("sort", n) + (first == 0 ? " + 1" : ", unaligned"), sorting(first, n + 1 - first), round,
                nvidia_goal(1.05), [&] {
                    const std::size_t size = n + 1 - first;
                    peer().copy(words().theirs + first, keys.theirs, 4 * size);
                    peer().sort(words().theirs + first, keys.theirs, size);
                    return std::ranges::equal(keys.our_result(n + 1).subspan(first), keys.their_result(size));
                });
});

const benchmark pairs("algorithm: sort_by_key", [] {
    const std::size_t n = count();
    const twin<word> positions(n, [](val<int> i) { return i; });
    const unsorted<word> keys(words(), n), values(positions, n);
    const auto theirs = [&] {
        peer().sort_by_key(words().theirs, keys.keys.theirs, positions.theirs, values.keys.theirs, n);
    };
    compare(sized("sort_by_key", n),
            for_quoth([&] { sort_by_key(keys.keys.ours, values.keys.ours); },
                      [&] { keys.restore_ours(), values.restore_ours(); }),
            for_peer("CUB", theirs), nvidia_goal(1), [&] { return keys.keys.agree() && values.keys.agree(); });
});

const benchmark merging("algorithm: sort with a comparator", [] {
    const unsorted<word> data(words(), count(2));
    compare(sized("sort with a comparator", data.n),
            data.ours([&] { sort(data.keys.ours, [](auto a, auto b) { return a < b; }); }),
            data.theirs("CUB's merge sort", [&] { peer().merge_sort(data.keys.theirs, data.n); }), nvidia_goal(1),
            [&] { return data.keys.agree(); });
});

}  // namespace
