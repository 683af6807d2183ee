#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace quoth::detail {

/// For a driver that `drops_negations_in_extremes`, whose binary is PTX: `assembly` with each negation that a minimum
/// or a maximum may take spelled as a complement and an addition. Nothing if it has none.
///
/// No change to the source would do, since the compiler makes negations and extremes out of other operations.
std::optional<std::string> with_safe_negations(std::string_view assembly);

}  // namespace quoth::detail
