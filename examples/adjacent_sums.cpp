// A range need not match its arrays: 511 items add up the neighbours among 512 ints.
#include <quoth/quoth.hpp>

#include <iostream>
#include <numeric>
#include <vector>

using namespace quoth;

int main() try {
    const auto adjacent_sums =
        quote("adjacent_sums", {"in", "out"}, [](_1D r, array<const int> in, out_array<int> out) {
            const auto i = r.global_id();
            out[i] = in[i] + in[i + 1];
        });

    std::vector<int> numbers(512), sums(numbers.size() - 1);
    std::iota(numbers.begin(), numbers.end(), 0);
    provider().compile(adjacent_sums).kernel(_1D(sums.size()), numbers, sums);
    for (std::size_t i = 0; i < sums.size(); ++i)
        std::cout << numbers[i] << " + " << numbers[i + 1] << " = " << sums[i] << '\n';
} catch (const error& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
