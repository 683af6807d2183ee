// One step of gravity between all pairs of bodies, which the benchmarks time too.
#pragma once

#include <quoth/quoth.hpp>

namespace example {

using namespace quoth;

/// Larger tiles mean fewer barriers, as long as there are bodies enough to keep every core busy.
inline int nbody_tile(const device& on, std::size_t bodies) {
    std::size_t tile = std::min<std::size_t>(on.type == device_type::gpu ? 512 : 256, on.max_group_size);
    while (tile > 16 && tile * on.cores > bodies) tile /= 2;
    return static_cast<int>(tile);
}

/// A body is its position, with its mass in `w`. A group stages `tile` of them at a time in local memory, where all of
/// its items read each. `softening` is added to each squared distance, so a body pulls itself with no force.
/// Launch it with a padded range.
template <class Real>
auto nbody_step(int tile) {
    using real4 = vec<Real, 4>;
    const auto step = [tile](_1D r, val<Real> dt, val<Real> softening, array<const real4> bodies,
                             array<real4> velocities, out_array<real4> moved) {
        r.require_local_size(tile);
        local_array<real4> staged(tile);
        const auto body_at = [&](val<int> i) { return cond(i < bodies.size(), bodies[i], real4{}); };
        const auto me = body_at(r.global_id());
        var<Real> ax, ay, az;
        for (auto first : loop(0, bodies.size(), tile)) {
            staged[r.local_id()] = body_at(first + r.local_id());
            barrier();
            for (auto k : loop(tile).unroll(16)) {
                const auto other = staged[k];
                const auto dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
                const auto nearness = rsqrt(softening + dx * dx + dy * dy + dz * dz);
                const auto pull = other.w * nearness * nearness * nearness;
                ax += pull * dx;
                ay += pull * dy;
                az += pull * dz;
            }
            barrier();
        }
        if_(r.inside(), [&] {
            const auto velocity = velocities[r] + dt * make<real4>(ax, ay, az, 0);
            velocities[r] = velocity;
            moved[r] = me + dt * velocity;
        });
    };
    return quote("nbody_step", {"dt", "softening", "bodies", "velocities", "moved"}, step);
}

}  // namespace example
