// The samples of docs/cookbook.md, some of which docs/language.md shows too.
#include <support.hpp>

#include <quoth/algorithm.hpp>
#include <quoth/arrays.hpp>

#include <numbers>

// [struct]
struct particle {
    float2 position, velocity;
    bool alive;
};
QUOTH_STRUCT(particle, position, velocity, alive);  // at global scope
// [/struct]

TEST_CASE("structs") {
    const provider p = default_provider();
    std::vector<particle> particles{{{1, 1}, {2, 4}, true}, {{1, 1}, {2, 4}, false}};
    // [use_struct]
    auto move = quote([](_1D r, val<float> dt, array<particle> all) {
        if_(all[r].alive, [&] { all[r].position += dt * all[r].velocity; });
    });
    p.compile(move).kernel(auto_range, 0.5, particles);
    // [/use_struct]
    CHECK(particles[0].position == float2{2, 3});
    CHECK(particles[1].position == float2{1, 1});
}

TEST_CASE("choosing") {
    // [choosing]
    std::vector<device> able = devices({.extensions = {"cl_khr_fp64"}, .sort_by = device_order::memory});
    provider p(able.at(0));
    // [/choosing]
    CHECK(p.device().has_double);

    // [precision]
    double third = with_precision(p, [&]<class Real>() -> double {
        std::vector<Real> x{1};
        p.compile(quote([](_1D r, array<Real> a) { a[r] /= 3; })).kernel(auto_range, x);
        return x[0];
    });
    // [/precision]
    CHECK(third == 1.0 / 3);
}

TEST_CASE("stencil") {
    const provider p = default_provider();
    // [stencil]
    auto smooth = quote([](_2D r, array<const float, 2> in, array<float, 2> out) {
        auto [i, j] = r.ids();
        out[r] = (in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1)) / 4;
    });
    const int n = 2;
    auto a = p.filled(8.0F, n + 2, n + 2).based(-1, -1);  // indices run from -1 to n
    auto b = p.filled(8.0F, n + 2, n + 2).based(-1, -1);
    a.region({0, 0}, {n, n}).fill(0);
    // [/stencil]
    // [ping_pong]
    auto kernel = p.compile(smooth).kernel;
    auto there = kernel.bind(_2D(n, n), a, b), back = kernel.bind(_2D(n, n), b, a);
    for (int step = 0; step < 4; step += 2) {
        there();
        back();
    }
    std::vector<float> inside = a.region({0, 0}, {n, n}).to_host();
    // [/ping_pong]
    CHECK(inside == floats(4, 7.5F));
}

TEST_CASE("functions") {
    // [functions]
    auto square = [](auto x) { return x * x; };  // inlined; works on host numbers too
    auto cube = device_function("cube", [](val<float> x) { return x * x * x; });
    auto halve = import_function<val<float>(val<float>)>("halve", "float halve(float x) { return x / 2; }");
    auto body = [&](_1D r, array<float> a) { a[r] = halve(square(a[r]) + cube(a[r])); };
    // [/functions]
    CHECK(after(floats{3}, body) == floats{18});
}

TEST_CASE("table") {
    // [table]
    const std::vector<int> days{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    auto body = [&](_1D r, array<int> months) {
        constant_array<int> table(days);
        months[r] = table[months[r]];
    };
    // [/table]
    CHECK(after(ints{1, 11}, body, 2) == ints{28, 31});
}

TEST_CASE("dice") {
    // [dice]
    auto body = [](_1D r, array<int> dice) {
        philox random(2024, r.global_id());  // the seed, and this item's own stream
        dice[r] = 1 + cast<int>(6 * random.uniform<float>());
    };
    // [/dice]
    const ints dice = after(ints(6000), body, 6000);
    for (int face = 1; face <= 6; ++face) CHECK(std::abs(std::ranges::count(dice, face) - 1000) < 120);
}

TEST_CASE("algorithms") {
    const provider p = default_provider();
    const auto x = p.upload(floats{3, -1, 0, 4}), y = p.upload(floats{1, 2, 3, 4});
    // [dot]
    float dot = reduce(mapped(std::multiplies<>{}, x, y), 0.0F);
    // [/dot]
    CHECK(dot == 17);

    // [filter]
    auto room = p.alloc<float>(x.size());
    auto positive = room.slice(0, copy_if(x, room, [](auto v) { return v > 0; }));
    // [/filter]
    CHECK(positive.to_host() == floats{3, 4});

    // [normalise]
    auto total = p.alloc<float>(1);
    reduce_into(y, total, 0.0F);
    copy(mapped(std::divides<>{}, y, broadcast(total)), y);
    // [/normalise]
    CHECK(y.to_host() == floats{0.1F, 0.2F, 0.3F, 0.4F});

    // [argsort]
    auto order = p.alloc<int>(x.size());
    argsort(x, order);
    // [/argsort]
    CHECK(order.to_host() == ints{1, 2, 0, 3});

    // [gather]
    auto arranged = p.alloc<float>(order.size());
    gather(y, order, arranged);
    // [/gather]
    CHECK(arranged.to_host() == floats{0.2F, 0.3F, 0.1F, 0.4F});
}

TEST_CASE("blur") {
    const provider p = default_provider();
    const int rows = 30, cols = 35;
    floats pixels(std::size_t{rows} * cols * 3);
    pixels[(15 * cols + 17) * 3 + 1] = 1;
    const auto photo = p.upload(pixels, rows, cols, 3);
    const float sigma = 2, pi = std::numbers::pi_v<float>;
    // [blur]
    auto down = reshaped(iota<float>(p, rows) / rows, rows, 1, 1);  // cycles for each pixel
    auto across = reshaped(iota<float>(p, cols / 2 + 1) / cols, 1, cols / 2 + 1, 1);
    auto gain = exp(-2 * pi * pi * sigma * sigma * (pow(min(down, 1 - down), 2.0F) + pow(across, 2.0F)));
    buffer blurred = irfft(rfft(photo, {0, 1}) * gain, {0, 1}, cols);
    buffer sharpened = 2 * photo - blurred;
    // [/blur]
    const floats soft = blurred.to_host(), sharp = sharpened.to_host();
    for (std::size_t i = 0; i < pixels.size(); ++i) {
        const int y = static_cast<int>(i / 3) / cols - 15, x = static_cast<int>(i / 3) % cols - 17;
        const float bell =
            std::exp(static_cast<float>(x * x + y * y) / (-2 * sigma * sigma)) / (2 * pi * sigma * sigma);
        REQUIRE(std::abs(soft[i] - (i % 3 == 1 ? bell : 0)) < 1e-6F);
        REQUIRE(sharp[i] == 2 * pixels[i] - soft[i]);
    }
}

TEST_CASE("queues") {
    const provider p = default_provider();
    const auto twice = p.compile(quote([](_1D r, array<int> a) { a[r] *= 2; })).kernel;
    // [queues]
    auto copies = p.make_queue(), work = p.make_queue();
    auto host = p.pinned<int>(1000);
    std::ranges::fill(host, 21);
    auto data = p.alloc<int>(1000);
    event sent = data.write(host, on(copies));
    event done = twice(_1D(1000), data, on(work, {sent}));
    data.read(host, on(copies, {done})).wait();
    // [/queues]
    CHECK(std::ranges::count(host, 42) == 1000);
}

TEST_CASE("existing") {
    const provider p = default_provider();
    ints numbers{1, 2};
    // [existing]
    auto loaded = p.load_source("kernel void scale(int k, global int* a) { a[get_global_id(0)] *= k; }");
    loaded.kernel<_1D, val<int>, array<int>>("scale").kernel(auto_range, 10, numbers);
    // [/existing]
    CHECK(numbers == ints{10, 20});
}

TEST_CASE("member") {
    // [member]
    class scaler {
    public:
        explicit scaler(const provider& p)
            : scale_(p.compile(quote([](_1D r, val<int> k, array<int> a) { a[r] *= k; })).kernel) {}
        void apply(int k, const buffer<int>& numbers) const { scale_(auto_range, k, numbers); }

    private:
        kernel_handle<_1D, val<int>, array<int>> scale_;
    };
    // [/member]
    const auto numbers = default_provider().upload(ints{1, 2});
    scaler(default_provider()).apply(7, numbers);
    CHECK(numbers.to_host() == ints{7, 14});
}

TEST_CASE("control_flow") {
    const auto body = [](_1D r, array<int> a) {
        var<int> x = a[r];
        // [control_flow]
        if_(x < 0, [&] { x = -x; }).else_if(x == 0, [&] { x = 1; }).else_([&] { x += 10; });
        for (auto k : loop(3)) x += k;
        while_([&] { return x < 10; }, [&] { x *= 2; });
        // [/control_flow]
        a[r] = x;
    };
    CHECK(after(ints{-2, 0, 1}, body, 3) == ints{10, 16, 14});
}
