// One step of a D2Q9 lattice Boltzmann fluid in a square box with a sliding lid, which the benchmarks time too.
#pragma once

#include <quoth/quoth.hpp>

namespace example {

using namespace quoth;

/// Each cell holds nine populations, which move with these velocities. Row 0 is at the bottom.
struct direction {
    int x, y, opposite;
    float weight;
};
inline constexpr std::array<direction, 9> directions{{{0, 0, 0, 4.0F / 9},
                                                      {1, 0, 3, 1.0F / 9},
                                                      {0, 1, 4, 1.0F / 9},
                                                      {-1, 0, 1, 1.0F / 9},
                                                      {0, -1, 2, 1.0F / 9},
                                                      {1, 1, 7, 1.0F / 36},
                                                      {-1, 1, 8, 1.0F / 36},
                                                      {-1, -1, 5, 1.0F / 36},
                                                      {1, -1, 6, 1.0F / 36}}};

/// In cells a step. It must stay well below the lattice's speed of sound, 0.58.
inline constexpr float lid_speed = 0.1F;

struct fluid {
    val<float> density, ux, uy;
};

inline fluid moments(const std::vector<val<float>>& f) {
    const auto east = f[1] + f[5] + f[8], west = f[3] + f[6] + f[7];
    const auto density = f[0] + f[2] + f[4] + east + west, inverse = 1 / density;
    return {density, (east - west) * inverse, (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) * inverse};
}

/// Populations arrive from the neighbours, or bounce back from a wall, and then relax towards their equilibrium at the
/// given `rate`. The loops over directions are native, so the kernel has no tables: each direction is its own code.
inline void stream_and_collide(_2D r, val<float> rate, array<const float, 3> in, out_array<float, 3> out) {
    const auto side = in.extent(1), cells = side * side, cell = r.global_id(0) * side + r.global_id(1);
    const auto at_wall = [&](int d, int speed) {
        return speed == 0 ? val<bool>(false) : r.global_id(d) == (speed > 0 ? val<int>(0) : side - 1);
    };
    std::vector<val<float>> f;
    for (int q = 0; const direction& d : directions) {
        const auto blocked = at_wall(0, d.y) || at_wall(1, d.x);
        const auto arriving = in[cell + cond(blocked, d.opposite * cells, q * cells - d.y * side - d.x)];
        const float push = d.y < 0 ? 6 * d.weight * static_cast<float>(d.x) * lid_speed : 0;
        f.push_back(push == 0 ? arriving : arriving + cond(at_wall(0, d.y), push, 0.0F));
        ++q;
    }

    const auto [density, ux, uy] = moments(f);
    const auto still = 1 - 1.5F * (ux * ux + uy * uy);
    const std::array<val<float>, 9> along{0.0F, ux, uy, -ux, -uy, ux + uy, uy - ux, -ux - uy, ux - uy};
    for (std::size_t q = 0; q < directions.size(); ++q) {
        const auto share = q == 0 ? still : still + along[q] * (3 + 4.5F * along[q]);
        out[static_cast<int>(q) * cells + cell] = f[q] + rate * (directions[q].weight * density * share - f[q]);
    }
}

inline auto cavity_step() { return quote("stream_and_collide", {"rate", "in", "out"}, stream_and_collide); }

/// A fluid at rest.
inline buffer<float, 3> still_fluid(const provider& p, int side) {
    auto populations = p.alloc<float>(directions.size(), side, side);
    for (std::size_t q = 0; q < directions.size(); ++q) populations.slice(q, 1).fill(directions[q].weight);
    return populations;
}

}  // namespace example
