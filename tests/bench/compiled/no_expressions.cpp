// twenty_expressions.cpp, without the lines.
#include "matrices.hpp"

int main() {
    auto [p, a, b, c, u, v, labels] = matrices();
    return static_cast<int>(c.size());
}
