// Gravity: the outer planets in double precision, or a galaxy in single, from one kernel template in nbody.hpp.
#include "nbody.hpp"
#include "pixels.hpp"
#include "support/support.hpp"

#include <quoth/algorithm/reduce.hpp>
#include <quoth/algorithm/transform.hpp>

#include <fmt/format.h>

#include <numbers>
#include <random>

using namespace quoth;
using namespace example;

namespace {

template <class Real>
struct universe {
    std::vector<vec<Real, 4>> bodies, velocities;
    Real softening, radius, glow;  // The picture shows `radius` around the origin, and `glow` for each visit.
};

/// The Sun, Jupiter, Saturn, Uranus and Neptune of the Computer Language Benchmarks Game, in years and AU.
universe<double> planets() {
    universe<double> u{{{0, 0, 0, 1},
                        {4.84143144246472090, -1.16032004402742839, -0.103622044471123109, 9.54791938424326609e-4},
                        {8.34336671824457987, 4.12479856412430479, -0.403523417114321381, 2.85885980666130812e-4},
                        {12.8943695621391310, -15.1111514016986312, -0.223307578892655734, 4.36624404335156298e-5},
                        {15.3796971148509165, -25.9193146099879641, 0.179258772950371181, 5.15138902046611451e-5}},
                       {{0, 0, 0, 0},
                        {1.66007664274403694e-3, 7.69901118419740425e-3, -6.90460016972063023e-5, 0},
                        {-2.76742510726862411e-3, 4.99852801234917238e-3, 2.30417297573763929e-5, 0},
                        {2.96460137564761618e-3, 2.37847173959480950e-3, -2.96589568540237556e-5, 0},
                        {2.68067772490389322e-3, 1.62824170038242295e-3, -9.51592254519715870e-5, 0}},
                       1e-30,
                       32,
                       1};
    for (std::size_t i = 1; i < u.bodies.size(); ++i)
        for (std::size_t axis = 0; axis < 3; ++axis) {
            u.velocities[i][axis] *= 365.24;
            u.velocities[0][axis] -= u.velocities[i][axis] * u.bodies[i].w;
        }
    for (double4& body : u.bodies) body.w *= 4 * std::numbers::pi * std::numbers::pi;
    return u;
}

/// A spinning disc of stars around a heavy core. Its own gravity draws it into arms.
universe<float> galaxy(int stars) {
    universe<float> u{{{0, 0, 0, 1}}, {{}}, 0.01F, 2.5F, 200.0F / static_cast<float>(stars + 200)};
    std::minstd_rand engine;
    std::uniform_real_distribution<float> share;
    for (int i = 0; i < stars; ++i) {
        const float within = share(engine), radius = 0.3F + 1.7F * within;
        const auto way = std::polar(1.0F, 2 * std::numbers::pi_v<float> * share(engine));
        const float speed = std::sqrt((1 + 0.4F * within) / radius);
        u.bodies.push_back({radius * way.real(), radius * way.imag(), 0, 0.4F / static_cast<float>(stars)});
        u.velocities.push_back({-speed * way.imag(), speed * way.real(), 0, 0});
    }
    return u;
}

template <class Real>
void simulate(const universe<Real>& u, int steps, double dt, int exposure, int side, const std::string& output) {
    using real4 = vec<Real, 4>;
    const provider p;
    const std::size_t n = u.bodies.size();
    auto bodies = p.upload(u.bodies), moved = p.alloc<real4>(n);
    const auto velocities = p.upload(u.velocities);

    const auto energy_of = [&](val<int> i, val<real4> velocity, array<const real4> all) {
        var<Real> energy = dot(velocity, velocity) / 2;
        for (auto j : loop(i)) {
            const auto apart = swizzle<0, 1, 2>(all[j] - all[i]);
            energy -= all[j].w * rsqrt(dot(apart, apart) + u.softening);
        }
        return all[i].w * energy;
    };
    const auto energy = [&] { return reduce(mapped(energy_of, iota<int>(p, n), velocities, whole(bodies)), Real(0)); };

    const auto expose = quote("expose", {"bodies", "film"}, [&](_1D r, array<const real4> all, array<int, 2> film) {
        const auto x = (1 + all[r].x / u.radius) * side / 2, y = (1 - all[r].y / u.radius) * side / 2;
        if_(min(x, y) >= 0 && max(x, y) < side, [&] { atomic_add(film(cast<int>(y), cast<int>(x)), 1); });
    });
    const auto film = p.zeros<int>(side, side);
    const auto photograph = p.compile(expose).kernel;
    const auto move = p.compile(nbody_step<Real>(nbody_tile(p.device(), n))).kernel;

    fmt::print("energy before {:.9f}\n", energy());
    const auto step = [&](int k) {
        move(_1D(n).padded(), dt, u.softening, bodies, velocities, moved);
        std::swap(bodies, moved);
        if (k >= steps - exposure) photograph(_1D(n), bodies, film);
    };
    with_progress("simulating", steps, step, [&] { p.finish(); });
    fmt::print("energy after {:.9f}\n", energy());

    const auto pixels = p.alloc<uchar4>(side, side);
    transform(film, pixels, [glow = static_cast<float>(u.glow)](val<float> visits) {
        return opaque(1.0F - exp(-glow * visits * make<float3>(2.0F, 3.0F, 6.0F)));
    });
    write_png(output, {side, side, pixels.to_host()});
}

}  // namespace

int main(int argc, char** argv) try {
    std::string output = "nbody.png";
    int stars = 0, steps = 1000, side = 512;
    double dt = 0.01;
    parse(argc, argv, "Moves bodies under each other's gravity, prints their energy, and draws their paths.",
          {{"OUT", output, "The PNG file to write"},
           {"--stars", stars, "A galaxy of this many; with 0, the Sun and the outer planets", 0, 1e7},
           {"--steps", steps, "How many to take", 1, 1e9},
           {"--dt", dt, "The length of a step", 1e-9, 1},
           {"--side", side, "Of the picture, in pixels", 1, 16384}});
    if (stars == 0)
        simulate(planets(), steps, dt, steps, side, output);
    else
        simulate(galaxy(stars), steps, dt, 10, side, output);
} catch (const std::exception& e) {
    return failed(e);
}
