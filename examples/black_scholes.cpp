// Prices one option with its Greeks, and a book of random ones around it. The kernel is in black_scholes.hpp.
#include "black_scholes.hpp"
#include "support/support.hpp"
#include "timing.hpp"

#include <quoth/derivative.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <random>

using namespace quoth;
using namespace example;

namespace {

/// The Greeks are derivatives of the call's price, which nobody has to work out.
void find_greeks(_1D, val<float> spot, val<float> strike, val<float> years, val<float> rate, val<float> volatility,
                 out_array<float> greeks) {
    const auto price = [&](val<float> s, val<float> t, val<float> r, val<float> v) {
        return call_price(s, strike, t, r, v);
    };
    const auto [call, delta, by_years, rho, vega] = gradient(price, spot, years, rate, volatility);
    const auto delta_at = [&](val<float> s) { return get<1>(gradient(price, s, years, rate, volatility)); };
    greeks[0] = delta;
    greeks[1] = get<1>(tangent(delta_at, spot, 1.0F));
    greeks[2] = vega;
    greeks[3] = -by_years;
    greeks[4] = rho;
}

}  // namespace

int main(int argc, char** argv) try {
    float spot = 42, strike = 40, rate = 0.1F, volatility = 0.2F, years = 0.5F;
    int count = 1'000'000;
    std::string output;
    parse(argc, argv, "Prices a European option by the Black-Scholes formula, among many random ones.",
          {{"--spot", spot, "The stock's price today", 1e-3, 1e9},
           {"--strike", strike, "The price that the option fixes", 1e-3, 1e9},
           {"--rate", rate, "The yearly interest rate", -1, 1},
           {"--volatility", volatility, "The stock's yearly volatility", 1e-4, 10},
           {"--years", years, "The time to expiry", 1e-4, 50},
           {"--count", count, "The options in the book", 1, 1e9},
           {"--output", output, "A text file for the book: a line each of spots, strikes, years, calls and puts"}});

    // A row for each quantity, in whole vectors. The first column is the option that was asked for.
    const provider p;
    const int lanes = options_per_item(p.device()), items = (count + lanes - 1) / lanes;
    const auto book = p.alloc<float>(5, items * lanes);
    const auto row = [&](int k) { return book.slice(k, 1).reshape(book.extent(1)); };
    std::minstd_rand engine;
    const auto around = [&](float first) {
        std::vector<float> values(book.extent(1), first);
        std::generate(values.begin() + 1, values.end(),
                      [&] { return first * std::uniform_real_distribution(0.5F, 1.5F)(engine); });
        return values;
    };
    row(0).write(around(spot));
    row(1).write(around(strike));
    row(2).write(around(years));

    const auto [kernel, prepare, run] = p.compile(black_scholes(p.device()));
    prepare(_1D(items), rate, volatility, row(0), row(1), row(2), row(3), row(4));
    const double seconds = seconds_for(p, run);

    const auto prices = book.region({3, 0}, {2, 1}).to_host();
    fmt::print("call {:.6f}\nput {:.6f}\n", prices[0], prices[1]);
    std::array<float, 5> greeks{};
    p.compile(quote("greeks", find_greeks)).kernel(_1D(1), spot, strike, years, rate, volatility, greeks);
    fmt::print("delta {:.6f}\ngamma {:.6f}\nvega {:.6f}\ntheta {:.6f}\nrho {:.6f}\n", greeks[0], greeks[1], greeks[2],
               greeks[3], greeks[4]);
    fmt::print("{} options in {:.3f} ms on {}\n", count, seconds * 1e3, p.device().name);
    write_numbers(output, book.region({0, 0}, {5, count}).to_host(), count);
} catch (const std::exception& e) {
    return failed(e);
}
