// What seven_algorithms.cpp and no_algorithms.cpp share.
#pragma once

#include <quoth/algorithm.hpp>

struct particle {
    float mass, speed;
    int id;
};
QUOTH_STRUCT(particle, mass, speed, id);

struct workspace {
    static constexpr std::size_t side = 32, size = side * side;

    quoth::provider p;
    quoth::buffer<particle> particles = p.zeros<particle>(size), kept = p.alloc<particle>(size);
    quoth::buffer<float> energies = p.alloc<float>(size);
    quoth::buffer<int> counts = p.zeros<int>(size);
    quoth::buffer<float, 2> matrix = p.zeros<float>(side, side), product = p.alloc<float>(side, side);
    quoth::buffer<std::complex<float>> spectrum = p.alloc<std::complex<float>>(size);

    [[nodiscard]] bool is_empty() const { return particles.to_host().empty(); }
};
