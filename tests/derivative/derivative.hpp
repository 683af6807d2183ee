// What the tests of derivatives share.
#pragma once

#include "workspace.hpp"

#include <quoth/derivative.hpp>

using doubles = std::vector<double>;

inline bool is_close(double got, double wanted, double tolerance = 1e-6) {
    return std::abs(got - wanted) <= tolerance * (1 + std::abs(wanted));
}

inline void check_close(const doubles& got, const doubles& wanted, double tolerance = 1e-6) {
    REQUIRE(got.size() == wanted.size());
    for (std::size_t i = 0; i < got.size(); ++i)
        CHECK_MESSAGE(is_close(got[i], wanted[i], tolerance), i, ": ", got[i], " for ", wanted[i]);
}

/// Different numbers between 0.2 and 1.2.
inline doubles samples(std::size_t n, unsigned seed = 1) {
    std::minstd_rand engine(seed + 77);
    engine.discard(3);
    doubles all(n);
    for (double& each : all) each = 0.2 + static_cast<double>(engine()) / std::minstd_rand::max();
    return all;
}

using array_function = std::function<expression<double, 0>(buffer<double, 2>)>;

/// Checks the value and the gradient of `f` at a matrix against plain runs of it, and central differences of those.
inline void check_gradient(const array_function& f, int rows = 3, int cols = 4,
                           std::source_location where = std::source_location::current()) {
    INFO("line ", where.line());
    const provider p = default_provider();
    const doubles at = samples(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols));
    const auto value_along = [&](const doubles& direction, double step) {
        doubles moved = at;
        for (std::size_t i = 0; i < at.size(); ++i) moved[i] += step * direction[i];
        return f(p.upload(moved, rows, cols)).value();
    };
    const auto [y, g] = gradient(f, p.upload(at, rows, cols));
    CHECK(is_close(y.value(), value_along(at, 0), 1e-12));
    const doubles found = g.to_host();
    for (const unsigned seed : {2U, 3U}) {
        const doubles direction = samples(at.size(), seed);
        const double slope = std::inner_product(found.begin(), found.end(), direction.begin(), 0.0);
        const double wanted = (value_along(direction, 1e-6) - value_along(direction, -1e-6)) / 2e-6;
        CHECK_MESSAGE(is_close(slope, wanted), slope, " for ", wanted);
    }
}

/// A sum in which each element counts differently.
template <class X>
expression<double, 0> weighed(const X& x) {
    return sum(sin(reshaped(x, -1) + iota<int>(default_provider(), x.size()) % 13));
}

/// A number with its derivative along one direction.
struct dual {
    double value = 0, change = 0;

    friend dual operator+(dual a, dual b) { return {a.value + b.value, a.change + b.change}; }
    friend dual operator-(dual a, dual b) { return {a.value - b.value, a.change - b.change}; }
    friend dual operator*(dual a, dual b) { return {a.value * b.value, a.change * b.value + a.value * b.change}; }
    friend dual operator/(dual a, dual b) {
        return {a.value / b.value, (a.change - a.value / b.value * b.change) / b.value};
    }
    friend dual sin(dual x) { return {std::sin(x.value), std::cos(x.value) * x.change}; }
    friend dual tanh(dual x) { return {std::tanh(x.value), x.change / std::pow(std::cosh(x.value), 2)}; }
    friend dual atan(dual x) { return {std::atan(x.value), x.change / (1 + x.value * x.value)}; }
    friend dual sqrt(dual x) { return {std::sqrt(x.value), x.change / (2 * std::sqrt(x.value))}; }
    friend dual max(dual a, dual b) { return a.value < b.value ? b : a; }
    friend dual min(dual a, dual b) { return b.value < a.value ? b : a; }
};
