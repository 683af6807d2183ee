// The sources of straight_math.hpp, in OpenCL C for Clang. Empty lines separate the definitions.
//
// A definition serves floats and doubles, unless its name ends in `_in_float` or `_in_double`. In it, `real` is that
// type and `word` an integer as wide, a literal has that precision, and a call goes to the definition for it. Names in
// capitals are in straight_math.cpp. An integer is never converted from a real, which is undefined for a NaN.
#pragma once

#include <span>
#include <string_view>

namespace quoth::detail::codegen::math {

std::string_view exponentials();
std::string_view logarithms();
std::string_view circular_functions();
std::string_view special_functions();

/// A function of one real. Its coefficients are apart by spaces, the highest first.
struct polynomial {
    std::string_view name, in_float, in_double;
};
std::span<const polynomial> polynomials();

}  // namespace quoth::detail::codegen::math
