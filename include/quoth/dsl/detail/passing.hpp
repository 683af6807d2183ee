// How each kind of argument goes into a device function.
#pragma once

#include <quoth/dsl/detail/bundles.hpp>

#include <optional>

namespace quoth::detail {

struct call_argument {
    /// A `const_place` is a variable behind a const reference, which is copied unless the call may change it.
    enum class passing { value, place, const_place, array, host } how = passing::host;
    operand given{};
    bool read_only = false;
    /// Those of a host value, if they are all that it is.
    std::optional<std::span<const std::byte>> bytes{};
    std::string_view name{};  ///< Of a bundle's member.
};

/// Refuses a function that has left a handle on another array than `given` in a reference to its caller's.
void require_same_array(ref given, ref now);

template <class Param>
concept mutable_reference = std::is_lvalue_reference_v<Param> && !std::is_const_v<std::remove_reference_t<Param>>;

/// Whether an instance of a template over `var`s is passed as those variables, and not as one value. Behind a const
/// reference that matters only if the call `Changes` some variable.
template <class Param, bool Changes>
concept passes_variables = lifted<Param> && std::is_reference_v<Param> && Changes;

template <class Param>
concept passes_members = bundle_like<std::remove_cvref_t<Param>> && !lifted<Param>;

template <class Param, class X>
call_argument pass_one(X&& x) {
    using plain = std::remove_cvref_t<Param>;
    using passing = call_argument::passing;
    if constexpr (array_like<plain>) {
        using traits = array_traits<plain>;
        const plain& converted_array = x;
        return {passing::array, {type_of<typename traits::element>(), converted_array.handle()}, traits::read_only};
    } else if constexpr (texture_like<plain>) {
        return {passing::array, {nullptr, static_cast<const plain&>(x).handle()}, texture_traits<plain>::read_only};
    } else if constexpr (!symbolic<plain> && !lifted<plain>) {
        if constexpr (scalar<std::remove_cvref_t<X>>) return {.bytes = std::as_bytes(std::span(&x, 1))};
        if constexpr (range_rank<plain> != 0) return {.bytes = std::span<const std::byte>()};
        return {};
    } else if constexpr (std::is_same_v<Param, var<value_t<plain>>&>) {
        static_assert(symbolic_of<X, value_t<plain>> && writable<X>(), "a var<T>& takes a variable of exactly type T");
        return {passing::place, operand_of(x)};
    } else if constexpr (symbolic<plain> && std::is_reference_v<Param> &&
                         std::is_same_v<std::remove_cvref_t<X>, var<value_t<plain>>>) {
        return {passing::const_place, operand_of(x)};
    } else {
        static_assert(initialises<std::remove_cvref_t<X>, value_t<plain>>, "this argument does not suit the parameter");
        return {passing::value, {type_of<value_t<plain>>(), converted<value_t<plain>>(x)}};
    }
}

/// Adds an argument for each leaf of the parameter, and returns the index of the first.
template <class Param, bool Changes, class X>
std::size_t pass(std::vector<call_argument>& to, X&& x) {
    using plain = std::remove_cvref_t<Param>;
    const std::size_t first = to.size();
    if constexpr (passes_members<Param>) {
        for_each_member_leaf<plain>(x, [&]<class Leaf>(const Leaf& leaf, std::string_view name) {
            to.emplace_back(pass_one<Leaf>(leaf)).name = name;
        });
    } else if constexpr (passes_variables<Param, Changes>) {
        Param whole = x;
        for_each_leaf(whole, [&]<class Leaf>(Leaf& leaf, std::size_t) { to.push_back(pass_one<Leaf&>(leaf)); });
    } else {
        to.push_back(pass_one<Param>(std::forward<X>(x)));
    }
    return first;
}

/// A lifted object whose leaves are the caller's own. A copy of it would have new variables.
template <class X>
struct callers_variables {
    explicit callers_variables(const ref* at) : object(blank_lifted<X>(record_zero(type_of<value_t<X>>()))) {
        for_each_leaf(object, [&]<class Leaf>(Leaf& leaf, std::size_t) { rebind(leaf, [&] { return Leaf(*at++); }); });
    }
    X object;
};

/// The object for a parameter inside the function. Host values and ranges pass through as they are.
template <class Param, bool Changes, class X>
decltype(auto) receive(const ref* at, X& x) {
    using plain = std::remove_cvref_t<Param>;
    if constexpr (passes_members<Param> || array_like<plain> || texture_like<plain> ||
                  (std::is_reference_v<Param> && std::is_same_v<plain, var<value_t<plain>>>)) {
        return assemble<plain>(at);
    } else if constexpr (symbolic<plain>) {
        return val<value_t<plain>>(*at);
    } else if constexpr (passes_variables<Param, Changes>) {
        return callers_variables<plain>(at);
    } else if constexpr (lifted<Param>) {
        return lift<plain>(*at);
    } else {
        return x;
    }
}

/// What was received, as the body may see it. A change to a lifted copy must not pass for one to the caller's.
template <class Param, class Received>
auto& as_declared(Received& received) {
    if constexpr (std::is_same_v<Received, callers_variables<std::remove_cvref_t<Param>>>)
        return as_declared<Param>(received.object);
    else if constexpr (lifted<Param> && !mutable_reference<Param>)
        return std::as_const(received);
    else
        return received;
}

template <class Param, class Received>
void check_received([[maybe_unused]] const ref* at, [[maybe_unused]] const Received& received) {
    using plain = std::remove_cvref_t<Param>;
    if constexpr (std::is_reference_v<Param> && (passes_members<Param> || array_like<plain> || texture_like<plain>))
        for_each_member_leaf(received, [&]<class Leaf>(const Leaf& leaf, std::string_view) {
            if constexpr (!symbolic<Leaf>) require_same_array(*at, leaf.handle());
            ++at;
        });
}

}  // namespace quoth::detail
