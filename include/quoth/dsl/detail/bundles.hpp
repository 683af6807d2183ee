// A bundle is a plain aggregate of parameter types. In the tree, each of its leaves is a parameter of its own.
#pragma once

#include <quoth/dsl/detail/aggregates.hpp>
#include <quoth/dsl/texture.hpp>

namespace quoth::detail {

template <class T>
concept leaf_parameter = array_like<T> || texture_like<T> || std::is_same_v<T, val<value_t<T>>>;

template <class T>
consteval bool is_bundle();

template <class T>
concept bundle_like = std::is_class_v<T> && std::is_aggregate_v<T> && is_bundle<T>();

/// Initialises a member that could be a parameter.
struct parameter_member {
    template <class T>
        requires(leaf_parameter<std::remove_const_t<T>> || bundle_like<std::remove_const_t<T>>)
    operator T() const&&;
};

template <class T>
consteval bool is_bundle() {
    // No parameter type is trivially copyable.
    if constexpr (std::is_trivially_copyable_v<T>) {
        return false;
    } else {
        constexpr std::size_t count = member_count<T>();
        return count != 0 && count <= most_members &&
               takes_members<T, parameter_member>(std::make_index_sequence<count>{});
    }
}

template <class Bundle, std::size_t I>
using member_t = std::remove_cvref_t<std::tuple_element_t<I, decltype(members_of(std::declval<Bundle&>()))>>;

/// Calls `use.operator()<I...>()` with the indices of a bundle's members.
template <class Bundle, class Use>
constexpr decltype(auto) with_member_indices(const Use& use) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> decltype(auto) {
        return use.template operator()<I...>();
    }(std::make_index_sequence<size_as_tuple<Bundle>()>{});
}

/// The parameter whose leaves are the next ones from `next`, which is moved past them.
template <class Param>
Param assemble(const ref*& next) {
    if constexpr (bundle_like<Param>)
        return with_member_indices<Param>(
            [&]<std::size_t... I>() { return Param{assemble<member_t<Param, I>>(next)...}; });
    else
        return Param(*next++);
}

/// Calls `visit(leaf, name)` for each leaf of a bundle.
template <class Bundle, class Visit>
void for_each_member_leaf(const Bundle& whole, const Visit& visit, std::string_view name = {}) {
    if constexpr (bundle_like<Bundle>)
        with_member_indices<Bundle>([&]<std::size_t... I>() {
            (for_each_member_leaf(std::get<I>(members_of(whole)), visit, member_name<Bundle, I>()), ...);
        });
    else
        visit(whole, name);
}

}  // namespace quoth::detail
