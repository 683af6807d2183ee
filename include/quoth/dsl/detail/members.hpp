// The named parts of symbolic values: `v.x`, `p.first`, `z.real()`. QUOTH_STRUCT adds those of structs.
#pragma once

#include <quoth/dsl/symbol.hpp>

namespace quoth::detail {

/// Adds to `Base` a `Kind<M>` for each member `M` of `T`. A `var`'s hide those of the `val` that it derives from.
template <class T, template <class> class Kind, class Base, class Key = T>
struct members : Base {
    explicit members(ref at) : Base(at) {}
};

template <class T, template <class> class Kind, class Base>
struct members<vec<T, 2>, Kind, Base> : Base {
    explicit members(ref at) : Base(at), x(at), y(at.at(sizeof(T))) {}
    Kind<T> x, y;
};

template <class T, template <class> class Kind, class Base>
struct members<vec<T, 3>, Kind, Base> : members<vec<T, 2>, Kind, Base> {
    explicit members(ref at) : members<vec<T, 2>, Kind, Base>(at), z(at.at(2 * sizeof(T))) {}
    Kind<T> z;
};

template <class T, int N, template <class> class Kind, class Base>
    requires(N >= 4)
struct members<vec<T, N>, Kind, Base> : members<vec<T, 3>, Kind, Base> {
    explicit members(ref at) : members<vec<T, 3>, Kind, Base>(at), w(at.at(3 * sizeof(T))) {}
    Kind<T> w;
};

template <class A, class B, template <class> class Kind, class Base>
struct members<std::pair<A, B>, Kind, Base> : Base {
    explicit members(ref at) : Base(at), first(at), second(at.at(type_of<std::pair<A, B>>()->offset_of(1))) {}
    Kind<stored_t<A>> first;
    Kind<stored_t<B>> second;
};

template <class T, template <class> class Kind, class Base>
struct members<std::complex<T>, Kind, Base> : Base {
    explicit members(ref at) : Base(at) {}
    [[nodiscard]] val<T> real() const { return val<T>(snapshot(ref_of(*this), type_of<T>())); }
    [[nodiscard]] val<T> imag() const { return val<T>(snapshot(ref_of(*this).at(sizeof(T)), type_of<T>())); }
};

/// Part `I` of `whole`: the same value, the same place.
template <std::size_t I, class T>
ref part_of(const val<T>& whole) {
    static_assert(I < reflect<T>::count, "this value has no part with that index");
    return ref_of(whole).at(type_of<T>()->offset_of(I));
}

/// An index, with the user's line.
struct located_index {
    template <class X>
    located_index(const X& x, location at = location::current()) : where(at) {
        if constexpr (integer_like<value_t<X>>)
            value = {type_of<promoted_t<value_t<X>>>(),
                     record_conversion(operand_of(x), type_of<promoted_t<value_t<X>>>())};
        else
            static_assert(never<X>, "an index must be an integer: convert it with cast<int>(x)");
    }
    operand value;
    location where;
};

template <class T>
concept subscriptable = vector_type<T> || form_of<T> == form::array;

}  // namespace quoth::detail
