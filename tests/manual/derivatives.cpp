// The samples of docs/derivatives.md.
#include <support.hpp>

#include <quoth/derivative.hpp>

#include <iostream>

TEST_CASE("derivative_in_kernel") {
    const provider p = default_provider();
    // [kernel]
    const auto energy = [](val<float> x, val<float> k) { return k * x * x + sin(x); };
    const auto forces =
        quote("forces", {"k", "x", "force"}, [&](_1D r, val<float> k, array<const float> x, array<float> force) {
            const auto [e, by_x, by_k] = gradient(energy, x[r], k);
            force[r] = -by_x;
        });
    std::cout << forces.source();
    // [/kernel]
    const auto force = p.alloc<float>(2);
    p.compile(forces).kernel(auto_range, 3.0F, p.upload(floats{0, 2}), force);
    CHECK(force.to_host()[0] == doctest::Approx(-1));
    CHECK(force.to_host()[1] == doctest::Approx(-12 - std::cos(2.0)));
}

TEST_CASE("derivative_of_arrays") {
    const provider p = default_provider();
    // [arrays]
    const auto x = p.upload(std::vector{0.F, 1.F, 2.F, 3.F}), y = p.upload(std::vector{1.F, 3.F, 5.F, 7.F});
    const auto loss = [&](auto line) { return mean(pow(line(0) * x + line(1) - y, 2.0F)); };
    const auto line = p.zeros<float>(2);
    for (int round = 0; round < 300; ++round) {
        const auto [value, slope] = gradient(loss, line);
        line -= 0.2F * slope;
    }
    std::cout << round(line * 100) / 100 << '\n';
    // [/arrays]
    CHECK(line.to_host()[0] == doctest::Approx(2).epsilon(1e-4));
    CHECK(line.to_host()[1] == doctest::Approx(1).epsilon(1e-4));
}

TEST_CASE("derivative_through_launches") {
    const provider p = default_provider();
    const auto start = p.upload(floats{0.25F, 1});
    const auto step = p.compile(quote([](_1D r, array<float> u) { u[r] += 0.01F * u[r] * (1 - u[r]); })).kernel;
    // [launches]
    const auto simulation = [&](const buffer<float>& u) {
        for (int stretch = 0; stretch < 10; ++stretch)
            checkpoint([&] {
                for (int k = 0; k < 10; ++k) step(auto_range, u);  // overwrites u
            });
        return sum(u);
    };
    const auto [total, by_start] = gradient(simulation, start);
    // [/launches]
    CHECK(by_start.to_host()[1] == doctest::Approx(std::pow(0.99, 100)));
}

TEST_CASE("derivative_by_a_rule") {
    const provider p = default_provider();
    // [rule]
    const auto quantised = custom_gradient([](auto x) { return round(x); },          // whose own slope is 0
                                           [](auto dy, auto, auto) { return dy; });  // given dy, y and x
    // [/rule]
    const auto [value, slope] = gradient([&](auto x) { return sum(3 * quantised(x)); }, p.upload(floats{0.2F, 1.7F}));
    CHECK(value.value() == 6);
    CHECK(slope.to_host() == floats{3, 3});
}
