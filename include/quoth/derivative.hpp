// Derivatives of functions in a kernel, and of array programs and launches on the host. A derivative is right, or it is
// refused with the user's line.
#pragma once

#include <quoth/arrays.hpp>
#include <quoth/arrays/detail/gradient.hpp>

namespace quoth {

// No default argument can follow a pack, so the usual numbers of arguments are spelled out, to get the user's line.

/// A tuple of `f(x)`, which is one real, and its gradient, which is shaped like `x`.
///
/// Inside a kernel `x` is a symbolic value, and what `f` captures is constant. On the host it is a buffer or an
/// expression, and the results are expressions. `f` is then called once, with its usual effects, and the gradient is
/// by what `x` held on entry.
template <class F, class X>
auto gradient(F&& f, X&& x, detail::location where = detail::location::current()) {
    return detail::derivative::gradient_of(f, where, x);
}

/// The same with a gradient for each of two arguments.
template <class F, class X, class W>
auto gradient(F&& f, X&& x, W&& w, detail::location where = detail::location::current()) {
    return detail::derivative::gradient_of(f, where, x, w);
}

/// The same for three.
template <class F, class X, class W, class V>
auto gradient(F&& f, X&& x, W&& w, V&& v, detail::location where = detail::location::current()) {
    return detail::derivative::gradient_of(f, where, x, w, v);
}

/// The same for more.
template <class F, class... Xs>
    requires(sizeof...(Xs) > 3)
auto gradient(F&& f, Xs&&... xs) {
    return detail::derivative::gradient_of(f, {}, xs...);
}

/// The elements of `x`, as constants to any gradient.
template <detail::array_operand X>
auto no_gradient(X&& x, detail::location where = detail::location::current()) {
    return detail::derivative::expression_like<X>(
        detail::derivative::constant(detail::array_graphs::of(std::forward<X>(x), where), where));
}

/// What `custom_gradient` returns: call it on symbolic values or on arrays.
template <class F, class Rule>
class function_with_rule {
public:
    /// @private
    function_with_rule(F f, Rule rule, detail::location where)
        : f_(std::move(f)), rule_(std::move(rule)), where_(where) {}

    /// `f(xs...)`.
    template <class... Xs>
    auto operator()(const Xs&... xs) const {
        if constexpr ((detail::array_operand<Xs> && ...))
            return detail::derivative::custom_of_arrays(f_, rule_, where_, xs...);
        else
            return detail::derivative::custom_of_values(f_, rule_, val<value_t<Xs>>(xs)...);
    }

private:
    F f_;
    Rule rule_;
    detail::location where_;
};

/// `f`, with a derivative of your own. `rule(dy, y, xs...)` gets the gradient by the result, the result and the
/// arguments, and returns the gradient by the argument, or a tuple with one for each. On the host both get expressions,
/// and a copy of `rule` is called after the function of `gradient` has returned.
template <class F, class Rule>
function_with_rule<F, Rule> custom_gradient(F f, Rule rule, detail::location where = detail::location::current()) {
    return {std::move(f), std::move(rule), where};
}

/// Calls `f`. Under `gradient`, what its launches and assignments overwrite is not kept: they run again on the way
/// back, from copies of what they started with. `f` itself is not called again.
template <std::invocable F>
void checkpoint(F&& f) {
    static_assert(std::is_void_v<std::invoke_result_t<F&>>,
                  "the function of checkpoint returns nothing: assign to a buffer");
    detail::derivative::run_checkpoint([&] { f(); });
}

}  // namespace quoth
