// Plain structs of parameters.
#include "probe.hpp"

#include <tuple>

namespace {

struct pacing {
    val<float> dt;
    val<int> steps;
};

struct cloud {
    array<float> position;
    array<const float> velocity;
    pacing time;

    void advance(const val<int>& i) const { position[i] += cast<float>(time.steps) * time.dt * velocity[i]; }
};

struct pacing_data {
    double dt;
    int steps;
};

struct cloud_data {
    buffer<float> position, velocity;
    pacing_data time;
};

cloud_data small_cloud() {
    const provider p = default_provider();
    return {p.upload(floats{1, 2}), p.upload(floats{10, 20}), {0.25, 2}};
}

auto advancing() {
    return quote("advance", {"c"}, [](_1D r, const cloud& c) { c.advance(r.global_id()); });
}

}  // namespace

TEST_CASE("a bundle takes an aggregate or a tuple, through each way of launching") {
    const provider p = default_provider();
    const cloud_data data = small_cloud();
    auto [kernel, prepare, run] = p.compile(advancing());
    kernel(auto_range, data);
    CHECK(data.position.to_host() == floats{6, 12});
    kernel(_1D(2), std::tuple(data.position, data.velocity, std::pair(1.0F, 1)), on(p.queue())).wait();
    CHECK(data.position.to_host() == floats{16, 32});
    prepare(_1D(1), cloud_data{data.position, data.velocity, {1, -1}});
    run();
    run();
    CHECK(data.position.to_host() == floats{-4, 32});

    struct on_host {
        floats& position;
        std::array<float, 2> velocity;
        pacing_data time;
    };
    floats here{0, 0};
    kernel(_1D(2), on_host{here, {1, 2}, {1, 3}});
    CHECK(here == floats{3, 6});
}

TEST_CASE("bundles stand between other parameters, and hold every kind") {
    struct workspace {
        out_array<int, 2> grid;
        local_array<int> shared;
        std::array<val<int>, 2> terms;
    };
    const auto fill = [](_2D r, val<int> before, workspace w, val<int> behind) {
        w.shared[r.local_id(1)] = w.terms[0] * r.global_id(1) + w.terms[1];
        barrier();
        w.grid[r] = before + w.shared[1 - r.local_id(1)] * behind;
    };
    ints grid(2);
    default_provider()
        .compile(quote(fill))
        .kernel(_2D(1, 2, 1, 2), 100, std::tuple(shaped(grid, 1, 2), local_memory<int>(2), std::array{3, 1}), 2);
    CHECK(grid == ints{108, 102});
}

TEST_CASE("a bundle's members keep their names, and the code is that of separate parameters") {
    const auto separate = [](_1D r, array<float> position, array<const float> velocity, val<float> dt, val<int> steps) {
        cloud{position, velocity, {dt, steps}}.advance(r.global_id());
    };
    CHECK(advancing().source() ==
          quote("advance", {"c_position", "c_velocity", "c_time_dt", "c_time_steps"}, separate).source());
}

TEST_CASE("an error at launch gives the member's position and name") {
    auto step = default_provider().compile(advancing());
    const cloud_data data = small_cloud();
    CHECK(has(message_of<argument_error>(
                  [&] { step.kernel(_1D(2), std::tuple(data.position, data.velocity.slice(0, 1), data.time)); }),
              "argument 1, member 2 (\"c_velocity\"): the range is 2 but the array is 1"));
    CHECK(has(message_of<argument_error>(
                  [&] { step.kernel(_1D(2), std::tuple(data.position, data.velocity, std::pair(1, 2.5))); }),
              "argument 1, member 3.2 (\"c_time_steps\"): the value 2.5 does not fit"));
    CHECK(data.position.to_host() == floats{1, 2});
}

TEST_CASE("a device function takes a bundle, by value, by reference or as auto") {
    const auto by_value = device_function("by_value", [](cloud c, val<int> i) { c.advance(i); });
    const auto by_reference = device_function("by_reference", [&](val<int> i, const cloud& c) { by_value(c, i); });
    const auto length = device_function("duration", [](const auto& time) { return cast<float>(time.steps) * time.dt; });
    const auto quoted = quote([&](_1D r, cloud c) {
        by_reference(r.global_id(), c);
        const private_array<float> own(1);
        by_value(cloud{own, c.velocity, {1.0F, 1}}, 0);
        c.position[r] += own[0] + length(c.time);
    });
    const cloud_data data = small_cloud();
    default_provider().compile(quoted).kernel(_1D(2), data);
    CHECK(data.position.to_host() == floats{16.5F, 22.5F});
    CHECK(has(quoted.source(), "float duration(float dt, int steps)"));
}

TEST_CASE("a device function may not swap the arrays of its caller's bundle") {
    struct both {
        array<int> from, to;
    };
    const auto flip = device_function("flip", [](both& b) { std::swap(b.from, b.to); });
    CHECK(
        has(message_of<trace_error>([&] { quote([&](_1D, both b) { flip(b); }); }), "swaps its caller's array handle"));
}

TEST_CASE("a host aggregate still specialises a device function") {
    struct settings {
        int weights[2];
        std::string label;
    };
    const auto weigh = device_function("weigh", [](val<int> x, const settings& s) { return x * s.weights[1]; });
    CHECK(after(ints{3}, [&](_1D, array<int> a) { a[0] = weigh(a[0], settings{{1, 5}, "five"}); }) == ints{15});
}
