// The Black-Scholes prices of European options, which the benchmarks time too.
#pragma once

#include <quoth/quoth.hpp>

#include <numbers>

namespace example {

using namespace quoth;

/// The share of a standard normal distribution that lies below `x`.
inline val<float> normal_below(val<float> x) { return 0.5F * erfc(x * (-1 / std::numbers::sqrt2_v<float>)); }

inline auto black_scholes() {
    return quote("black_scholes", {"rate", "volatility", "spot", "strike", "years", "call", "put"},
                 [](_1D r, val<float> rate, val<float> volatility, array<const float> spot, array<const float> strike,
                    array<const float> years, out_array<float> call, out_array<float> put) {
                     const auto s = spot[r], k = strike[r], t = years[r];
                     const auto spread = volatility * sqrt(t);
                     const auto d = (log(s / k) + rate * t) / spread + 0.5F * spread;
                     const auto discounted = k * exp(-rate * t);
                     const auto price = s * normal_below(d) - discounted * normal_below(d - spread);
                     call[r] = price;
                     put[r] = price - s + discounted;
                 });
}

}  // namespace example
