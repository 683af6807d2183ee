// Balls in a box, as an array of structs that the host and the device share.
#include "pixels.hpp"
#include "support/support.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

using namespace quoth;
using namespace example;

struct ball {
    float2 position, velocity;
    float radius;
    bool resting;
    int bounces;
};
QUOTH_STRUCT(ball, position, velocity, radius, resting, bounces);

namespace {

constexpr float width = 4, height = 3, gravity = 9.81F, dt = 0.002F, stalling_speed = 0.2F;
constexpr int steps_per_frame = 10;

/// Moves a ball through one frame. It does not feel the others.
void move(_1D r, val<float> restitution, array<ball> balls) {
    var<ball> b = balls[r];
    const auto bounce = [&](int axis, float size) {
        const auto inside = clamp(b.position[axis], b.radius, size - b.radius);
        if_(inside != b.position[axis], [&] {
            b.position[axis] = inside;
            b.velocity[axis] *= -restitution;
            b.resting = axis == 1 && inside == b.radius && b.velocity.y < stalling_speed;
            b.bounces += 1;
        });
    };
    for ([[maybe_unused]] auto step : loop(steps_per_frame)) {
        if_(b.resting, [] { break_(); });
        b.velocity.y -= gravity * dt;
        b.position += b.velocity * dt;
        bounce(0, width);
        bounce(1, height);
    }
    balls[r] = b;
}

/// Paints one frame over a faded copy of the earlier ones.
void paint(_2D r, array<const ball> balls, array<uchar4, 2> pixels) {
    const auto [row, col] = r.ids();
    const auto scale = r.global_size(1) / width;
    const auto here = make<float2>(col + 0.5F, r.global_size(0) - row - 0.5F) / scale;
    var<float3> colour = swizzle<0, 1, 2>(cast<float4>(pixels[r])) * (0.6F / 255) + 0.03F;
    for (auto i : loop(balls.size())) {
        const auto cover = clamp((balls[i].radius - distance(here, balls[i].position)) * scale + 0.5F, 0.0F, 1.0F);
        if_(cover > 0, [&] { colour = mix(colour, 0.25F + 0.75F * rainbow(i * 0.618F), cover); });
    }
    pixels[r] = opaque(colour);
}

}  // namespace

int main(int argc, char** argv) try {
    std::string output = "bouncing_balls.png", paths_file;
    int count = 40, frames = 50, cols = 800;
    float restitution = 0.9F;
    parse(argc, argv, "Bounces balls in a box of 4 x 3 metres, and draws the last frames.",
          {{"OUT", output, "The PNG file to write"},
           {"--balls", count, "How many", 1, 1e7},
           {"--frames", frames, "Of 20 ms each", 1, 1e7},
           {"--restitution", restitution, "The share of speed that a bounce keeps", 0, 1},
           {"--width", cols, "Of the picture, in pixels", 4, 16384},
           {"--paths", paths_file, "A text file with a line a frame: x, y, their speeds and the radius of each ball"}});

    std::minstd_rand engine;
    const auto any = [&](float low, float high) { return std::uniform_real_distribution(low, high)(engine); };
    std::vector<ball> balls(static_cast<std::size_t>(count));
    for (ball& b : balls) b = {{any(0.2F, 3.8F), any(0.2F, 2.8F)}, {any(-3, 3), any(-3, 3)}, any(0.04F, 0.12F)};

    const provider p;
    const auto on_device = p.mirror(balls);
    on_device.to_device();
    const int rows = cols * 3 / 4;
    const auto pixels = p.zeros<uchar4>(rows, cols);
    // Without fused multiplications, every device rounds as the host does, and so finds the same paths.
    const auto advance = p.compile(quote("move", {"restitution", "balls"}, move), {.contract = false})
                             .kernel.bind(_1D(count), restitution, on_device);
    const auto draw = p.compile(quote("paint", {"balls", "pixels"}, paint)).kernel.bind(auto_range, on_device, pixels);

    std::vector<float> paths;
    const auto record = [&] {
        on_device.from_device();
        for (const ball& b : balls)
            paths.insert(paths.end(), {b.position.x, b.position.y, b.velocity.x, b.velocity.y, b.radius});
    };
    const auto frame = [&](int k) {
        if (!paths_file.empty()) record();
        advance();
        if (k >= frames - 8) draw();
    };
    with_progress("bouncing", frames, frame, [&] { p.finish(); });
    record();

    std::int64_t bounces = 0;
    for (const ball& b : balls) bounces += b.bounces;
    fmt::print("bounces {}, at rest {}\n", bounces, std::ranges::count(balls, true, &ball::resting));
    write_png(output, {rows, cols, pixels.to_host()});
    write_numbers(paths_file, paths, 5 * count);
} catch (const std::exception& e) {
    return failed(e);
}
