// Whether the factors of a product can be split into TF32 parts. Those of a tiny one would lose digits, and those of a
// huge or infinite one overflow. A NaN splits into NaNs, which is right.
#pragma once

#include "runtime/algorithm/steps/signal.hpp"

namespace quoth::detail::algorithms {

/// Each factor is whole, aligned `float4`s. The signal is raised if one cannot be split.
given_t<signal_word> survey_factors(job& work, const buffer<const float>& a, const buffer<const float>& b);

}  // namespace quoth::detail::algorithms
