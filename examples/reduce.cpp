// Sums and maxima, each in one pass on the device.
#include <quoth/algorithm/reduce.hpp>
#include <quoth/arrays.hpp>

#include <iostream>

using namespace quoth;

int main() try {
    const provider p;
    const buffer numbers = iota<int>(p, 1'000'000) + 1;
    std::cout << "sum " << sum(numbers) << '\n';
    std::cout << "largest " << amax(numbers) << '\n';
    std::cout << "sum of squares " << sum(cast<std::int64_t>(numbers) * numbers) << '\n';
    // For any other operator, or any type of element:
    std::cout << "exclusive or " << reduce(numbers, 0, [](auto a, auto b) { return a ^ b; }) << '\n';
} catch (const error& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
