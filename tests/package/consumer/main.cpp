#include <quoth/algorithm.hpp>
#include <quoth/quoth.hpp>

#ifdef BOUND
#include "scale.cl.hpp"
#endif

#include <iostream>

int main() try {
    const quoth::provider p = quoth::default_provider();
    std::vector<int> numbers{1, 2, 3};
    const auto square = quoth::quote([](quoth::_1D r, quoth::array<int> a) { a[r] *= a[r]; });
    p.compile(square).kernel(quoth::auto_range, numbers);
#ifdef BOUND
    // [bound]
    scale_cl::scale(p).kernel(quoth::auto_range, 10, numbers);
    // [/bound]
#endif
    std::cout << quoth::reduce(p.upload(numbers), 0) << '\n';
} catch (const quoth::error& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
