// The Black-Scholes prices of European options, which the benchmarks time too.
#pragma once

#include <quoth/quoth.hpp>

#include <numbers>

namespace example {

using namespace quoth;

/// Of a call, for symbolic reals or vectors of them.
auto call_price(const auto& spot, const auto& strike, const auto& years, const auto& rate, const auto& volatility) {
    const auto normal_below = [](const auto& x) { return 0.5F * erfc(x * (-1 / std::numbers::sqrt2_v<float>)); };
    const auto spread = volatility * sqrt(years);
    const auto d = (log(spot / strike) + rate * years) / spread + 0.5F * spread;
    return spot * normal_below(d) - strike * exp(-rate * years) * normal_below(d - spread);
}

/// Each item prices `Lanes` neighbouring options at once, as a vector.
template <int Lanes>
void price_options(_1D r, val<float> rate, val<float> volatility, array<const float> spot, array<const float> strike,
                   array<const float> years, out_array<float> call, out_array<float> put) {
    using floats = vec<float, Lanes>;
    const auto s = spot.as<floats>()[r], k = strike.as<floats>()[r], t = years.as<floats>()[r];
    const auto price = call_price(s, k, t, rate, volatility);
    call.as<floats>()[r] = price;
    put.as<floats>()[r] = price - s + k * exp(-rate * t);
}

/// Not every CPU's driver vectorises across items, so there the vectors are as wide as can be.
inline int options_per_item(const device& on) { return on.type == device_type::cpu ? 16 : 4; }

inline auto black_scholes(const device& on) {
    return quote("black_scholes", {"rate", "volatility", "spot", "strike", "years", "call", "put"},
                 options_per_item(on) == 16 ? price_options<16> : price_options<4>);
}

}  // namespace example
