// seven_algorithms.cpp, without the calls.
#include "particles.hpp"

int main() {
    const workspace data;
    return data.is_empty() ? 1 : 0;
}
