// `&&`, `||` and `cond`. C++ traces all of their operands, so the recorder moves what must not run under a guard.
#pragma once

#include <quoth/dsl/values.hpp>

namespace quoth {
namespace detail {

template <class X>
ref truth_of(const X& x) {
    if constexpr (arithmetic<value_t<X>>)
        return record_conversion(operand_of(x), ir::boolean_type());
    else if constexpr (symbolic<X> && optional_value<value_t<X>>)
        return record_holds(operand_of(x));
    else
        static_assert(never<X>,
                      "a condition is a bool or a number: for a vector's mask write any(m), all(m) or select");
    return {};
}

/// A condition, read as soon as it is traced, and the point in the trace just after it.
struct condition {
    template <class X>
    condition(const X& x, location at = location::current()) : value(truth_of(x)), after(here()), where(at) {}
    ref value;
    mark after;
    location where;
};

struct symbolic_condition : condition {
    template <symbolic X>
    symbolic_condition(const X& x, location at = location::current()) : condition(x, at) {}
};

template <class X>
concept deferred = !value_like<X> && std::is_invocable_v<const X&>;

/// `x`, or what it returns if it is a lambda.
template <class X>
decltype(auto) force(const X& x) {
    if constexpr (deferred<X>)
        return x();
    else
        return x;
}

template <class X>
using forced_t = value_t<decltype(detail::force(std::declval<const X&>()))>;

/// `left && right()` or, if `stops_at` is true, `left || right()`.
ref record_short_circuit(const condition& left, bool stops_at, callback<ref()> right);

/// A side of `cond`: what it has already traced, if it is bare, and how to finish it.
struct alternative {
    std::vector<ref> traced;
    bool bare;
    callback<ref()> finish;
};
ref record_choice(const condition& which, mark start, const alternative& if_true, const alternative& if_false);

template <class X>
std::vector<ref> traced_part(const X& x) {
    std::vector<ref> found;
    if constexpr (symbolic<X>)
        found.push_back(ref_of(x));
    else if constexpr (lifted<X>)
        for_each_lifted_part(x, [&](const auto& each, std::size_t) {
            for (const ref part : traced_part(each)) found.push_back(part);
        });
    return found;
}

namespace operators {

#define QUOTH_DETAIL_SHORT_CIRCUIT(sign, stops_at)                                                      \
    template <class Y>                                                                                  \
        requires(symbolic<Y> || deferred<Y>)                                                            \
    val<bool> operator sign(symbolic_condition left, const Y& right) {                                  \
        return val<bool>(record_short_circuit(left, stops_at, [&] { return truth_of(force(right)); })); \
    }                                                                                                   \
    template <symbolic X, arithmetic Y>                                                                 \
    val<bool> operator sign(const X& left, Y right) {                                                   \
        return val<bool>(record_short_circuit(left, stops_at, [&] { return truth_of(right); }));        \
    }                                                                                                   \
    template <arithmetic X, symbolic Y>                                                                 \
    val<bool> operator sign(X left, const Y& right) {                                                   \
        return val<bool>(static_cast<bool>(left) == (stops_at) ? truth_of(left) : truth_of(right));     \
    }

QUOTH_DETAIL_SHORT_CIRCUIT(&&, false)
QUOTH_DETAIL_SHORT_CIRCUIT(||, true)
#undef QUOTH_DETAIL_SHORT_CIRCUIT

}  // namespace operators
}  // namespace detail

/// `c ? x : y`. Only the selected side is read and computed. A side with an effect may be a lambda that returns its
/// value; written bare, the effect is guarded too, or `quote` refuses it.
template <class X, class Y>
auto cond(detail::condition c, const X& x, const Y& y, detail::mark start = detail::here()) {
    using result = detail::common_t<detail::forced_t<X>, detail::forced_t<Y>>;
    if constexpr (std::is_void_v<result>) {
        static_assert(detail::never<X>, "the two sides of cond need values of a common type: convert one with cast");
    } else {
        const auto first = [&] { return detail::converted<result>(detail::force(x)); };
        const auto second = [&] { return detail::converted<result>(detail::force(y)); };
        return val<result>(detail::record_choice(c, start, {detail::traced_part(x), !detail::deferred<X>, first},
                                                 {detail::traced_part(y), !detail::deferred<Y>, second}));
    }
}

}  // namespace quoth
