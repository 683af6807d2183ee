// The samples of docs/types.md.
#include <support.hpp>

#include <iostream>

namespace bundles {

// [bundle]
struct swarm {  // what a kernel sees
    array<float2> position, velocity;
    val<float> dt;

    void advance(const _1D& r) const { position[r] += dt * velocity[r]; }
};
struct swarm_data {  // what the host keeps
    buffer<float2> position, velocity;
    float dt;
};
// [/bundle]

TEST_CASE("bundle") {
    const provider p = default_provider();
    const swarm_data data{p.zeros<float2>(4), p.filled(float2{2, 4}, 4), 0.5F};
    // [use_bundle]
    auto step = p.compile(quote([](_1D r, swarm s) { s.advance(r); }));
    step.kernel(auto_range, data);
    step.kernel(auto_range, std::tuple(data.position, data.velocity, 0.25F));
    // [/use_bundle]
    CHECK(data.position.to_host().back() == float2{1.5F, 3});
}

}  // namespace bundles

// [template]
template <class T>
struct vec2 {
    T x, y;

    [[nodiscard]] T norm() const {
        using std::sqrt;
        return sqrt(x * x + y * y);
    }
    friend vec2 operator/(const vec2& v, T k) { return {v.x / k, v.y / k}; }
};
QUOTH_TEMPLATE_STRUCT(vec2, x, y);  // at global scope
// [/template]

TEST_CASE("template_source") {
    // [use_template]
    auto normalise = quote("normalise", {"points"}, [](_1D r, array<vec2<float>> points) {
        const vec2<var<float>> v = points[r];
        points[r] = v / v.norm();
    });
    // [/use_template]
    std::cout << normalise.source();
    std::vector<vec2<float>> points{{0, -4}};
    default_provider().compile(normalise).kernel(auto_range, points);
    CHECK(points[0].y == doctest::Approx(-1));
}

struct circle {
    float radius;
};
struct square {
    float side;
};
QUOTH_STRUCT(circle, radius);
QUOTH_STRUCT(square, side);

TEST_CASE("sums") {
    // [sums]
    using figure = std::variant<circle, square>;
    auto measure = [](_1D r, array<const figure> figures, array<std::optional<float>> areas) {
        auto area = match(
            figures[r], [](val<circle> c) { return 3.14159F * c.radius * c.radius; },
            [](val<square> s) { return s.side * s.side; });
        areas[r] = cond(area > 0, area, std::nullopt);
    };
    // [/sums]
    const std::vector<figure> figures{square{3}, circle{0}};
    std::vector<std::optional<float>> areas(2, 1.0F);
    default_provider().compile(quote(measure)).kernel(auto_range, figures, areas);
    CHECK(areas == std::vector<std::optional<float>>{9.0F, std::nullopt});
}

// [rgb]
struct rgb {
    std::uint8_t r, g, b;
};
QUOTH_STRUCT(rgb, r, g, b);
// [/rgb]

TEST_CASE("packed_rgb") {
    const provider p = default_provider();
    const std::vector<std::uint8_t> bytes = counting<std::uint8_t>(12);
    const int rows = 2, cols = 2;
    // [use_rgb]
    buffer<rgb, 2> picture = p.upload(bytes).as<rgb>().reshape(rows, cols);
    // [/use_rgb]
    CHECK(picture.to_host()[3].g == 10);
}

TEST_CASE("textures") {
    if (lacks(&device::has_images)) return;
    const provider p = default_provider();
    const int rows = 1, cols = 2;
    const std::vector<uchar4> pixels{{0, 0, 0, 255}, {200, 0, 0, 255}};
    // [textures]
    using rgba = normalized<uchar4>;  // bytes on the host, floats from 0 to 1 in a kernel
    auto small = p.upload_image<rgba>(pixels, rows, cols);
    auto large = p.alloc_image<rgba>(2 * rows, 2 * cols);
    auto enlarge = quote([](_2D r, texture<rgba> in, out_texture<rgba> out) {
        auto [row, col] = r.ids();
        out[r] = in.sample(0.5F * row - 0.25F, 0.5F * col - 0.25F, {filter::linear, edge::clamp});
    });
    p.compile(enlarge).kernel(auto_range, small, large);
    // [/textures]
    ints reds;
    for (const uchar4 each : large.to_host()) reds.push_back(each.x);
    CHECK(reds == ints{0, 50, 150, 200, 0, 50, 150, 200});
}
