#pragma once

#include <cstddef>

namespace bench {

enum class math_function { exp, sin, log, tanh, erf, pow };

/// By glibc's vector math, on all threads. `pow` takes the element as its base and as its exponent.
void host_math(math_function which, const float* in, float* out, std::size_t n);

}  // namespace bench
