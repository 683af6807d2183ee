#pragma once

#include <quoth/arrays.hpp>

struct matrices {
    quoth::provider p;
    quoth::buffer<float, 2> a = p.zeros<float>(64, 64), b = p.zeros<float>(64, 64), c = p.zeros<float>(64, 64);
    quoth::buffer<float> u = p.zeros<float>(64), v = p.zeros<float>(64);
    quoth::buffer<int> labels = p.zeros<int>(64);
};
