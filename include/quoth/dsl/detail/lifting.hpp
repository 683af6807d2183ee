// From a symbolic `vec3<float>` to a `vec3<var<float>>`.
#pragma once

#include <quoth/dsl/symbol.hpp>

#include <memory>

namespace quoth::detail {

/// Calls `visit(leaf, offset)` for each symbolic value in a lifted object, with its offset in the plain type.
template <class X, class Visit>
void for_each_leaf(X& whole, const Visit& visit, std::size_t offset = 0) {
    if constexpr (symbolic<X>)
        visit(whole, offset);
    else if constexpr (lifted<X>)
        for_each_lifted_part(whole, [&](auto& each, std::size_t index) {
            for_each_leaf(each, visit, offset + type_of<value_t<X>>()->offset_of(index));
        });
    else
        static_assert(never<X>,
                      "a member of this template does not follow its parameters, so it cannot hold a symbolic "
                      "value: give its type a parameter of its own");
}

template <class X>
X lift(ref value);

/// An object whose values do not matter yet.
template <class X>
X blank_lifted(ref value) {
    using plain = value_t<X>;
    if constexpr (std::is_default_constructible_v<X>) {
        return X();
    } else {
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            if constexpr (form_of<plain> == form::array)
                return X{lift<typename X::value_type>(value.at(type_of<plain>()->offset_of(I)))...};
            else
                return X{lift<std::remove_cvref_t<
                    std::tuple_element_t<I, decltype(value_of<X>::members_of(std::declval<X&>()))>>>(
                    value.at(type_of<plain>()->offset_of(I)))...};
        }(std::make_index_sequence<reflect<plain>::count>{});
    }
}

/// Has `leaf` stand for `made()` instead. Assigning would record a store.
template <class Leaf, class Make>
void rebind(Leaf& leaf, const Make& made) {
    std::destroy_at(std::addressof(leaf));
    ::new (static_cast<void*>(std::addressof(leaf))) Leaf(made());
}

/// An `X` with the given value, whatever its constructors do.
template <class X>
X lift(ref value) {
    if constexpr (symbolic<X>) {
        return X(val<value_t<X>>(value));
    } else {
        X made = blank_lifted<X>(value);
        for_each_leaf(made, [&]<class Leaf>(Leaf& leaf, std::size_t offset) {
            rebind(leaf, [&] { return lift<Leaf>(value.at(offset)); });
        });
        return made;
    }
}

template <class X, class T>
concept lifted_from = lifted<X> && std::is_class_v<X> && std::is_same_v<value_t<X>, T>;

}  // namespace quoth::detail
