// Sums, maxima and a dot product, each in one pass on the device.
#include <quoth/algorithm.hpp>

#include <iostream>
#include <numeric>
#include <vector>

using namespace quoth;

int main() try {
    std::vector<int> numbers(1'000'000);
    std::iota(numbers.begin(), numbers.end(), 1);

    const provider p;
    const auto on_device = p.upload(numbers);
    // The type of the initial value is the type of the sum.
    std::cout << "sum " << reduce(on_device, std::int64_t{0}) << '\n';
    std::cout << "largest " << reduce(on_device, 0, [](auto a, auto b) { return max(a, b); }) << '\n';
    const auto squares = mapped([](val<std::int64_t> x) { return x * x; }, on_device);
    std::cout << "sum of squares " << reduce(squares, std::int64_t{0}) << '\n';
} catch (const error& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
