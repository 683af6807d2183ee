// Whether the factors of a product can be split into TF32 parts. Those of a tiny one would lose digits, and those of a
// huge or infinite one overflow. A NaN splits into NaNs, which is right.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// A status word, which holds the call's `mark` once a factor is found that cannot be split.
class factor_verdict {
public:
    using parts = bundle<array<std::uint64_t>, val<std::uint64_t>>;
    factor_verdict(const array<std::uint64_t>& word, const val<std::uint64_t>& mark) : word_(word), mark_(mark) {}

    void forbid_splitting() const { word_[0] = mark_; }
    [[nodiscard]] val<bool> can_split() const { return word_[0] != mark_; }

private:
    array<std::uint64_t> word_;
    val<std::uint64_t> mark_;
};

/// Each factor is whole, aligned `float4`s.
given_t<factor_verdict> survey_factors(job& work, const buffer<const float>& a, const buffer<const float>& b);

}  // namespace quoth::detail::algorithms
