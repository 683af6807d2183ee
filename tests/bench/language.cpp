// Kernels as a user would write them, each beside the fastest form of a twin in hand-written OpenCL C; and tracing.
#include "bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

struct moving_particle {
    quoth::float4 pos, vel;
    float mass;
    bool alive;
};
QUOTH_STRUCT(moving_particle, pos, vel, mass, alive);

namespace {

using namespace quoth;
using bench::contender;

constexpr double goal = 1.03;

contender waiting_for(std::string name, const prepared_launch& launch) {
    return {std::move(name), [launch] { launch(), bench::shared_provider().finish(); }};
}

std::size_t fastest(const std::vector<contender>& forms) {
    const std::vector<double> seconds = bench::time_in_turns(forms);
    return static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin());
}

/// Whether `right()` holds after one run of either side, each time from what `reset` leaves.
bool both_right(const contender& ours, const contender& twin, const std::function<void()>& reset,
                const std::function<bool()>& right) {
    return std::ranges::all_of(std::array{ours, twin},
                               [&](const contender& each) { return reset(), each.run(), right(); });
}

std::vector<int> group_sizes() { return bench::on_gpu() ? std::vector{64, 128, 256, 512} : std::vector{64, 512, 2048}; }

const bench::benchmark stencil("language: stencil", [] {
    const provider& p = bench::shared_provider();
    const std::size_t n = bench::on_gpu() ? 16384 : 2048, side = n + 2;
    std::vector<float> host(side * side);
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<float>(i * i % 1021);
    const auto in = p.upload(host, side, side), out = p.zeros<float>(side, side);

    const auto smooth = p.compile(quote("smooth", {"in", "out"}, [](_2D r, array<const float, 2> u, array<float, 2> v) {
        auto [row, col] = r.ids();
        v[r] = 0.5f * u[r] + 0.125f * (u(row - 1, col) + u(row + 1, col) + u(row, col - 1) + u(row, col + 1));
    }));
    const contender ours = waiting_for("Quoth", smooth.kernel.bind(_2D(n, n).offset(1, 1), in, out));

    std::vector<contender> twins;
    for (const int width : {1, 4}) {
        const auto twin = p.load_source(R"(
            kernel void smooth(global const float* restrict u, global float* restrict v, int side) {
                const size_t first = (get_global_id(1) + 1) * side + get_group_id(0) * get_local_size(0) * WIDTH + get_local_id(0) + 1;
                #pragma unroll
                for (int k = 0; k < WIDTH; ++k) {
                    const size_t i = first + k * get_local_size(0);
                    v[i] = 0.5f * u[i] + 0.125f * (u[i - side] + u[i + side] + u[i - 1] + u[i + 1]);
                }
            })",
                                        {.defines = {{"WIDTH", width}}})
                              .kernel<_2D, array<const float, 2>, array<float, 2>, val<int>>("smooth");
        const std::size_t cols = n / static_cast<std::size_t>(width);
        for (const int group : group_sizes())
            if (static_cast<std::size_t>(group) <= cols)
                twins.push_back(waiting_for("by hand", twin.kernel.bind(_2D(n, cols, 1, group), in, out, side)));
    }
    const contender& twin = twins[fastest(twins)];
    const auto right = [&] {
        const std::vector<float> got = out.to_host();
        for (std::size_t row = 1; row <= n; ++row)
            for (std::size_t i = row * side + 1; i <= row * side + n; ++i)
                if (got[i] != 0.5f * host[i] + 0.125f * (host[i - side] + host[i + side] + host[i - 1] + host[i + 1]))
                    return false;
        return true;
    };
    bench::compare(fmt::format("5-point stencil, {0} x {0}", n), ours, twin, goal, [&] {
        return both_right(
            ours, twin, [&] { out.fill(0); }, right);
    });
});

constexpr float softening = 0.01f;

auto gravity(int tile_size) {
    return quote("gravity", {"bodies", "pull"}, [=](_1D r, array<const float4> bodies, array<float4> pull) {
        r.require_local_size(tile_size);
        const local_array<float4> tile(tile_size);
        const auto own = bodies[r];
        var<float> x, y, z;
        for (auto t : loop(r.num_groups())) {
            tile[r.local_id()] = bodies[t * tile_size + r.local_id()];
            barrier();
            for (auto k : loop(tile_size).unroll(8)) {
                const auto other = tile[k];
                const auto dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
                const auto inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
                const auto strength = other.w * inverse * inverse * inverse;
                x += dx * strength, y += dy * strength, z += dz * strength;
            }
            barrier();
        }
        pull[r] = make<float4>(x, y, z, 0);
    });
}

const bench::benchmark n_body("language: n-body", [] {
    const provider& p = bench::shared_provider();
    const std::size_t n = bench::on_gpu() ? 1 << 17 : 2048;
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit;
    std::vector<float4> host(n);
    for (float4& each : host) each = {unit(random), unit(random), unit(random), unit(random) / static_cast<float>(n)};
    const auto bodies = p.upload(host), pull = p.zeros<float4>(n);

    const std::array tiles{64, 128, 256};
    std::vector<contender> twins;
    for (const int tile : tiles) {
        const auto twin = p.load_source(R"(
            __attribute__((reqd_work_group_size(TILE, 1, 1)))
            kernel void gravity(global const float4* restrict bodies, global float4* restrict pull) {
                local float4 tile[TILE];
                const int item = get_local_id(0), tiles = get_num_groups(0);
                const float4 own = bodies[get_global_id(0)];
                float x = 0, y = 0, z = 0;
                for (int t = 0; t < tiles; ++t) {
                    tile[item] = bodies[t * TILE + item];
                    barrier(CLK_LOCAL_MEM_FENCE);
                    #pragma unroll 8
                    for (int k = 0; k < TILE; ++k) {
                        const float4 other = tile[k];
                        const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
                        const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
                        const float strength = other.w * inverse * inverse * inverse;
                        x += dx * strength;
                        y += dy * strength;
                        z += dz * strength;
                    }
                    barrier(CLK_LOCAL_MEM_FENCE);
                }
                pull[get_global_id(0)] = (float4)(x, y, z, 0);
            })",
                                        {.defines = {{"TILE", tile}, {"SOFTENING", softening}}})
                              .kernel<_1D, array<const float4>, array<float4>>("gravity");
        twins.push_back(waiting_for("by hand", twin.kernel.bind(_1D(n, tile), bodies, pull)));
    }
    const std::size_t best = fastest(twins);
    const contender ours = waiting_for("Quoth", p.compile(gravity(tiles.at(best))).kernel.bind(_1D(n), bodies, pull));
    const auto right = [&] {
        const std::vector<float4> got = pull.to_host();
        for (std::size_t i = 0; i < n; i += n / 16 + 1) {
            std::array<double, 3> sum{};
            for (const float4& other : host) {
                const float4 d{other.x - host[i].x, other.y - host[i].y, other.z - host[i].z};
                const double strength = other.w * std::pow(d.x * d.x + d.y * d.y + d.z * d.z + softening, -1.5);
                for (std::size_t k = 0; k < 3; ++k) sum.at(k) += d[k] * strength;
            }
            if (!(std::hypot(got[i].x - sum[0], got[i].y - sum[1], got[i].z - sum[2]) < 1e-3)) return false;
        }
        return true;
    };
    bench::compare(fmt::format("n-body with local tiles, {} bodies", n), ours, twins[best], goal, [&] {
        return both_right(
            ours, twins[best], [&] { pull.fill({}); }, right);
    });
});

const bench::benchmark structs("language: array of structs", [] {
    const provider& p = bench::shared_provider();
    const std::size_t n = bench::on_gpu() ? 1 << 24 : 1 << 20;
    std::vector<moving_particle> host(n);
    for (std::size_t i = 0; i < n; ++i)
        host[i] = {{static_cast<float>(i % 100), 0, 0, 0}, {2, 4, 6, 0}, 2, i % 16 != 0};
    const auto particles = p.upload(host);

    const auto advance = p.compile(quote("advance", {"ps", "dt"}, [](_1D r, array<moving_particle> ps, val<float> dt) {
        if_(ps[r].alive, [&] {
            const auto vel = ps[r].vel - ps[r].pos * (dt * ps[r].mass);
            ps[r].vel = vel;
            ps[r].pos += vel * dt;
        });
    }));
    const contender ours = waiting_for("Quoth", advance.kernel.bind(_1D(n), particles, 0.5f));
    const auto by_hand = p.load_source(R"(
        typedef struct { float4 pos, vel; float mass; uchar alive; } moving_particle;
        kernel void advance(global moving_particle* restrict ps, float dt) {
            global moving_particle* p = ps + get_global_id(0);
            if (!p->alive) return;
            const float4 pos = p->pos, vel = p->vel - pos * (dt * p->mass);
            p->vel = vel;
            p->pos = pos + vel * dt;
        })")
                             .kernel<_1D, array<moving_particle>, val<float>>("advance");
    std::vector<contender> twins;
    for (const int group : group_sizes())
        twins.push_back(waiting_for("by hand", by_hand.kernel.bind(_1D(n, group), particles, 0.5f)));
    const contender& twin = twins[fastest(twins)];
    const auto right = [&] {
        return std::ranges::equal(particles.to_host(), host,
                                  [](const moving_particle& got, const moving_particle& was) {
                                      return got.pos == (was.alive ? float4{was.pos.x / 2 + 1, 2, 3, 0} : was.pos) &&
                                             got.vel.x == 2 - (was.alive ? was.pos.x : 0);
                                  });
    };
    bench::compare(fmt::format("update of {} structs of 48 bytes", n), ours, twin, goal, [&] {
        return both_right(
            ours, twin, [&] { particles.write(host); }, right);
    });
});

const bench::benchmark histogram("language: histogram", [] {
    const provider& p = bench::shared_provider();
    const std::size_t n = bench::on_gpu() ? 1 << 26 : 1 << 19;
    std::mt19937 random(1);
    std::vector<uchar4> host(n);
    std::vector<int> expected(256);
    for (uchar4& each : host)
        for (std::size_t k = 0; k < 4; ++k) ++expected[each[k] = static_cast<std::uint8_t>(random())];
    const auto bytes = p.upload(host);
    const auto counts = p.zeros<int>(256);

    const auto tally = p.compile(quote("tally", {"bytes", "counts"}, [](_1D r, array<const uchar4> in, array<int> out) {
        const local_array<int> bins(256);
        for (auto k : loop(r.local_id(), 256, r.local_size())) bins[k] = 0;
        barrier();
        for (auto k : loop(r.global_id(), in.size(), r.global_size())) {
            const auto four = in[k];
            for (int lane = 0; lane < 4; ++lane) atomic_add(bins[four[lane]], 1);
        }
        barrier();
        for (auto k : loop(r.local_id(), 256, r.local_size())) atomic_add(out[k], bins[k]);
    }));
    const auto by_hand = p.load_source(R"(
        kernel void tally(global const uchar4* restrict in, global int* restrict out, int n) {
            local int bins[256];
            const int item = get_local_id(0), items = get_local_size(0), stride = get_global_size(0);
            for (int k = item; k < 256; k += items) bins[k] = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = get_global_id(0); k < n; k += stride) {
                const uchar4 four = in[k];
                atomic_inc(&bins[four.x]);
                atomic_inc(&bins[four.y]);
                atomic_inc(&bins[four.z]);
                atomic_inc(&bins[four.w]);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = item; k < 256; k += items) atomic_add(&out[k], bins[k]);
        })")
                             .kernel<_1D, array<const uchar4>, array<int>, val<int>>("tally");
    std::vector<_1D> ranges;
    std::vector<contender> twins;
    for (const std::size_t group :
         bench::on_gpu() ? std::vector<std::size_t>{256, 512, 1024} : std::vector<std::size_t>{1, 16})
        for (const std::size_t groups_per_core : {2U, 8U}) {
            const std::size_t allowed =
                std::min({group, tally.kernel.info().max_group_size, by_hand.kernel.info().max_group_size});
            ranges.emplace_back(allowed * groups_per_core * p.device().cores, allowed);
            twins.push_back(waiting_for("by hand", by_hand.kernel.bind(ranges.back(), bytes, counts, n)));
        }
    const std::size_t best = fastest(twins);
    const contender ours = waiting_for("Quoth", tally.kernel.bind(ranges[best], bytes, counts));
    bench::compare(fmt::format("histogram with atomics, {} MiB", 4 * n >> 20), ours, twins[best], goal, [&] {
        return both_right(
            ours, twins[best], [&] { counts.fill(0); }, [&] { return counts.to_host() == expected; });
    });
});

auto quote_steps(int steps) {
    return quote([=](_1D r, array<const float> a, array<float> b) {
        var<float> x = a[r];
        for (int i = 0; i < steps; ++i) {
            x = x * a[r.global_id() + i] + 1.0f;
            if_(x > 2.0f, [&] { b[r] += x; });
        }
    });
}

const bench::benchmark tracing("language: tracing", [] {
    constexpr int repeats = 100;
    std::string source;
    const auto add = [&] {
        for (int i = 0; i < repeats; ++i)
            source = quote("add", [](_2D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) {
                         c[r] = a[r] + b[r];
                     }).source();
    };
    const double seconds = bench::time_in_turns({{"Quoth", add}})[0] / repeats;
    bench::report("trace and print the matrix addition", seconds, "its budget", 100e-6, 1,
                  source.find("kernel void add") == 0);
    for (const int steps : {100, 1000}) {
        std::string large;
        // Both sides take about as long, so that interruptions weigh on them alike.
        const auto ten_small = [&] {
            for (int i = 0; i < 10; ++i) source = quote_steps(steps).source();
        };
        const std::vector<double> times =
            bench::time_in_turns({{"large", [&] { large = quote_steps(10 * steps).source(); }}, {"small", ten_small}});
        bench::report(fmt::format("trace and print {} branches", 10 * steps), times[0], "a tenth as many",
                      times[1] / 10, 12, large.size() > 9 * source.size());
    }
    bench::compare_heap("branches", 1000, quote_steps);
});

std::string shift_register(int length) {
    const auto body = [&](_1D r, val<int> rounds, array<int> a) {
        std::vector<var<int>> cells(static_cast<std::size_t>(length));
        for ([[maybe_unused]] auto round : loop(rounds)) {
            for (std::size_t i = 1; i < cells.size(); ++i) cells[i - 1] = cells[i];
            cells.back() = a[r];
            barrier();
        }
        a[r] = cells.front();
    };
    return quote(body).source();
}

std::string specialisations(int count) {
    const auto scaled = device_function("scaled", [](val<int> x, int by) { return x * by; });
    const auto body = [&](_1D r, array<int> a) {
        for (int i = 0; i < count; ++i) a[r] = scaled(a[r], i);
    };
    return quote(body).source();
}

val<int> call_next_twice(int depth, const val<int>& x) {
    const auto body = [depth](val<int> y) -> val<int> {
        return depth == 0 ? y + 1 : call_next_twice(depth - 1, call_next_twice(depth - 1, y));
    };
    return device_function("level", body)(x);
}

std::string nested_calls(int depth) {
    return quote([&](_1D r, array<int> a) { a[r] = call_next_twice(depth, a[r]); }).source();
}

void compare_growth(const std::string& what, int small, int large, std::string (*source_for)(int)) {
    std::string shorter, longer;
    bench::compare(fmt::format("trace and print {} {}", large, what), {"Quoth", [&] { longer = source_for(large); }},
                   {fmt::format("{} of them", small), [&] { shorter = source_for(small); }}, bench::no_goal,
                   [&] { return longer.size() > shorter.size(); });
}

const bench::benchmark tracing_growth("language: growth of tracing", [] {
    compare_growth("variables of a loop with a barrier", 4000, 40'000, shift_register);
    compare_growth("specialisations of a function", 4000, 40'000, specialisations);
    compare_growth("functions that each call the next twice", 20, 40, nested_calls);
});

}  // namespace
