#include "data.hpp"

#include <quoth/algorithm/argsort.hpp>
#include <quoth/algorithm/binary_search.hpp>

#include <random>

namespace bench {

using namespace quoth;

// Skewed values are a few often and many seldom: each tenfold range of their ranks is as likely.
val<long_word> fraction_at(const val<int>& i, const val<int>& n, const val<int>& data, int seed) {
    const val<long_word> bits = noise(i, seed + 20);
    var<long_word> chosen = bits;
    if_(data == static_cast<int>(pattern::sorted),
        [&] { chosen = UINT64_MAX / cast<long_word>(n) * cast<long_word>(i); });
    if_(data == static_cast<int>(pattern::constant), [&] { chosen = long_word{0x5555555555555555}; });
    if_(data == static_cast<int>(pattern::skewed),
        [&] { chosen = noise(cast<int>(bits >> 40) >> cast<int>((bits & 0xffffU) % 24U), 19); });
    return chosen;
}

buffer<int> indices(std::size_t n, std::size_t limit, pattern data) {
    auto made = shared_provider().alloc<int>(n);
    copy(mapped([](auto x, auto most) { return mul_hi(x, most); }, values<word>(n, data, 1),
                broadcast(static_cast<word>(limit))),
         made);
    return made;
}

buffer<int> permutation(std::size_t n, pattern data) {
    auto order = shared_provider().alloc<int>(n);
    argsort(values<word>(n, data, 2), order);
    return order;
}

buffer<int> offsets_of(std::size_t n, std::size_t length, pattern data) {
    std::mt19937_64 engine(n);
    const auto usual = static_cast<double>(length), all = static_cast<double>(n);
    std::vector<int> offsets{0};
    while (offsets.back() < all) {
        const double u = static_cast<double>((engine() >> 11) + 1) * 0x1p-53;
        // Pareto's law with an index of 1.2 has a mean of six times its least.
        const double drawn = data == pattern::skewed     ? std::min(usual / 6 * std::pow(u, -1 / 1.2), all / 16)
                             : data == pattern::constant ? usual
                                                         : 2 * usual * u;
        offsets.push_back(static_cast<int>(std::min(offsets.back() + std::max(drawn, 1.0), all)));
    }
    return shared_provider().upload(offsets);
}

buffer<int> segment_of_each(const buffer<int>& offsets, std::size_t n) {
    auto found = shared_provider().alloc<int>(n);
    upper_bound(offsets.slice(1, offsets.size() - 1), iota<int>(shared_provider(), n), found);
    return found;
}

}  // namespace bench
