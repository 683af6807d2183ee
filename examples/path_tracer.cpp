// A path tracer in ordinary C++ types: a vector template, materials in a variant, hits in an optional, the scene in a
// bundle, and a sampled texture. The host traces some pixels again, with the same classes from optics.hpp.
#include "optics.hpp"
#include "support/support.hpp"

#include <fmt/format.h>

#include <algorithm>

using namespace quoth;
using namespace example;

namespace {

using colour = vec3<float>;
using live_float = var<float>;

/// The scene, as a kernel sees it.
struct scene {
    array<const ball> balls;
    val<material> floor;
    texture<normalized<uchar4>> pattern;

    [[nodiscard]] val<std::optional<hit>> first_hit(const ray<live_float>& r) const {
        live_float nearest = distance_to_floor(r);
        var<int> which = -1;
        for (auto k : loop(balls.size())) {
            const live_float distance = distance_to_ball<live_float>(r, balls[k].centre, balls[k].radius);
            if_(distance < nearest, [&] { nearest = distance, which = k; });
        }
        var<std::optional<hit>> found;
        if_(which >= 0, [&] {
            const vec3<live_float> centre = balls[which].centre;
            found = make<hit>(nearest, (r.origin + nearest * r.direction - centre).unit(), balls[which].surface);
        }).else_if(nearest < far_away, [&] {
            found = make<hit>(nearest, colour{0, 1, 0}, floor);
        });
        return found;
    }

    [[nodiscard]] vec3<live_float> pattern_at(const vec3<live_float>& point) const {
        const val<float4> texel =
            pattern.sample(tiles_per_unit * point.z, tiles_per_unit * point.x, {filter::linear, edge::wrap, true});
        return {texel.x, texel.y, texel.z};
    }

    [[nodiscard]] vec3<live_float> light_along(ray<live_float> r, dice<live_float, var<unsigned>>& random) const {
        vec3<live_float> light{}, tint{1.0F, 1.0F, 1.0F};
        for ([[maybe_unused]] auto step : loop(most_bounces)) {
            const val<std::optional<hit>> found = first_hit(r);
            if_(!found, [&] {
                light = light + tint * sky(r.direction);
                break_();
            });
            const vec3<live_float> point = r.origin + found->distance * r.direction;
            const meeting<live_float> at{r.direction, found->normal, random.direction(), random.roll()};
            const bounce<live_float> next = match(
                found->surface, [&](val<matte> m) { return at.off_matte(m.colour); },
                [&](val<patterned>) { return at.off_matte(pattern_at(point)); },
                [&](val<metal> m) { return at.off_metal(m.colour, m.roughness); },
                [&](val<glass> m) { return at.off_glass(m.index); }, [&](val<lamp> m) { return at.off_lamp(m.glow); });
            light = light + tint * next.glow;
            if_(holds<lamp>(found->surface), [] { break_(); });
            tint = tint * next.tint;
            r = {point, next.direction};
        }
        return light;
    }
};

/// The same scene on the host, with the same steps in plain C++.
struct host_scene {
    std::vector<ball> balls;
    material floor;
    image pattern;

    [[nodiscard]] std::optional<hit> first_hit(const ray<float>& r) const {
        std::optional<hit> found;
        if (const float distance = distance_to_floor(r); distance < far_away) found = {distance, {0, 1, 0}, floor};
        for (const ball& each : balls)
            if (const float distance = distance_to_ball(r, each.centre, each.radius);
                distance < (found ? found->distance : far_away))
                found = {distance, (r.origin + distance * r.direction - each.centre).unit(), each.surface};
        return found;
    }

    [[nodiscard]] colour pattern_at(const vec3<float>& point) const {
        const auto in_pixels = [](float along, int size) {
            const float tiles = tiles_per_unit * along;
            return (tiles - std::floor(tiles) + 1) * static_cast<float>(size) - 0.5F;
        };
        const float y = in_pixels(point.z, pattern.rows), x = in_pixels(point.x, pattern.cols);
        colour sum{};
        for (const int row : {static_cast<int>(y), static_cast<int>(y) + 1})
            for (const int col : {static_cast<int>(x), static_cast<int>(x) + 1}) {
                const int index = row % pattern.rows * pattern.cols + col % pattern.cols;
                const uchar4 p = pattern.pixels[static_cast<std::size_t>(index)];
                const float weight =
                    (1 - std::abs(y - static_cast<float>(row))) * (1 - std::abs(x - static_cast<float>(col)));
                sum = sum +
                      weight / 255 * colour{static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)};
            }
        return sum;
    }

    [[nodiscard]] colour light_along(ray<float> r, dice<float, unsigned>& random) const {
        colour tint{1, 1, 1};
        for (int step = 0; step < most_bounces; ++step) {
            const std::optional<hit> found = first_hit(r);
            if (!found) return tint * sky(r.direction);
            if (const auto* m = std::get_if<lamp>(&found->surface)) return tint * m->glow;
            const vec3<float> point = r.origin + found->distance * r.direction;
            const meeting<float> at{r.direction, found->normal, random.direction(), random.roll()};
            bounce<float> next = at.off_matte(pattern_at(point));
            if (const auto* m = std::get_if<matte>(&found->surface)) next = at.off_matte(m->colour);
            if (const auto* m = std::get_if<metal>(&found->surface)) next = at.off_metal(m->colour, m->roughness);
            if (const auto* m = std::get_if<glass>(&found->surface)) next = at.off_glass(m->index);
            tint = tint * next.tint;
            r = {point, next.direction};
        }
        return {};
    }
};

/// One random path through a pixel, on either side.
template <class T, class Word, class Scene>
vec3<T> one_sample(const Scene& world, const Word& row, const Word& col, const Word& number, int rows, int cols) {
    dice<T, Word> random{(row * 0x632be5abU ^ col * 0x2545f491U) + number * 0x68e31da5U};
    const T x = T(col) + random.roll(), y = T(row) + random.roll();
    const auto height = static_cast<float>(rows), width = static_cast<float>(cols);
    return world.light_along(from_camera<T>((2.0F * x - width) / height, 1.0F - 2.0F * y / height), random);
}

/// Beads that shrink along a spiral round a glass ball.
std::vector<ball> spiral_of_beads() {
    std::vector<ball> balls{{{0, 1, 0}, 1, glass{1.5F}}, {{-6, 10, 2}, 5, lamp{{3.6F, 3.3F, 2.8F}}}};
    float angle = 3.5F;
    for (int k = 0; k < 17; ++k) {
        const float along = static_cast<float>(k), radius = 0.7F * std::pow(0.92F, along),
                    reach = 2.9F - 0.065F * along;
        const std::array<material, 4> surfaces{metal{{0.95F, 0.64F, 0.4F}, 0.08F}, matte{{0.05F, 0.42F, 0.45F}},
                                               metal{{0.8F, 0.85F, 0.9F}, 0.3F}, matte{{0.7F, 0.12F, 0.2F}}};
        balls.push_back({{reach * std::cos(angle), radius, reach * std::sin(angle)},
                         radius,
                         surfaces.at(static_cast<std::size_t>(k % 4))});
        angle += 2.5F * radius / reach;
    }
    return balls;
}

/// A tile of ripples that joins up with itself.
image ripples() {
    constexpr int side = 64;
    image tile{side, side, {}};
    const auto wave = [](int k) { return std::cos(2 * std::numbers::pi_v<float> * static_cast<float>(k) / side); };
    for (int row = 0; row < side; ++row)
        for (int col = 0; col < side; ++col)
            tile.pixels.push_back(std::sin(5 * (wave(row) + wave(col))) > 0.45F ? uchar4{60, 75, 105, 255}
                                                                                : uchar4{200, 190, 170, 255});
    return tile;
}

/// The mean difference from the host's own light, over a grid of pixels, as a share of that light.
double difference_from_host(const host_scene& world, const std::vector<colour>& sums, int rows, int cols, int samples) {
    constexpr int checked = 12;
    double difference = 0, total = 0;
    for (int k = 0; k < checked * checked; ++k) {
        const auto row = static_cast<unsigned>(k / checked * rows / checked),
                   col = static_cast<unsigned>(k % checked * cols / checked);
        colour sum{};
        for (int number = 0; number < samples; ++number)
            sum = sum + one_sample<float>(world, row, col, static_cast<unsigned>(number), rows, cols);
        difference += (sum - sums[row * static_cast<std::size_t>(cols) + col]).length();
        total += sum.length();
    }
    return difference / total;
}

}  // namespace

int main(int argc, char** argv) try {
    std::string output = "path_tracer.png", texture_file;
    int cols = 640, rows = 400, samples = 64;
    parse(argc, argv, "Traces the paths of light through a scene of glass, metal and paint.",
          {{"OUT", output, "The PNG file to write"},
           {"--width", cols, "In pixels", 1, 8192},
           {"--height", rows, "In pixels", 1, 8192},
           {"--samples", samples, "Paths for each pixel", 1, 65536},
           {"--texture", texture_file, "A PNG or JPEG file to tile the floor with"}});
    const host_scene world{spiral_of_beads(), patterned{}, texture_file.empty() ? ripples() : read_image(texture_file)};

    const provider p;
    const auto trace = p.compile(quote(
        "trace", {"scene", "number", "sums"}, [&](_2D r, const scene& s, val<unsigned> number, array<colour, 2> sums) {
            const vec3<live_float> so_far = sums[r];
            sums[r] =
                so_far + one_sample<live_float, var<unsigned>>(s, r.global_id(0), r.global_id(1), number, rows, cols);
        }));
    const auto on_device =
        std::tuple(p.upload(world.balls), world.floor,
                   p.upload_image<normalized<uchar4>>(world.pattern.pixels, world.pattern.rows, world.pattern.cols));
    const auto sums = p.zeros<colour>(rows, cols);
    with_progress(
        "tracing", samples, [&](int number) { trace.kernel(_2D(rows, cols), on_device, number, sums); },
        [&] { p.finish(); });

    const auto pixels = p.alloc<uchar4>(rows, cols);
    p.compile(quote([&](_2D r, array<const colour, 2> light, array<uchar4, 2> out) {
         const val<float4> mean =
             make<float4>(light[r].x, light[r].y, light[r].z, samples) / static_cast<float>(samples);
         out[r] = saturate_cast<uchar4>(255.5F * sqrt(mean));
     })).kernel(auto_range, sums, pixels);
    write_png(output, {rows, cols, pixels.to_host()});

    // A rounding can send a path another way, so a few differ altogether.
    const double difference = difference_from_host(world, sums.to_host(), rows, cols, samples);
    fmt::print("{}: {} x {} pixels of {} paths, on {}\ndifference from the host: {:.4f}%\n", output, cols, rows,
               samples, p.device().name, 100 * difference);
    return difference < 0.02 ? 0 : 1;
} catch (const std::exception& e) {
    return failed(e);
}
