// NumPy's reductions, NaNs included. Each is written `f(x)`, `f(x, axis)`, `f(x, axis, keep)` or `f(x, keep)`, and a
// negative axis counts from the last. The grouping of a float sum depends on the shapes and the device alone.
#pragma once

#include <quoth/arrays/functions.hpp>

namespace quoth {

/// The type of `keep`.
struct keep_t {};

/// Leaves a reduced dimension in place, with one element, so that the result broadcasts back: NumPy's `keepdims`.
inline constexpr keep_t keep{};

namespace detail {

/// Integers sum in 64 bits, and `half` in `float`.
template <class T>
using summed_t =
    std::conditional_t<std::is_integral_v<lane_t<T>>,
                       shaped_t<T, std::conditional_t<std::is_signed_v<lane_t<T>> || std::is_same_v<T, bool>,
                                                      std::int64_t, std::uint64_t>>,
                       computed_t<T>>;

template <class T>
using averaged_t = std::conditional_t<std::is_integral_v<lane_t<T>>, shaped_t<T, double>, computed_t<T>>;

/// The type that a reduction of `T`s computes in.
template <arrays::reduction What, class T>
consteval auto accumulated_type() {
    using enum arrays::reduction;
    if constexpr (What == any || What == all) {
        static_assert(arithmetic<T>, "any and all take bools or numbers");
        return a_type<bool>;
    } else if constexpr (What == amin || What == amax || What == argmin || What == argmax) {
        static_assert(number<T> || small_real<T>, "amin, amax, argmin and argmax take numbers");
        return a_type<computed_t<T>>;
    } else {
        static_assert(array_operators::plain_number<T>,
                      "this reduction takes numbers, vectors or complex numbers: for any other type, call reduce_axis");
        return a_type<std::conditional_t<What == sum || What == prod, summed_t<T>, averaged_t<T>>>;
    }
}

template <arrays::reduction What, int Rank, class X>
auto reduced(X&& x, arrays::reduced_axes axes, location where) {
    using enum arrays::reduction;
    using T = element_of<X>;
    if constexpr (complex_number<T> && What == stddev) {
        return quoth::sqrt(reduced<variance, Rank>(std::forward<X>(x), axes, where), where);
    } else if constexpr (complex_number<T> && What == variance) {
        return reduced<variance, Rank>(quoth::real(x, where), axes, where) +
               reduced<variance, Rank>(quoth::imag(x, where), axes, where);
    } else {
        using computed = typename decltype(accumulated_type<What, T>())::type;
        using result = std::conditional_t<What == argmin || What == argmax, std::int64_t,
                                          std::conditional_t<What == amin || What == amax, T, computed>>;
        any_expression elements =
            arrays::convert(array_graphs::of(std::forward<X>(x), where), type_of<computed>(), where);
        return expression<result, Rank>(
            arrays::convert(arrays::reduce(What, std::move(elements), axes, where), type_of<result>(), where));
    }
}

}  // namespace detail

#define QUOTH_DETAIL_REDUCTION(name)                                                                                 \
    /** NumPy's reduction of this name, of all elements. */                                                          \
    template <detail::array_operand X>                                                                               \
    auto name(X&& x, detail::location where = detail::location::current()) {                                         \
        return detail::reduced<detail::arrays::reduction::name, 0>(std::forward<X>(x), {}, where);                   \
    }                                                                                                                \
    /** The same along one axis, which the result lacks. */                                                          \
    template <detail::array_operand X>                                                                               \
    auto name(X&& x, detail::whole_number axis) {                                                                    \
        return detail::reduced<detail::arrays::reduction::name, std::max(detail::rank_of<X> - 1, 0)>(                \
            std::forward<X>(x), {axis.value}, axis.where);                                                           \
    }                                                                                                                \
    /** The same along one axis, which is left with one element. */                                                  \
    template <detail::array_operand X>                                                                               \
    auto name(X&& x, detail::whole_number axis, keep_t) {                                                            \
        return detail::reduced<detail::arrays::reduction::name, detail::rank_of<X>>(std::forward<X>(x),              \
                                                                                    {axis.value, true}, axis.where); \
    }                                                                                                                \
    /** The same of all elements, with each dimension left with one. */                                              \
    template <detail::array_operand X>                                                                               \
    auto name(X&& x, keep_t, detail::location where = detail::location::current()) {                                 \
        return detail::reduced<detail::arrays::reduction::name, detail::rank_of<X>>(std::forward<X>(x),              \
                                                                                    {std::nullopt, true}, where);    \
    }
QUOTH_DETAIL_REDUCTION(sum)
QUOTH_DETAIL_REDUCTION(prod)
QUOTH_DETAIL_REDUCTION(amin)
QUOTH_DETAIL_REDUCTION(amax)
QUOTH_DETAIL_REDUCTION(argmin)
QUOTH_DETAIL_REDUCTION(argmax)
QUOTH_DETAIL_REDUCTION(mean)
QUOTH_DETAIL_REDUCTION(variance)
QUOTH_DETAIL_REDUCTION(stddev)
QUOTH_DETAIL_REDUCTION(any)
QUOTH_DETAIL_REDUCTION(all)
#undef QUOTH_DETAIL_REDUCTION

/// The running sums along `axis`, in the type of `sum`.
template <detail::array_operand X>
auto cumsum(X&& x, detail::whole_number axis) {
    using namespace detail;
    using T = typename decltype(accumulated_type<arrays::reduction::sum, element_of<X>>())::type;
    return expression<T, rank_of<X>>(arrays::cumulative_sum(
        arrays::convert(array_graphs::of(std::forward<X>(x), axis.where), type_of<T>(), axis.where), axis.value,
        axis.where));
}

/// The running sums of all elements, in row-major order.
template <detail::array_operand X>
auto cumsum(X&& x, detail::location where = detail::location::current()) {
    using namespace detail;
    expression<element_of<X>, 1> flat(arrays::reshape(array_graphs::of(std::forward<X>(x), where), {-1}, where));
    return quoth::cumsum(std::move(flat), {0, where});
}

}  // namespace quoth
