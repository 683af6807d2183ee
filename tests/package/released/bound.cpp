// The bound header comes first, so it has to compile with no more than it includes itself.
#include "shapes.cl.hpp"

#include <quoth/quoth.hpp>

#include <doctest/doctest.h>

#include <vector>

struct box {
    int width, height;
};
QUOTH_STRUCT(box, width, height);

TEST_CASE("a header that the first release bound still runs its kernels") {
    const quoth::provider p = quoth::default_provider();

    std::vector<int> numbers{1, 2, 3};
    shapes_cl::scale(p).kernel(quoth::auto_range, 10, numbers);
    CHECK(numbers == std::vector{11, 21, 31});

    const std::vector<box> boxes{{2, 3}, {4, 5}, {6, 7}};
    shapes_cl::areas<quoth::_1D, box>(p).kernel(quoth::auto_range, boxes, numbers);
    CHECK(numbers == std::vector{6, 20, 42});

    const std::vector<quoth::float2> pair{{1, 2}, {3, 4}};
    std::vector<quoth::float2> swapped(2);
    shapes_cl::swap_pairs(p).kernel(quoth::_1D(2, 2), pair, swapped, quoth::local_memory<quoth::float2>(2));
    CHECK(swapped[0][0] == 3);
    CHECK(swapped[1][1] == 2);
}
