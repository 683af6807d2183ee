// Bundles, templated classes, variants and halves, beside OpenCL C that is written and tuned by hand.
#include "../../examples/vec3.hpp"
#include "hand_written.hpp"

#include <fmt/format.h>

namespace shapes {
struct disc {
    float radius;
};
struct rectangle {
    float width, height;
};
struct trapezium {
    float top, bottom, height;
};
}  // namespace shapes
QUOTH_STRUCT(shapes::disc, radius);
QUOTH_STRUCT(shapes::rectangle, width, height);
QUOTH_STRUCT(shapes::trapezium, top, bottom, height);

namespace {

using namespace quoth;
using bench::hand_written, bench::random_floats;
using example::vec3;

int bits_for_device() { return bench::on_gpu() ? 26 : 22; }

/// Tries `item`, a statement on element `i`, with each number of elements for a work-item and each size of group.
template <class... Args>
void add_forms(hand_written& by_hand, std::size_t n, std::string_view head, std::string_view item,
               const Args&... args) {
    // A GPU's item strides by the group, and a CPU's takes a block.
    const std::string source = fmt::format(R"({} {{
        const size_t first = get_group_id(0) * GROUP * EACH + get_local_id(0);
        for (int k = 0; k < EACH; ++k) {{ const size_t i = first + k * GROUP; {} }} }})",
                                           head, item);
    using form = std::pair<std::size_t, std::size_t>;
    const auto forms = bench::on_gpu() ? std::vector<form>{{128, 1}, {256, 1}, {512, 1}, {256, 2}, {128, 4}, {256, 4}}
                                       : std::vector<form>{{256, 1}, {4096, 1}, {1, 4096}};
    for (const auto& [group, each] : forms)
        by_hand.add(fmt::format("{} each, groups of {}", each, group),
                    by_hand.build(source.c_str(), fmt::format("-DGROUP={} -DEACH={}", group, each), args...), n / each,
                    group);
}

struct swarm {
    array<float2> position, velocity;
    array<const float> mass;
    val<float2> force;
    val<float> dt;

    void advance(const _1D& r) const {
        const val<float2> speed = velocity[r] + dt / mass[r] * force;
        velocity[r] = speed;
        position[r] += dt * speed;
    }
};

const bench::benchmark bundle("types: bundle", [] {
    const provider& p = bench::shared_provider();
    const std::size_t n = std::size_t{1} << bits_for_device();
    const auto position = p.zeros<float2>(n), velocity = p.zeros<float2>(n);
    const auto mass = p.upload(random_floats(n, 1, 2));
    const float2 force{1, -2};
    const float dt = 0.25F;
    const auto kernel = p.compile(quote([](_1D r, const swarm& s) { s.advance(r); })).kernel;
    hand_written by_hand(kernel.info(), 1);
    add_forms(
        by_hand, n,
        "kernel void twin(global float2* restrict position, global float2* restrict velocity, global const float* "
        "restrict mass, float2 force, float dt)",
        "const float2 speed = velocity[i] + dt / mass[i] * force; velocity[i] = speed; position[i] += dt * speed;",
        opencl::native(position), opencl::native(velocity), opencl::native(mass), force, dt);
    by_hand.compare(fmt::format("a bundle, 2^{} particles", bits_for_device()),
                    kernel.bind(auto_range, std::tie(position, velocity, mass, force, dt)), opencl::native(position),
                    1e-6F, [&] {
                        position.fill({}), velocity.fill({1, 1});
                    });
});

const bench::benchmark templated("types: templated class", [] {
    const provider& p = bench::shared_provider();
    const std::size_t n = std::size_t{1} << bits_for_device();
    using point = vec3<float>;
    const auto rays = p.upload(random_floats(3 * n, -1, 1)).as<point>(),
               normals = p.upload(random_floats(3 * n, 1, 2)).as<point>();
    const auto out = p.alloc<point>(n);
    const auto kernel = p.compile(quote([](_1D r, array<const point> a, array<const point> b, array<point> c) {
                             const vec3<var<float>> ray = a[r], normal = vec3<var<float>>(b[r]).unit();
                             c[r] = ray - 2.0F * dot(ray, normal) * normal + cross(ray, normal);
                         })).kernel;
    hand_written by_hand(kernel.info(), 1);
    add_forms(
        by_hand, n,
        "typedef struct { float x, y, z; } point;\n"
        "kernel void twin(global const point* restrict a, global const point* restrict b, global point* restrict c)",
        R"(const point r = a[i], m = b[i];
                 const float s = 1.0f / sqrt(m.x * m.x + m.y * m.y + m.z * m.z), x = s * m.x, y = s * m.y, z = s * m.z;
                 const float d = 2.0f * (r.x * x + r.y * y + r.z * z);
                 c[i] = (point){r.x - d * x + (r.y * z - r.z * y), r.y - d * y + (r.z * x - r.x * z), r.z - d * z + (r.x * y - r.y * x)};)",
        opencl::native(rays), opencl::native(normals), opencl::native(out));
    by_hand.compare(fmt::format("a templated class, 2^{} vectors", bits_for_device()),
                    kernel.bind(auto_range, rays, normals, out), opencl::native(out), 1e-5F);
});

const bench::benchmark matching("types: match", [] {
    using namespace shapes;
    using shape = std::variant<disc, rectangle, trapezium>;
    const provider& p = bench::shared_provider();
    const std::size_t n = std::size_t{1} << bits_for_device();
    std::vector<shape> all;
    for (const float x : random_floats(n, 0, 3))
        all.push_back(x < 1 ? shape(disc{x}) : x < 2 ? shape(rectangle{x, 2}) : shape(trapezium{x, 1, 3}));
    const auto given = p.upload(all);
    const auto areas = p.alloc<float>(n);
    const auto kernel = p.compile(quote([](_1D r, array<const shape> in, array<float> out) {
                             out[r] = match(
                                 in[r], [](val<disc> d) { return 3.14159F * d.radius * d.radius; },
                                 [](val<rectangle> b) { return b.width * b.height; },
                                 [](val<trapezium> t) { return 0.5F * (t.top + t.bottom) * t.height; });
                         })).kernel;
    static_assert(sizeof(shape) == sizeof(float4));
    hand_written by_hand(kernel.info(), 1);
    add_forms(by_hand, n, "kernel void twin(global const float4* restrict in, global float* restrict out)",
              R"(const float4 s = in[i];
                 const uchar kind = as_uint(s.w);
                 out[i] = kind == 0 ? 3.14159f * s.x * s.x : kind == 1 ? s.x * s.y : 0.5f * (s.x + s.y) * s.z;)",
              opencl::native(given), opencl::native(areas));
    by_hand.compare(fmt::format("match, 2^{} shapes", bits_for_device()), kernel.bind(auto_range, given, areas),
                    opencl::native(areas), 1e-5F);
});

template <class Small>
void add_small_reals(const char* name, double goal) {
    const provider& p = bench::shared_provider();
    const int bits = bits_for_device() + 2;
    const std::size_t n = std::size_t{1} << bits;
    const auto a = p.alloc<Small>(n), b = p.alloc<Small>(n), c = p.alloc<Small>(n);
    p.compile(quote([](_1D r, array<Small> x, array<Small> y) {
         x[r] = r.global_id() % 1001, y[r] = r.global_id() % 77 * 0.1F;
     })).kernel(auto_range, a, b);
    const auto add = p.compile(quote([](_1D r, array<const Small> x, array<const Small> y, array<Small> z) {
                          z[r] = x[r] + y[r];
                      })).kernel.bind(auto_range, a, b, c);
    // It reads and writes as many bytes in all.
    const auto from = p.zeros<Small>(3 * n / 2), to = p.zeros<Small>(3 * n / 2);
    const cl::CommandQueue queue = opencl::native(p.queue());
    const bench::contender copy{"the driver's copy", [&] {
                                    queue.enqueueCopyBuffer(opencl::native(from), opencl::native(to), 0, 0,
                                                            from.size() * sizeof(Small));
                                    queue.finish();
                                }};
    bench::compare(fmt::format("add {}, 2^{}", name, bits), {"Quoth", [&] { add(), p.finish(); }}, copy, goal, [&] {
        const std::vector<Small> sums = c.to_host();
        for (std::size_t i = 0; i < n; i += i < 100'000 ? 1 : 997)
            if (sums[i] != Small(Small(i % 1001) + Small(static_cast<float>(i % 77) * 0.1F))) return false;
        return true;
    });
}

const bench::benchmark small_reals("types: half", [] {
    add_small_reals<half>("half", bench::on_gpu() ? 1.05 : bench::no_goal);
    add_small_reals<bfloat16>("bfloat16", bench::no_goal);
});

}  // namespace
