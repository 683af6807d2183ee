// Derivatives in a kernel, and through launches. Those of array programs are in arrays.cpp.
#include "../../examples/black_scholes.hpp"
#include "twins.hpp"

#include <quoth/derivative.hpp>

#include <fmt/format.h>

#include <atomic>
#include <thread>

namespace {

using namespace quoth;
using namespace bench;

template <class A, class B>
bool are_close(const A& got, const B& wanted, float tolerance) {
    return all(abs(got - wanted) <= tolerance * amax(abs(wanted))).value();
}

buffer<float> evenly(std::size_t n, float low, float high) { return linspace(shared_provider(), low, high, n); }

const benchmark greeks("derivatives: Black-Scholes", [] {
    using five = std::array<val<float>, 5>;
    const provider& p = shared_provider();
    const std::size_t n = elements(on_gpu() ? 2 : 4);
    const buffer<float> spot = evenly(n, 20, 60), strike = evenly(n, 50, 30), years = evenly(n, 0.25F, 1);
    const auto launch_of = [&](const auto& price_and_greeks, const buffer<float, 2>& out) {
        const auto body = [&](_1D r, val<float> rate, val<float> volatility, array<const float> s, array<const float> k,
                              array<const float> t, array<float> price, array<float> delta, array<float> theta,
                              array<float> rho, array<float> vega) {
            const five all = price_and_greeks(s[r], k[r], t[r], rate, volatility);
            price[r] = all[0], delta[r] = all[1], theta[r] = -all[2], rho[r] = all[3], vega[r] = all[4];
        };
        const auto row = [&](int i) { return out.slice(i, 1).reshape(n); };
        return p.compile(quote(body))
            .kernel.bind(_1D(n), 0.1F, 0.2F, spot, strike, years, row(0), row(1), row(2), row(3), row(4));
    };
    const auto derived = [](val<float> s, val<float> k, val<float> t, val<float> rate, val<float> volatility) {
        const auto price = [&](auto at, auto left, auto interest, auto sigma) {
            return example::call_price(at, k, left, interest, sigma);
        };
        return std::apply([](const auto&... each) { return five{each...}; }, gradient(price, s, t, rate, volatility));
    };
    const auto by_hand = [](val<float> s, val<float> k, val<float> t, val<float> rate, val<float> volatility) {
        const auto below = [](const val<float>& x) { return 0.5F * erfc(x * -0.70710678F); };
        const val<float> root = sqrt(t), spread = volatility * root,
                         d = (log(s / k) + rate * t) / spread + 0.5F * spread;
        const val<float> delta = below(d), owed = k * exp(-rate * t) * below(d - spread),
                         density = s * 0.39894228F * exp(-0.5F * d * d);
        return five{s * delta - owed, delta, density * volatility / (2 * root) + rate * owed, t * owed, density * root};
    };
    const auto ours = p.alloc<float>(5, n), theirs = p.alloc<float>(5, n);
    compare(sized("Black-Scholes with its Greeks", n), for_quoth(launch_of(derived, ours)),
            {"closed forms", for_quoth(launch_of(by_hand, theirs)).run}, 1.2,
            [&] { return are_close(ours, theirs, 1e-5F); });
});

const benchmark integration("derivatives: integration", [] {
    const provider& p = shared_provider();
    const std::size_t n = elements(on_gpu() ? 8 : 14);
    const auto launch_of = [&](const auto& finish, const buffer<float>& out) {
        return p
            .compile(quote([&](_1D r, val<int> steps, array<const float> start, array<float> result) {
                const auto swing = [&](var<float> angle) {
                    var<float> speed = 0;
                    for ([[maybe_unused]] auto k : loop(steps)) {
                        speed -= 0.01F * sin(angle);
                        angle += 0.01F * speed;
                    }
                    return angle + 0.0F;
                };
                result[r] = finish(swing, val<float>(start[r]));
            }))
            .kernel.bind(_1D(n), 1000, evenly(n, 0.1F, 2), out);
    };
    const auto total = [](const auto& both) { return get<0>(both) + get<1>(both); };
    const auto ours = p.alloc<float>(n), plain = p.alloc<float>(n), forwards = p.alloc<float>(n);
    launch_of([&](const auto& f, const val<float>& x) { return total(tangent(f, x, 1.0F)); }, forwards)();
    compare(sized("gradient of 1,000 steps of a pendulum", n),
            for_quoth(launch_of([&](const auto& f, const val<float>& x) { return total(gradient(f, x)); }, ours)),
            {"the function", for_quoth(launch_of([](const auto& f, const val<float>& x) { return f(x); }, plain)).run},
            8, [&] { return are_close(ours, forwards, 1e-3F); });
});

/// The most bytes that are allocated while `work` runs, as another thread sees them.
std::size_t most_bytes_in(const std::function<void()>& work) {
    std::atomic<std::size_t> most = 0;
    const std::size_t before = shared_provider().memory_report().bytes;
    {
        const std::jthread watcher([&](const std::stop_token& stop) {
            while (!stop.stop_requested()) most = std::max(most.load(), shared_provider().memory_report().bytes);
        });
        work();
    }
    return most - before;
}

const benchmark waves("derivatives: wave equation", [] {
    using pond = buffer<float, 2>;
    const provider& p = shared_provider();
    constexpr int steps = 1000, stretch = 40;
    const int side = on_gpu() ? 1024 : 128;
    const auto step = p.compile(quote("wave", [&](_2D r, array<const float, 2> speed, array<const float, 2> now,
                                                  array<float, 2> next) {
                           const auto [row, col] = r.ids();
                           const int last = side - 1;
                           const auto around = now((row + 1) & last, col) + now((row - 1) & last, col) +
                                               now(row, (col + 1) & last) + now(row, (col - 1) & last);
                           next[r] = 2 * now[r] - next[r] + speed[r] * (around - 4 * now[r]);
                       })).kernel;
    const auto x = linspace(p, -8.0F, 8.0F, side);
    const pond start = exp(-x * x - pow(x(every, new_axis), 2.0F)), speed = 0.2F + 0.05F * start;
    const auto energy = [&](const pond& first, const pond& speeds, bool in_checkpoints) {
        pond now = first + 0, before = first + 0;
        const auto some_steps = [&] {
            for (int k = 0; k < stretch; ++k, std::swap(now, before)) step(auto_range, speeds, now, before);
        };
        for (int k = 0; k < steps; k += stretch) in_checkpoints ? checkpoint(some_steps) : some_steps();
        return sum(now * now);
    };
    float value = 0;
    const contender simulation{"the simulation", [&] { value = energy(start, speed, false).value(); }};
    const std::string title = fmt::format("1,000 steps of {0} x {0} waves, ", side);
    pond by_start, by_speed, again;
    // The energy is quadratic in the start. By the speeds, a difference of floats is the check, which is rough.
    compare(title + "by the start", for_quoth([&] {
                by_start = eval(get<1>(gradient([&](const pond& u) { return energy(u, speed, false); }, start)));
            }),
            simulation, on_gpu() ? 5 : no_goal,
            [&] { return std::abs(sum(by_start * start).value() / (2 * value) - 1) < 1e-3F; });
    const auto by_both = [&](bool in_checkpoints) {
        return eval(
            get<2>(gradient([&](const pond& u, const pond& c) { return energy(u, c, in_checkpoints); }, start, speed)));
    };
    const float nudge = 1.5e-6F * static_cast<float>(side);
    const float slope =
        (energy(start, eval(speed + nudge), false) - energy(start, eval(speed - nudge), false)).value() / (2 * nudge);
    compare(title + "by the speeds too", for_quoth([&] { by_speed = by_both(false); }), simulation,
            on_gpu() ? 5 : no_goal, [&] { return std::abs(sum(by_speed).value() / slope - 1) < 0.05F; });
    compare(title + "with checkpoints", for_quoth([&] { again = by_both(true); }), simulation, on_gpu() ? 6 : no_goal,
            [&] { return are_close(again, by_speed, 1e-3F); });
    remark(title + "memory with checkpoints",
           fmt::format("{} states, for a goal of 100",
                       most_bytes_in([&] { by_both(true); }) / (sizeof(float) * start.size())));
});

}  // namespace
