// The examples' own kernels, launched as the examples launch them, beside OpenCL C that is written and tuned by hand.
#include "../../examples/black_scholes.hpp"
#include "../../examples/cavity.hpp"
#include "../../examples/nbody.hpp"
#include "hand_written.hpp"

#include <fmt/format.h>

namespace {

using namespace quoth;
using bench::hand_written, bench::random_floats;

constexpr const char* nbody_twin = R"(
    __attribute__((reqd_work_group_size(GROUP, 1, 1)))
    kernel void twin(float dt, float softening, int n, global const float4* restrict bodies,
                     global float4* restrict velocities, global float4* restrict moved) {
        const int i = get_global_id(0);
        const float4 me = bodies[i];
        float ax = 0, ay = 0, az = 0;
    #if STAGED
        local float4 tile[GROUP];
    #endif
        for (int first = 0; first < n; first += GROUP) {
    #if STAGED
            tile[get_local_id(0)] = bodies[first + get_local_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
    #else
            global const float4* tile = bodies + first;
    #endif
            #pragma unroll 16
            for (int k = 0; k < GROUP; ++k) {
                const float4 other = tile[k];
                const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
                const float inverse = rsqrt(softening + dx * dx + dy * dy + dz * dz);
                const float pull = other.w * inverse * inverse * inverse;
                ax += pull * dx, ay += pull * dy, az += pull * dz;
            }
    #if STAGED
            barrier(CLK_LOCAL_MEM_FENCE);
    #endif
        }
        const float4 velocity = velocities[i] + dt * (float4)(ax, ay, az, 0);
        velocities[i] = velocity;
        moved[i] = me + dt * velocity;
    })";

const bench::benchmark nbody("applications: n-body", [] {
    const provider& p = bench::shared_provider();
    const std::size_t n = p.device().cores * (bench::on_gpu() ? 1024 : 2048);
    const float dt = 0.01F, softening = 0.01F;
    const auto numbers = random_floats(4 * n, 0, 1);
    std::vector<float4> host;
    for (std::size_t i = 0; i < 4 * n; i += 4)
        host.push_back({numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3] / static_cast<float>(n)});
    const auto bodies = p.upload(host), velocities = p.zeros<float4>(n), moved = p.alloc<float4>(n);
    const auto kernel = p.compile(example::nbody_step<float>(example::nbody_tile(p.device(), n))).kernel;
    const auto step = kernel.bind(_1D(n).padded(), dt, softening, bodies, velocities, moved);

    hand_written by_hand(kernel.info(), 1);
    for (const bool staged : {true, false})
        for (const std::size_t group : {64U, 128U, 256U, 512U})
            by_hand.add(fmt::format("{}groups of {}", staged ? "tiled, " : "", group),
                        by_hand.build(nbody_twin, fmt::format("-DGROUP={} -DSTAGED={:d}", group, staged), dt, softening,
                                      static_cast<int>(n), opencl::native(bodies), opencl::native(velocities),
                                      opencl::native(moved)),
                        n, group);
    by_hand.compare(fmt::format("n-body, a step of {} bodies", n), step, opencl::native(moved), 1e-6F,
                    [&] { velocities.fill({}); });
});

constexpr const char* cavity_twin = R"(
    kernel void twin(float rate, int n, global const float* restrict in, global float* restrict out) {
        const int x = get_global_id(0), y = get_global_id(1), cells = n * n, at = y * n + x;
        const bool west = x == 0, east = x == n - 1, south = y == 0, north = y == n - 1;
        const float lid = north ? 0.1f / 6 : 0.0f;
    #if BRANCHES
        #define PULL(wall, q, opposite, from) (wall ? in[opposite * cells + at] : in[q * cells + at + from])
    #else
        #define PULL(wall, q, opposite, from) in[at + (wall ? opposite * cells : q * cells + from)]
    #endif
        const float f0 = in[at];
        const float f1 = PULL(west, 1, 3, -1), f2 = PULL(south, 2, 4, -n);
        const float f3 = PULL(east, 3, 1, 1), f4 = PULL(north, 4, 2, n);
        const float f5 = PULL(west || south, 5, 7, -n - 1), f6 = PULL(east || south, 6, 8, -n + 1);
        const float f7 = PULL(east || north, 7, 5, n + 1) - lid, f8 = PULL(west || north, 8, 6, n - 1) + lid;
        const float right = f1 + f5 + f8, left = f3 + f6 + f7;
        const float density = f0 + f2 + f4 + right + left, inverse = 1 / density;
        const float ux = (right - left) * inverse, uy = (f2 + f5 + f6 - f4 - f7 - f8) * inverse;
        const float still = 1 - 1.5f * (ux * ux + uy * uy);
        #define RELAX(q, weight, u) \
            out[q * cells + at] = f##q + rate * (weight * density * (still + (u) * (3 + 4.5f * (u))) - f##q)
        out[at] = f0 + rate * (4.0f / 9 * density * still - f0);
        RELAX(1, 1.0f / 9, ux), RELAX(2, 1.0f / 9, uy), RELAX(3, 1.0f / 9, -ux), RELAX(4, 1.0f / 9, -uy);
        RELAX(5, 1.0f / 36, ux + uy), RELAX(6, 1.0f / 36, uy - ux);
        RELAX(7, 1.0f / 36, -ux - uy), RELAX(8, 1.0f / 36, ux - uy);
    })";

const bench::benchmark cavity("applications: cavity", [] {
    const provider& p = bench::shared_provider();
    const std::size_t side = bench::on_gpu() ? 4096 : 1024;
    const float rate = 1.5F;
    const auto in = p.upload(random_floats(9 * side * side, 0.1F, 0.12F), 9, side, side);
    const auto out = p.alloc<float>(9, side, side);
    const auto kernel = p.compile(example::cavity_step()).kernel;
    const auto step = kernel.bind(_2D(side, side), rate, in, out);

    hand_written by_hand(kernel.info(), 4);
    for (const bool branches : {true, false}) {
        const cl::Kernel twin = by_hand.build(cavity_twin, fmt::format("-DBRANCHES={:d}", branches), rate,
                                              static_cast<int>(side), opencl::native(in), opencl::native(out));
        for (const cl::NDRange& group : {cl::NDRange(64, 4), {128, 1}, {256, 1}, {512, 1}, {1024, 1}})
            by_hand.add(fmt::format("groups of {} x {}", group[1], group[0]), twin, {side, side}, group);
    }
    by_hand.compare(fmt::format("cavity, 4 steps of {0} x {0} cells", side), step, opencl::native(out), 1e-6F);
});

constexpr const char* black_scholes_twin = R"(
    REAL below(REAL x) { return 0.5f * erfc(x * -M_SQRT1_2_F); }
    kernel void twin(float rate, float volatility, global const REAL* restrict spot, global const REAL* restrict strike,
                     global const REAL* restrict years, global REAL* restrict call, global REAL* restrict put) {
        const size_t i = get_global_id(0);
        const REAL s = spot[i], k = strike[i], t = years[i], spread = volatility * sqrt(t);
        const REAL d1 = (log(s / k) + rate * t) / spread + 0.5f * spread, discounted = k * exp(-rate * t);
        const REAL price = s * below(d1) - discounted * below(d1 - spread);
        call[i] = price;
        put[i] = price - s + discounted;
    })";

const bench::benchmark black_scholes("applications: Black-Scholes", [] {
    const provider& p = bench::shared_provider();
    const int bits = bench::on_gpu() ? 26 : 20;
    const std::size_t n = std::size_t{1} << bits;
    const float rate = 0.1F, volatility = 0.2F;
    const auto spot = p.upload(random_floats(n, 20, 60)), strike = p.upload(random_floats(n, 20, 60));
    const auto years = p.upload(random_floats(n, 0.25F, 1)), call = p.alloc<float>(n), put = p.alloc<float>(n);
    const auto kernel = p.compile(example::black_scholes(p.device())).kernel;
    const auto items = n / static_cast<std::size_t>(example::options_per_item(p.device()));
    const auto price = kernel.bind(_1D(items), rate, volatility, spot, strike, years, call, put);

    hand_written by_hand(kernel.info(), 1);
    for (const std::size_t lanes : {1U, 2U, 4U, 8U, 16U}) {
        const std::string real = lanes == 1 ? "float" : fmt::format("float{}", lanes);
        const cl::Kernel twin =
            by_hand.build(black_scholes_twin, "-DREAL=" + real, rate, volatility, opencl::native(spot),
                          opencl::native(strike), opencl::native(years), opencl::native(call), opencl::native(put));
        for (const std::size_t group : {128U, 256U, 1024U})
            by_hand.add(fmt::format("{}, groups of {}", real, group), twin, n / lanes, group);
    }
    // The put is made from the call, so it checks both.
    by_hand.compare(fmt::format("Black-Scholes, 2^{} options", bits), price, opencl::native(put), 1e-4F);
});

}  // namespace
