// Lennard-Jones atoms in a periodic box. Each step sorts them by their cell, so that an atom looks only at the 27 cells
// around it, and not at all the others.
#include "support/support.hpp"

#include <quoth/algorithm.hpp>
#include <quoth/arrays.hpp>

#include <fmt/format.h>

#include <cmath>

using namespace quoth;
using namespace example;

namespace {

constexpr float cutoff = 2.5F;

/// What a kernel sees. The atoms of cell c are those from `starts[c]` up to `starts[c + 1]`.
struct cell_list {
    array<const float3> positions;
    array<const int> starts;
    val<int> cells;  // Along an edge.
    val<float> edge;

    [[nodiscard]] val<int3> cell_of(const val<float3>& at) const {
        return min(cast<int3>(at / edge * cast<float>(cells)), cells - 1);
    }
    [[nodiscard]] val<int> number_of(const val<int3>& cell) const { return (cell.x * cells + cell.y) * cells + cell.z; }

    /// The force on atom i from atom j and, in `w`, its half of their energy. Both fall to 0 at the cutoff.
    [[nodiscard]] val<float4> between(const val<int>& i, const val<int>& j) const {
        const auto direct = positions[i] - positions[j], apart = direct - edge * rint(direct / edge);
        const val<float> distance = length(apart);
        const auto potential = [](auto r) { return 4 * (1 / (r * r * r * r * r * r) - 1) / (r * r * r * r * r * r); };
        const auto push = [](auto r) { return 24 * (2 / (r * r * r * r * r * r) - 1) / (r * r * r * r * r * r * r); };
        const auto within_reach = [&] {
            const auto energy = potential(distance) - potential(cutoff) + (distance - cutoff) * push(cutoff);
            const auto force = apart * ((push(distance) - push(cutoff)) / distance);
            return make<float4>(force.x, force.y, force.z, energy / 2);
        };
        return cond(i != j && distance < cutoff, within_reach, float4{});
    }
};

struct atoms {
    buffer<float3> positions;
    buffer<int> starts;
    int cells;
    float edge;
};

void find_cells(_1D r, cell_list all, out_array<int> cell) { cell[r] = all.number_of(all.cell_of(all.positions[r])); }

void pull_of_neighbours(_1D r, cell_list all, out_array<float4> pull) {
    const val<int3> own = all.cell_of(all.positions[r]);
    var<float4> total;
    for (auto k : loop(27)) {
        const auto cell = all.number_of((own + make<int3>(k / 9, k / 3 % 3, k % 3) + (all.cells - 1)) % all.cells);
        for (auto j : loop(all.starts[cell], all.starts[cell + 1])) total += all.between(r.global_id(), j);
    }
    pull[r] = total;
}

void pull_of_all(_1D r, cell_list all, out_array<float4> pull) {
    var<float4> total;
    for (auto j : loop(all.positions.size())) total += all.between(r.global_id(), j);
    pull[r] = total;
}

}  // namespace

int main(int argc, char** argv) try {
    int side = 16, steps = 500;
    float dt = 0.004F, temperature = 1.2F;
    parse(argc, argv, "Melts a crystal of Lennard-Jones atoms, and prints their energy.",
          {{"--side", side, "The atoms along each edge of the crystal", 8, 400},
           {"--steps", steps, "How many to take", 1, 1e9},
           {"--dt", dt, "The length of a step", 1e-6, 0.01},
           {"--temperature", temperature, "At the start", 0, 5}});

    const provider p;
    const int n = side * side * side;
    const float spacing = 1.1F, edge = spacing * static_cast<float>(side);
    const int cells = static_cast<int>(edge / cutoff);
    const atoms all{p.alloc<float3>(n), p.alloc<int>(cells * cells * cells + 1), cells, edge};
    const auto velocities = p.alloc<float3>(n);
    const auto pulls = p.alloc<float4>(n), exact_pulls = p.alloc<float4>(n);
    const auto cell = p.alloc<int>(n);
    transform(iota<int>(p, n), all.positions,
              [=](auto i) { return (make<float3>(i / side / side, i / side % side, i % side) + 0.5F) * spacing; });
    random_normal(velocities.as<float>(), 1);
    velocities *= std::sqrt(temperature);

    const auto locate = p.compile(quote("find_cells", find_cells)).kernel;
    const auto pull = p.compile(quote("pull_of_neighbours", pull_of_neighbours)).kernel;
    const auto find_pulls = [&] {
        locate(_1D(n), all, cell);
        sort_by_key(cell, zipped(all.positions, velocities));
        lower_bound(cell, iota<int>(p, all.starts.size()), all.starts);
        pull(_1D(n), all, pulls);
    };
    const auto force = [](auto each) { return swizzle<0, 1, 2>(each); };
    const auto energy = [&] {
        return mean(elementwise([](auto v, auto each) { return dot(v, v) / 2 + each.w; }, velocities, pulls)).value();
    };

    find_pulls();
    fmt::print("{} atoms in {} cells\nenergy before {:.6f}\n", n, all.starts.size() - 1, energy());
    const auto step = [&](int) {
        velocities += dt / 2 * elementwise(force, pulls);
        all.positions += dt * velocities;
        all.positions -= edge * floor(all.positions / edge);
        find_pulls();
        velocities += dt / 2 * elementwise(force, pulls);
    };
    with_progress("simulating", steps, step, [&] { p.finish(); });
    fmt::print("energy after {:.6f}\n", energy());

    const int checked = std::min(n, 4096);
    p.compile(quote("pull_of_all", pull_of_all)).kernel(_1D(checked), all, exact_pulls);
    const auto sizes = length(exact_pulls(cut(0, checked))), errors = length((pulls - exact_pulls)(cut(0, checked)));
    fmt::print("difference from all pairs {:.1e}\n", (amax(errors) / amax(sizes)).value());
} catch (const std::exception& e) {
    return failed(e);
}
