// Taking a symbolic `std::variant` apart.
#pragma once

#include <quoth/dsl/detail/signature.hpp>

namespace quoth {
namespace detail {

/// Records `arm(index, held)` for each alternative. `result` is null if the arms give nothing.
ref record_match(const operand& variant, ir::type_ref result, callback<ref(std::size_t, ref)> arm);

template <class X>
concept symbolic_variant = symbolic<X> && variant_value<value_t<X>>;

template <class T, class Variant>
consteval std::size_t index_of_alternative() {
    constexpr std::size_t index = index_in<T, Variant>;
    static_assert(index != no_index, "this type is not exactly one of the variant's alternatives");
    return index != no_index ? index : 0;
}

template <class Result, class Param>
std::type_identity<Param> only_parameter(signature_of_parts<Result, Param>);

/// The parameter of an arm of `match`, or `void` for one that takes `auto`.
template <class Arm>
consteval auto parameter_of_arm() {
    if constexpr (has_signature<Arm>)
        return decltype(only_parameter(signature_t<Arm>{})){};
    else
        return a_type<void>;
}
template <class Arm>
using arm_parameter_t = typename decltype(parameter_of_arm<Arm>())::type;

template <class Arm, class T>
concept arm_for = !std::is_void_v<arm_parameter_t<Arm>> && std::is_same_v<value_t<arm_parameter_t<Arm>>, T>;

/// The arm that names `T`, or else the one that takes `auto`.
template <class T, class... Arms>
consteval std::size_t choose_arm() {
    if constexpr ((arm_for<Arms, T> || ...))
        return only_index({arm_for<Arms, T>...});
    else
        return only_index({!has_signature<Arms>...});
}

/// Calls the arm for a `T` that `Variant&&` holds.
template <class T, class Variant, class... Arms>
auto run_arm(ref held, Arms&... arms) {
    auto& arm = std::get<choose_arm<T, Arms...>()>(std::tie(arms...));
    if constexpr (std::is_same_v<arm_parameter_t<decltype(arm)>, var<T>&>) {
        static_assert(writable<Variant>());
        held.value = ir::none;
        var<T> itself(held);
        return arm(itself);
    } else {
        return arm(val<T>(snapshot(held, type_of<T>())));
    }
}

template <class First, class... Rest>
consteval auto common_of_arms() {
    if constexpr (sizeof...(Rest) == 0) {
        return a_type<First>;
    } else {
        using rest = typename decltype(common_of_arms<Rest...>())::type;
        if constexpr (std::is_void_v<First> || std::is_void_v<rest>)
            return a_type<void>;
        else
            return a_type<common_t<First, rest>>;
    }
}

template <class Arm, class... Ts>
concept arm_is_used = !has_signature<Arm> || (arm_for<Arm, stored_t<Ts>> || ...);

template <class Variant, class... Ts, class... Arms>
auto match_alternatives(std::type_identity<std::variant<Ts...>>, const operand& variant, Arms&... arms) {
    if constexpr (((choose_arm<stored_t<Ts>, Arms...>() == no_index) || ...)) {
        static_assert(never<Variant>,
                      "match needs one arm for each alternative: a lambda of val<T>, or one of auto for the rest");
    } else if constexpr (!(arm_is_used<Arms, Ts...> && ...)) {
        static_assert(never<Variant>, "an arm of match takes a type that is no alternative of the variant");
    } else {
        constexpr bool gives_nothing = (std::is_void_v<decltype(run_arm<stored_t<Ts>, Variant>({}, arms...))> && ...);
        using result = typename decltype(common_of_arms<
                                         value_t<decltype(run_arm<stored_t<Ts>, Variant>({}, arms...))>...>())::type;
        static_assert(gives_nothing || !std::is_void_v<result>,
                      "the arms of match must all return nothing, or values of a common type: convert with cast");
        const auto record_arm = [&](std::size_t index, ref held) {
            ref given;
            const auto run = [&]<class T>(std::type_identity<T>) {
                if constexpr (std::is_void_v<result>)
                    run_arm<T, Variant>(held, arms...);
                else
                    given = converted<result>(run_arm<T, Variant>(held, arms...));
            };
            std::size_t each = 0;
            ((each++ == index ? run(a_type<stored_t<Ts>>) : void()), ...);
            return given;
        };
        if constexpr (std::is_void_v<result>)
            record_match(variant, nullptr, record_arm);
        else
            return val<result>(record_match(variant, type_of<result>(), record_arm));
    }
}

}  // namespace detail

/// Whether the variant holds a `T`.
template <class T, detail::symbolic_variant X>
val<bool> holds(const X& variant) {
    return val<bool>(detail::record_holds(detail::operand_of(variant), detail::index_of_alternative<T, value_t<X>>()));
}

/// The `T` that the variant holds. That of a variable or an element can be assigned to. If it holds another
/// alternative, a checked kernel throws, and any other gets an unspecified value.
template <class T, detail::symbolic_variant X>
auto get(X&& variant, detail::location where = detail::location::current()) {
    return detail::held_in<T>(std::forward<X>(variant), detail::index_of_alternative<T, value_t<X>>(), where);
}

/// The same, by the alternative's index.
template <std::size_t I, detail::symbolic_variant X>
auto get(X&& variant, detail::location where = detail::location::current()) {
    return detail::held_in<detail::alternative_t<value_t<X>, I>>(std::forward<X>(variant), I, where);
}

/// Runs the arm for what the variant holds, and no other, and gives its result:
/// `match(v, [](val<circle> c) { ... }, [](val<square> s) { ... })`. An arm of `auto` takes the alternatives that have
/// none of their own, and one of `var<T>&` may change what is held. A missing arm does not compile.
template <detail::symbolic_variant X, class... Arms>
auto match(X&& variant, Arms&&... arms) {
    return detail::match_alternatives<X>(detail::a_type<value_t<X>>, detail::operand_of(variant), arms...);
}

}  // namespace quoth
