// `std::exp(x)` of a symbolic `x` would list every overload of the standard library's and name no remedy. A qualified
// call can reach only declarations in `std`, so these stand there, although the standard reserves it. They take no host
// values alone, never compile when called, and lose to Quoth's own functions after `using std::exp;`.
#pragma once

#include <quoth/dsl/operators.hpp>

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>

#include <algorithm>

#define QUOTH_DETAIL_ADVICE(name) \
    "std::" BOOST_PP_STRINGIZE(name) " takes only host values: write " BOOST_PP_STRINGIZE(name) " without std::"

#define QUOTH_DETAIL_REFUSAL(name, ...)                                               \
    template <class... QuothRest>                                                     \
    quoth::val<float> name(__VA_ARGS__, const QuothRest&...) {                        \
        static_assert(quoth::detail::never<QuothRest...>, QUOTH_DETAIL_ADVICE(name)); \
        return quoth::val<float>(quoth::detail::ref{});                               \
    }

#define QUOTH_DETAIL_REFUSALS(r, data, name)                           \
    QUOTH_DETAIL_REFUSAL(name, quoth::detail::operators::any_symbolic) \
    QUOTH_DETAIL_REFUSAL(name, quoth::detail::operators::any_host, quoth::detail::operators::any_symbolic)

// With operands of one type, the standard's own template is an exact match, so this must be one too.
#define QUOTH_DETAIL_EXACT_REFUSAL(name, ...)                                   \
    template <quoth::symbolic QuothX>                                           \
    const QuothX& name(const QuothX& quoth_x, __VA_ARGS__) {                    \
        static_assert(quoth::detail::never<QuothX>, QUOTH_DETAIL_ADVICE(name)); \
        return quoth_x;                                                         \
    }

/// @cond
namespace std {  // NOLINT(cert-dcl58-cpp)

// clang-format off
BOOST_PP_SEQ_FOR_EACH(QUOTH_DETAIL_REFUSALS, ~,
    (abs)(acos)(acosh)(arg)(asin)(asinh)(atan)(atan2)(atanh)(cbrt)(ceil)(conj)(copysign)
    (cos)(cosh)(erf)(erfc)(exp)(exp2)(expm1)(fabs)(fdim)(floor)(fma)(fmax)(fmin)
    (fmod)(frexp)(hypot)(ilogb)(imag)(isfinite)(isinf)(isnan)(isnormal)(ldexp)(lgamma)(log)(log10)
    (log1p)(log2)(logb)(modf)(nextafter)(norm)(polar)(pow)(real)(remainder)(remquo)(rint)(round)
    (signbit)(sin)(sinh)(sqrt)(tan)(tanh)(tgamma)(trunc)(clamp)(max)(min))
// clang-format on
QUOTH_DETAIL_EXACT_REFUSAL(min, const QuothX&)
QUOTH_DETAIL_EXACT_REFUSAL(max, const QuothX&)
QUOTH_DETAIL_EXACT_REFUSAL(clamp, const QuothX&, const QuothX&)

}  // namespace std
/// @endcond

#undef QUOTH_DETAIL_ADVICE
#undef QUOTH_DETAIL_REFUSAL
#undef QUOTH_DETAIL_REFUSALS
#undef QUOTH_DETAIL_EXACT_REFUSAL
