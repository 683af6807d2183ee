// From any operand to its graph. An expression that is a temporary gives its graph away, so that the library can tell
// which parts of a graph the user still has.
#pragma once

#include <quoth/arrays/detail/graph.hpp>

namespace quoth {

template <class T, int Rank>
class expression;
template <class T, int Rank>
class strided;

namespace detail {

template <class T, int Rank>
operand_traits<T, Rank> traits_of_any(const operand_base<T, Rank>*);
template <class T, int Rank>
operand_traits<T, Rank> traits_of_any(const located_array<T, Rank>*);
template <storable T>
operand_traits<stored_t<T>, 0> traits_of_any(const T*);

/// Of an array, or of a host value, which has rank 0.
template <class X>
using element_of = typename decltype(detail::traits_of_any(std::declval<std::remove_reference_t<X>*>()))::element;
template <class X>
inline constexpr int rank_of = decltype(detail::traits_of_any(std::declval<std::remove_reference_t<X>*>()))::rank;

template <class... Xs>
inline constexpr int broadcast_rank = std::max({rank_of<Xs>...});

/// Operands of which at least one is an array.
template <class... Xs>
concept array_arguments = (array_operand<Xs> || ...) && ((array_operand<Xs> || storable<std::remove_cvref_t<Xs>>)&&...);

/// A buffer or a strided view, whose views are of the same memory.
template <class X>
concept in_memory = buffer_like<std::remove_cvref_t<X>> || requires(X x) { x.erased_layout(); };

template <class T, int Rank>
std::type_identity<T> access_to(const buffer<T, Rank>*);
template <class T, int Rank>
std::type_identity<T> access_to(const strided<T, Rank>*);

template <class X>
consteval auto access_type() {
    if constexpr (in_memory<X>)
        return decltype(detail::access_to(std::declval<std::remove_reference_t<X>*>())){};
    else
        return a_type<const element_of<X>>;
}

template <class X>
arrays::subscript erase_subscript(const X& x) {
    using kind = arrays::subscript::kind;
    if constexpr (std::is_same_v<X, cut>)
        return {kind::range, x};
    else if constexpr (std::is_same_v<X, every_t>)
        return {kind::range, x(1)};
    else if constexpr (std::is_same_v<X, new_axis_t>)
        return {kind::new_axis, cut(0)};
    else if constexpr (std::is_integral_v<X> && !std::is_same_v<X, bool>)
        return {kind::index, cut(std::cmp_less(+x, INT64_MAX) ? static_cast<std::int64_t>(x) : INT64_MAX)};
    else
        static_assert(never<X>,
                      "a subscript is an integer, a cut, every or new_axis: for an array of them, write take");
}

/// What buffers, kernels and algorithms ask of array expressions. See runtime/detail/array_operand.hpp.
struct array_graphs {
    /// The element type, which is `const` unless `X` can be written.
    template <class X>
    using access = typename decltype(access_type<X>())::type;

    template <in_memory X>
    static arrays::any_strided layout_of(const X& x, [[maybe_unused]] location where) {
        if constexpr (buffer_like<X>)
            return arrays::layout_of(erase_input(x), where);
        else
            return x.erased_layout();
    }

    template <class X>
    static any_expression of(X&& x, [[maybe_unused]] location where) {
        if constexpr (in_memory<X>) {
            return arrays::graph_of(layout_of(x, where), where);
        } else if constexpr (requires { x.erased_graph(); }) {
            static_cast<void>(x.erased_shape(where));
            return std::forward<X>(x).erased_graph();
        } else if constexpr (array_operand<X>) {
            return arrays::graph_of(x.erased(), where);
        } else if constexpr (storable<std::remove_cvref_t<X>>) {
            return arrays::graph_of(typed_value{&x, type_of<element_of<X>>()});
        } else {
            return std::move(x.graph);
        }
    }

    /// `x` as `T`s, where C++ would convert them implicitly.
    template <class T, class X>
    static any_expression converted(X&& x, location where);

    static void assign(any_buffer& to, any_expression value, location where) {
        arrays::assign(to, std::move(value), where);
    }

    /// Ends a compound assignment to `object`, which is an `X`.
    template <class X>
    static void store(const void* object, any_expression value, location where) {
        using plain = std::remove_cvref_t<X>;
        const plain& target = *static_cast<const plain*>(object);
        if constexpr (!std::is_const_v<access<X>>)
            arrays::assign(layout_of(target, where), std::move(value), where);
        else if constexpr (std::is_same_v<X, expression<element_of<X>, rank_of<X>>&>)
            const_cast<plain&>(target) = plain(std::move(value));
        else
            static_assert(never<X>, "this array is read-only: only a buffer, a view of one, or a variable can change");
    }

    template <class X, class... Subscripts>
    static auto select(X&& x, location where, const Subscripts&... subscripts) {
        constexpr int added = (0 + ... + std::is_same_v<Subscripts, new_axis_t>);
        constexpr int dropped = (0 + ... + std::is_integral_v<Subscripts>);
        static_assert(static_cast<int>(sizeof...(Subscripts)) - added <= rank_of<X>,
                      "there are more subscripts than the array has dimensions");
        constexpr int rank = std::max(rank_of<X> + added - dropped, 0);
        const std::array<arrays::subscript, sizeof...(Subscripts)> all{detail::erase_subscript(subscripts)...};
        if constexpr (in_memory<X>)
            return strided<access<X>, rank>(arrays::select(layout_of(x, where), all, where));
        else
            return expression<element_of<X>, rank>(arrays::select(of(std::forward<X>(x), where), all, where));
    }

    template <class X>
    static any_buffer passed(X&& x, location where) {
        if constexpr (in_memory<X>)
            return arrays::passed(x.erased_layout(), where);
        else
            return arrays::passed(of(std::forward<X>(x), where), where);
    }

    template <class X>
    static any_view view(const X& x, location where) {
        return arrays::view_of(of(x, where), where);
    }

    // In operators.hpp.
    template <ir::op Op, class A, class B>
    static auto apply(A&& a, B&& b, location where);
    template <ir::op Op, class T, int Rank, class B>
    static void update(changed_array<T, Rank>& a, B&& b);
    template <class T, int Rank, int Other>
    static auto equal(located_array<T, Rank>& a, located_array<T, Other>& b);
    template <class A, class B>
    static auto short_circuit(A&& a, bool stops_at, B&& b, location where);

    // In products.hpp.
    template <class A, class B>
    static auto product(A&& a, B&& b, location where);
    template <class X>
    static auto spectrum(algorithms::direction way, X&& x, std::span<const int> axes, location where);
    template <class X>
    static auto half_spectrum(X&& x, std::span<const int> axes, location where);
    template <class X>
    static auto from_half_spectrum(X&& x, std::span<const int> axes, std::optional<std::int64_t> length,
                                   location where);
    template <class Entry, class B>
    static auto sparse_product(const sparse_matrix<Entry>& a, B&& b, location where);
};

/// `f` of each element, where `f` is a function of the language. One that `IsFixed` is empty, and does nothing but call
/// the language's own functions.
template <bool IsFixed, class F, class... Xs>
auto map_elements(const F& f, location where, Xs&&... xs) {
    using T = typename decltype(traced_result<F, val<element_of<Xs>>...>())::type;
    any_expression inputs[] = {array_graphs::of(std::forward<Xs>(xs), where)...};
    static_assert(!IsFixed || std::is_empty_v<F>);
    any_function erased = erase_function<T, val<element_of<Xs>>...>(f);
    erased.is_fixed = IsFixed;
    return expression<T, broadcast_rank<Xs...>>(arrays::call(erased, inputs, where));
}

/// Lasts for ever, as a fixed function must.
template <class F>
inline constexpr F fixed_function{};

template <class F, class... Xs>
auto map_fixed(location where, Xs&&... xs) {
    return detail::map_elements<true>(fixed_function<F>, where, std::forward<Xs>(xs)...);
}

template <class T>
struct converting_to {
    template <class X>
    val<T> operator()(const X& x) const {
        return x;
    }
};

template <class T, class X>
any_expression array_graphs::converted(X&& x, location where) {
    using from = element_of<X>;
    if constexpr (std::is_same_v<from, T>)
        return of(std::forward<X>(x), where);
    else if constexpr (!converts<from, T>)
        static_assert(never<X>, "these elements do not convert to the type that is needed: write cast<T>(x)");
    else if constexpr (optional_value<T> || variant_value<T>)
        return detail::map_fixed<converting_to<T>>(where, std::forward<X>(x)).erased_graph();
    else
        return arrays::convert(of(std::forward<X>(x), where), type_of<T>(), where);
    return {};
}

}  // namespace detail
}  // namespace quoth
