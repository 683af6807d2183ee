#include <quoth/algorithm.hpp>

#include <iostream>

int main() {
    const quoth::provider p;
    const auto numbers = p.upload(std::vector<int>{3, 1, 2});
    quoth::sort(numbers);
    std::cout << quoth::reduce(numbers, 0) << '\n';
}
