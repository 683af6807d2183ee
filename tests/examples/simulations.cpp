#include "programs.hpp"

#include <fcntl.h>

namespace {

/// The share of a picture's pixels that differ from its top left one.
double painted_share(const std::string& name) {
    const auto pixels = example::read_image(scratch(name)).pixels;
    return 1 - static_cast<double>(std::ranges::count(pixels, pixels[0])) / static_cast<double>(pixels.size());
}

}  // namespace

TEST_CASE("nbody gives the published energies of the outer planets") {
    if (lacks(&device::has_double)) return;
    CHECK(run("nbody --side 64").out == "energy before -0.169075164\nenergy after -0.169087605\n");
    CHECK(painted_share("nbody.png") > 0.01);
}

TEST_CASE("a galaxy of several tiles keeps its energy") {
    const outcome said = run("nbody --stars 600 --steps 100 --dt 0.002 --side 64");
    CHECK(said.number("before") < -0.1);
    CHECK(std::abs(said.number("after") / said.number("before") - 1) < 1e-3);
    CHECK(painted_share("nbody.png") > 0.05);
}

TEST_CASE("bouncing_balls follows the host's paths") {
    constexpr std::size_t count = 67, frames = 150;
    const outcome said = run(
        fmt::format("bouncing_balls --balls {} --frames {} --restitution 0.5 --width 80 --paths paths", count, frames));
    const doubles paths = numbers_in("paths");
    REQUIRE(paths.size() == 5 * count * (frames + 1));

    doubles wanted = paths;
    int bounces = 0, at_rest = 0;
    for (std::size_t ball = 0; ball < count; ++ball) {
        floats state(&paths[5 * ball], &paths[5 * ball + 5]);
        const float radius = state[4];
        const auto hits = [&](float& position, float& speed, float size) {
            if (position >= radius && position <= size - radius) return false;
            position = position < radius ? radius : size - radius;
            speed = -speed / 2;
            ++bounces;
            return true;
        };
        bool resting = false;
        for (std::size_t frame = 1; frame <= frames; ++frame) {
            for (int step = 0; step < 10 && !resting; ++step) {
                state[3] -= 9.81F * 0.002F;
                state[0] += state[2] * 0.002F;
                state[1] += state[3] * 0.002F;
                hits(state[0], state[2], 4);
                resting = hits(state[1], state[3], 3) && state[1] == radius && state[3] < 0.2F;
            }
            std::ranges::copy(state, &wanted[5 * (frame * count + ball)]);
        }
        at_rest += resting;
    }
    CHECK(largest_difference(paths, wanted) == 0);
    CHECK(said.number("bounces") == bounces);
    CHECK(said.number("at rest") == at_rest);
    CHECK(at_rest > 0);
    CHECK(painted_share("bouncing_balls.png") > 0.01);
}

TEST_CASE("cavity is within 0.01 of Ghia, Ghia and Shin's table") {
    const std::string out = run("cavity --cells 48 --side 64").out;
    save("profile", out.substr(out.find('\n')));
    const doubles table{0.9766, 0.84123,  0.9688, 0.78871,  0.9609, 0.73722,  0.9531, 0.68717,  0.8516, 0.23151,
                        0.7344, 0.00332,  0.6172, -0.13641, 0.5000, -0.20581, 0.4531, -0.21090, 0.2813, -0.15662,
                        0.1719, -0.10150, 0.1016, -0.06434, 0.0703, -0.04775, 0.0625, -0.04192, 0.0547, -0.03717};
    CHECK(largest_difference(numbers_in("profile"), table) < 0.01);
    CHECK(painted_share("cavity.png") > 0.9);
    CHECK(has(complaint("cavity --cells 16 --reynolds 100000"), "unstable"));
}

TEST_CASE("progress is shown on a terminal, and nowhere else") {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE((terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0));
    run(fmt::format("nbody --stars 8 --steps 4 --side 64 2>{}", ptsname(terminal)));
    std::string shown;
    for (char c = 0; read(terminal, &c, 1) == 1;) shown += c;
    close(terminal);
    CHECK(has(shown, "simulating 75%"));
    CHECK(!has(run("nbody --stars 8 --steps 4 --side 64").errors, "%"));
}

TEST_CASE("path_tracer agrees with the host, and shows its texture") {
    if (lacks(&device::has_images)) return;
    example::write_png(scratch("green.png"), {1, 2, {{0, 255, 0, 255}, {0, 200, 0, 255}}});
    for (const std::string options : {"", " --texture green.png"}) {
        CHECK(run("path_tracer --width 64 --height 40 --samples 16" + options).number("from the host: ") < 1);
        const uchar4 floor = example::read_image(scratch("path_tracer.png")).pixels.back();
        CHECK(floor.y > 30);
        CHECK((floor.x == 0) == !options.empty());
    }
}

TEST_CASE("molecular_dynamics finds the forces that all pairs give, and conserves energy") {
    const outcome said = run("molecular_dynamics --side 10 --steps 100");
    CHECK(has(said.out, "1000 atoms in 64 cells"));
    CHECK(said.number("pairs") < 1e-5);
    CHECK(said.number("before") < -1);
    CHECK(std::abs(said.number("after") - said.number("before")) < 2e-3);
}

TEST_CASE("the ripple that is found becomes the picture, by the wave equation on the host") {
    constexpr int side = 48, steps = 60, cells = side * side;
    const outcome said = run(fmt::format("ripple --side {} --steps {} --output heights", side, steps));
    const doubles heights = numbers_in("heights");
    REQUIRE(heights.size() == 2 * cells);
    doubles now(heights.begin(), heights.begin() + cells), before = now;
    const auto at = [&](int row, int col) {
        return now[static_cast<std::size_t>((row + side) % side) * side +
                   static_cast<std::size_t>((col + side) % side)];
    };
    for (int k = 0; k < steps; ++k, std::swap(now, before))
        for (int i = 0; i < cells; ++i) {
            const int row = i / side, col = i % side;
            double& next = before[static_cast<std::size_t>(i)];
            next =
                at(row, col) - next + (at(row + 1, col) + at(row - 1, col) + at(row, col + 1) + at(row, col - 1)) / 4;
        }
    double squares = 0;
    for (std::size_t i = 0; i < now.size(); ++i) squares += std::pow(now[i] - heights[cells + i], 2);
    CHECK(std::abs(std::sqrt(squares / cells) - said.number("in the end: RMS error")) < 1e-3);
    CHECK(said.number("in the end: RMS error") < said.number("round 1 of 40: RMS error") / 5);
    CHECK(has(run("ripple again.png --picture ripple.png --side 32 --steps 5 --rounds 2").out, "in the end"));
}
