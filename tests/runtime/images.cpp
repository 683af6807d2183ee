// Images on the host, and textures in kernels.
#include "workspace.hpp"

#include <quoth/algorithm/transform.hpp>

namespace {

/// The pixel that OpenCL's and NumPy's rules give for index `k` of `size`, or -1 for none.
int index_within(int k, int size, edge past) {
    const auto modulo = [&](int period) { return (k % period + period) % period; };
    switch (past) {
        case edge::clamp: return std::clamp(k, 0, size - 1);
        case edge::zero: return k >= 0 && k < size ? k : -1;
        case edge::wrap: return modulo(size);
        case edge::symmetric: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
        case edge::mirror: break;
    }
    return size == 1 ? 0 : std::min(modulo(2 * size - 2), 2 * size - 2 - modulo(2 * size - 2));
}

/// The sample at `point`, whose coordinates are in pixels, of the channel `pixels`.
template <std::size_t Rank>
float sampled_on_host(const floats& pixels, const std::array<int, Rank>& extents, const float* point,
                      const sampler& how) {
    float sum = 0;
    for (int corner = 0; corner < 1 << Rank; ++corner) {
        float weight = 1;
        int flat = 0;
        for (std::size_t d = 0; d < Rank; ++d) {
            const float x = how.filter == filter::linear ? point[d] : std::floor(point[d] + 0.5F);
            const float k = std::floor(x) + static_cast<float>(corner >> d & 1);
            const int index = index_within(static_cast<int>(k), extents[d], how.edge);
            weight *= index < 0 ? 0 : 1 - std::abs(x - k);
            flat = flat * extents[d] + std::max(index, 0);
        }
        sum += weight * pixels[static_cast<std::size_t>(flat)];
    }
    return sum;
}

std::vector<sampler> each_sampler() {
    std::vector<sampler> all;
    for (const filter between : {filter::nearest, filter::linear})
        for (const edge past : {edge::clamp, edge::zero, edge::wrap, edge::mirror, edge::symmetric})
            for (const bool across : {false, true}) all.push_back({between, past, across});
    return all;
}

template <class Pixel, std::size_t Rank>
void check_sampling(const std::array<int, Rank>& extents) {
    constexpr int rank = Rank;
    constexpr std::size_t count = 200;
    const provider p = default_provider();
    const auto picture = std::apply([&](auto... each) { return p.alloc_image<Pixel>(each...); }, extents);
    using stored = typename decltype(picture)::value_type;
    using channel = detail::lane_t<stored>;
    constexpr float scale = std::is_integral_v<channel> ? 255 : 1;
    std::minstd_rand random(1);
    std::vector<stored> pixels(picture.size());
    floats greens;
    for (stored& each : pixels) {
        each.y = static_cast<channel>(static_cast<float>(random() % 256) / 255 * scale);
        greens.push_back(each.y / scale);
    }
    picture.write(pixels);
    // Up to two images outside on each side, and never half way between two pixels.
    floats points;
    for (std::size_t i = 0; i < count * Rank; ++i) {
        const int size = extents[i % Rank];
        points.push_back(static_cast<float>(static_cast<int>(random() % 4096) % (20 * size) - 8 * size) / 4 + 0.125F);
    }

    const std::vector<sampler> samplers = each_sampler();
    const auto body = [&](_1D r, texture<Pixel, rank> t, array<const float> at, array<float> out) {
        const val<int> i = r.global_id();
        for (std::size_t k = 0; k < samplers.size(); ++k) {
            const auto along = [&](int d) {
                const val<float> x = at[i * rank + d];
                return samplers[k].normalized ? (x + 0.5F) / t.extent(d) : x;
            };
            if constexpr (Rank == 2)
                out[k * count + i] = t.sample(along(0), along(1), samplers[k]).y;
            else
                out[k * count + i] = t.sample(along(0), along(1), along(2), samplers[k]).y;
        }
    };
    floats got(samplers.size() * count);
    p.compile(quote(body)).kernel(_1D(count), picture, points, got);
    for (std::size_t k = 0; k < samplers.size(); ++k) {
        float worst = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const float error =
                std::abs(got[k * count + i] - sampled_on_host(greens, extents, &points[i * Rank], samplers[k]));
            worst = error <= worst ? worst : error;
        }
        INFO("filter ", static_cast<int>(samplers[k].filter), ", edge ", static_cast<int>(samplers[k].edge),
             ", normalized ", samplers[k].normalized);
        // Hardware rounds each dimension's weight to 8 bits.
        CHECK(worst <= (samplers[k].filter == filter::linear ? Rank / 256.0F : 1e-6F));
    }
}

/// Whether the device has such images. If not, it must say so by name.
template <class Pixel>
bool has_format(const std::string& name) {
    const std::string refusal = message_of<device_error>([] { default_provider().alloc_image<Pixel>(1, 1); });
    if (!refusal.empty()) says(refusal, {"has no 2-dimensional images of " + name + " ("});
    if (!refusal.empty()) MESSAGE("refused: ", name);
    return refusal.empty();
}

/// Reads two pixels, and writes them to another image. A normalized channel is at one of its ends.
template <class Channel, int Lanes, bool Normalized>
void check_format() {
    using stored = std::conditional_t<Lanes == 1, Channel, vec<Channel, Lanes>>;
    using pixel = std::conditional_t<Normalized, normalized<stored>, stored>;
    using value = typename texture<pixel>::value_type;
    using lane = detail::lane_t<value>;
    const std::string name = Normalized ? "normalized<" + type_name<stored>() + ">" : type_name<stored>();
    INFO(name);
    if (!has_format<pixel>(name)) return;
    constexpr Channel most = std::numeric_limits<Channel>::max();
    std::vector<Channel> channels;
    std::vector<lane> wanted, got(2 * Lanes);
    for (int k = 0; k < 2 * Lanes; ++k) {
        const int sign = k % 3 == 0 ? 1 : k % 3 == 1 && std::numeric_limits<Channel>::is_signed ? -1 : 0;
        channels.push_back(sign > 0   ? most
                           : sign < 0 ? static_cast<Channel>(0 - most)
                                      : static_cast<Channel>(Normalized ? 0 : k));
        wanted.push_back(Normalized ? static_cast<lane>(sign) : static_cast<lane>(channels.back()));
    }
    const provider p = default_provider();
    const auto pixels = p.upload(channels).template as<stored>().to_host();
    const auto in = p.upload_image<pixel>(pixels, 1, 2), out = p.alloc_image<pixel>(2, 1);
    const auto body = [](_2D r, texture<pixel> from, out_texture<pixel> to, array<lane> values) {
        values.template as<value>()[r.global_id(1)] = from[r];
        to(r.global_id(1), 0) = from(0, r.global_id(1));
    };
    p.compile(quote(body)).kernel(auto_range, in, out, got);
    CHECK(got == wanted);
    CHECK(out.to_host() == pixels);
}

template <bool Normalized, class... Channels>
void check_formats() {
    (check_format<Channels, 4, Normalized>(), ...);
    (check_format<Channels, 2, Normalized>(), ...);
    (check_format<Channels, 1, Normalized>(), ...);
}

}  // namespace

TEST_CASE("each format is read and written, or refused by name") {
    if (lacks(&device::has_images)) return;
    check_formats<false, float, half, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, unsigned, int>();
    check_formats<true, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t>();
}

TEST_CASE("a write rounds a half to nearest, and clamps a normalized channel") {
    if (lacks(&device::has_images)) return;
    const provider p = default_provider();
    const auto halves = p.alloc_image<half4>(1, 1);
    const auto bytes = p.alloc_image<normalized<uchar4>>(1, 1);
    const auto body = [](_2D r, val<float4> x, out_texture<half4> a, out_texture<normalized<uchar4>> b) {
        a[r] = x, b[r] = x;
    };
    p.compile(quote(body)).kernel(auto_range, float4{2051, -1, 0.2F, 0.3F + 0x1p-10F}, halves, bytes);
    CHECK(halves.to_host()[0] == half4{2052, -1, 0.2F, 0.3F + 0x1p-10F});
    CHECK(bytes.to_host()[0] == uchar4{255, 0, 51, 77});
}

TEST_CASE("each filter and edge samples as its definition says") {
    if (lacks(&device::has_images)) return;
    check_sampling<float4>(std::array{3, 5});
    check_sampling<half4>(std::array{1, 4});
    check_sampling<normalized<uchar4>>(std::array{7, 2});
    check_sampling<float4>(std::array{2, 3, 4});
}

TEST_CASE("an image has a buffer's transfers") {
    if (lacks(&device::has_images)) return;
    const provider p(default_device());
    const auto pixel = [](int k) { return int4{k, 0, 0, -k}; };
    const auto pixels = [&](const ints& all) {
        std::vector<int4> made;
        for (const int k : all) made.push_back(pixel(k));
        return made;
    };
    const auto picture = p.upload_image(pixels(counting(12)), 2, 2, 3);
    CHECK(picture.region({1, 0, 1}, {1, 2, 2}).to_host() == pixels({7, 8, 10, 11}));
    picture.region({0, 1, 0}, {2, 1, 1}).write(pixels({30, 90}));
    picture.region({0, 0, 2}, {1, 2, 1}).fill(pixel(-1), on(p.queue())).wait();
    std::vector<int4> all(12);
    picture.read(all, on(p.queue())).wait();
    CHECK(all == pixels({0, 1, -1, 30, 4, -1, 6, 7, 8, 90, 10, 11}));

    const auto plain = p.zeros<int4>(3, 2, 3);
    copy(picture, plain.slice(1, 2));
    copy(picture.region({0, 0, 0}, {2, 1, 2}), plain.region({0, 1, 1}, {2, 1, 2}));
    CHECK(plain.slice(0, 2).to_host() == pixels({0, 0, 0, 0, 0, 1, 0, 1, -1, 30, 6, 7}));
    copy(picture.region({0, 0, 0}, {1, 1, 2}), picture.region({0, 0, 1}, {1, 1, 2}));
    copy(plain.slice(0, 1), picture.region({1, 0, 0}, {1, 2, 3}));
    const auto second = p.alloc_image<int4>(2, 2, 3);
    copy(picture, second);
    CHECK(second.to_host() == pixels({0, 0, 1, 30, 4, -1, 0, 0, 0, 0, 0, 1}));
    second.fill(pixel(5));
    CHECK(second.to_host() == std::vector(12, pixel(5)));

    picture.label("picture");
    CHECK(p.memory_report().live[0].label == "picture");
    CHECK(p.memory_report().live[0].bytes == 12 * sizeof(int4));
    picture.release();
    refuses<memory_error>([&] { picture.read(all); }, {"after its release"});
}

TEST_CASE("textures go into bundles and functions, in two and three dimensions, at any size") {
    if (lacks(&device::has_images)) return;
    struct stencil {
        texture<float4> from;
        val<float> weight;
    };
    const auto blurred = device_function("blurred", [](const stencil& s, val<int> row, val<int> col) {
        return s.from(row, col) + s.weight * s.from.sample(row - 1, col);
    });
    const provider p = default_provider();
    constexpr int rows = 70, cols = 300;
    std::vector<float4> given, wanted;
    for (const float k : counting<float>(std::size_t{rows} * cols)) {
        given.push_back({k, 0, 0, 1});
        wanted.push_back({k + 2 * (k < cols ? k : k - cols), 0, 0, 3});
    }
    const auto in = p.upload_image(given, rows, cols), out = p.alloc_image<float4>(rows, cols);
    const auto flat = [&](_2D r, stencil s, out_texture<float4> to) {
        to[r] = blurred(s, r.global_id(0), r.global_id(1));
    };
    p.compile(quote(flat)).kernel.bind(auto_range, std::tuple(in, 2), out)();
    CHECK(out.to_host() == wanted);

    const auto stacked = quote([](_3D r, texture<float4> from, out_texture<float4, 3> to) {
        to[r] = from(r.global_id(0) * 35 + r.global_id(1), r.global_id(2));
    });
    if (std::ranges::count(p.device().extensions, "cl_khr_3d_image_writes") == 0)
        return refuses<device_error>([&] { p.compile(stacked); }, {"cl_khr_3d_image_writes"});
    const auto volume = p.alloc_image<float4>(2, 35, cols);
    p.compile(stacked).kernel(auto_range, in, volume);
    CHECK(volume.to_host() == given);
}

TEST_CASE("what an image cannot do is refused") {
    if (lacks(&device::has_images)) return;
    const provider p = default_provider();
    refuses([&] { p.alloc_image<float4>(0, 4); }, {"0 x 4 has no pixels"});
    refuses<memory_error>([&] { p.alloc_image<float4>(1, 1 << 24); }, {"1 x 16777216", "the largest on"});
    refuses<trace_error>([] { quote([](_1D, texture<uchar4> t) { (void)t.sample(0, 0, {filter::linear}); }); },
                         {"linear filter", "normalized<T>"});

    const auto a = p.upload_image(std::vector<float4>(6, {1, 1, 1, 1}), 2, 3),
               b = p.upload_image(std::vector<float4>(6), 2, 3);
    const auto moving =
        quote("move", {"from", "to", "by"}, [](_2D r, texture<float4> from, out_texture<float4> to, val<int> by) {
            to(r.global_id(0), r.global_id(1) + by) = from[r];
        });
    const auto kernel = p.compile(moving, {.checked = true}).kernel;
    refuses([&] { kernel(auto_range, a, a, 0); }, {"argument 2", "both to be read and to be written"});
    refuses([&] { kernel(_2D(3, 3), a, b, 0); }, {"argument 1", "the range is 3 x 3"});
    refuses([&] { kernel(auto_range, provider(p.device()).alloc_image<float4>(2, 3), b, 0); }, {"another provider"});
    refuses<kernel_error>([&] { kernel(_2D(1, 1), a, b, 3); }, {"index 3 is out of bounds for dimension 1 of \"to\""});
    CHECK(b.to_host() == std::vector<float4>(6));
}
