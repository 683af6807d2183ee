// The same elements in another arrangement. None of these copies anything: each is fused into the kernel that reads it.
#pragma once

#include <quoth/arrays/expression.hpp>

namespace quoth {
namespace detail {

template <class X>
auto with_axes(X&& x, std::span<const int> axes, location where) {
    if constexpr (in_memory<X>)
        return strided<array_graphs::access<X>, rank_of<X>>(
            arrays::transpose(array_graphs::layout_of(x, where), axes, where));
    else
        return expression<element_of<X>, rank_of<X>>(
            arrays::transpose(array_graphs::of(std::forward<X>(x), where), axes, where));
}

template <class S, class Member, class Owner>
std::size_t offset_of_member(Member Owner::*member) {
    alignas(S) static const std::byte room[sizeof(S)] = {};
    return static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&(reinterpret_cast<const S&>(room).*member)) -
                                    room);
}

template <class First, class... Rest>
consteval auto common_element() {
    if constexpr (sizeof...(Rest) == 0)
        return a_type<First>;
    else
        return a_type<common_t<First, typename decltype(common_element<Rest...>())::type>>;
}

}  // namespace detail

/// `x` with its dimensions reversed. That of a buffer or a strided view is a strided view.
template <detail::array_operand X>
auto transposed(X&& x, detail::location where = detail::location::current()) {
    return detail::with_axes(std::forward<X>(x), {}, where);
}

/// Dimension d of the result is dimension `axes[d]` of `x`: `transposed(x, {0, 2, 1})`.
template <detail::array_operand X, std::size_t Rank>
auto transposed(X&& x, const int (&axes)[Rank], detail::location where = detail::location::current()) {
    static_assert(Rank == detail::rank_of<X>, "transposed takes an axis for each dimension of the array");
    return detail::with_axes(std::forward<X>(x), axes, where);
}

/// The elements of `x`, in row-major order, with other extents. One of those may be -1, for all that is left.
template <detail::array_operand X, std::integral... Rest>
auto reshaped(X&& x, detail::whole_number first, Rest... rest) {
    using namespace detail;
    return expression<element_of<X>, 1 + sizeof...(Rest)>(
        arrays::reshape(array_graphs::of(std::forward<X>(x), first.where),
                        {first.value, static_cast<std::int64_t>(rest)...}, first.where));
}

/// One member of each element: `field(grains, &grain::mass)`. That of a buffer or a strided view is a strided view.
template <detail::array_operand X, class Member, class Owner>
    requires std::is_base_of_v<Owner, detail::element_of<X>>
auto field(X&& x, Member Owner::*member, detail::location where = detail::location::current()) {
    using namespace detail;
    using T = stored_t<Member>;
    const std::size_t offset = offset_of_member<element_of<X>>(member);
    if constexpr (in_memory<X>)
        return strided<std::conditional_t<std::is_const_v<array_graphs::access<X>>, const T, T>, rank_of<X>>(
            arrays::member_of(array_graphs::layout_of(x, where), offset, type_of<T>()));
    else
        return expression<T, rank_of<X>>(
            arrays::member_of(array_graphs::of(std::forward<X>(x), where), offset, type_of<T>(), where));
}

/// Element i along `axis` is element `i - by` of `x`, or what lies `beyond` its edge. With `edge::wrap` it is NumPy's
/// `roll`.
template <detail::array_operand X>
auto shifted(X&& x, detail::whole_number axis, detail::whole_number by, edge beyond = edge::wrap) {
    using namespace detail;
    return expression<element_of<X>, rank_of<X>>(
        arrays::shift(array_graphs::of(std::forward<X>(x), axis.where), axis.value, by.value, beyond, axis.where));
}

/// The elements of `x` at `indices` along `axis`, whose place the dimensions of `indices` take. An index outside the
/// axis, a negative one too, is clamped; in checked mode it is a `kernel_error`.
template <detail::array_operand X, detail::array_operand Indices>
auto take(X&& x, Indices&& indices, std::int64_t axis = 0, detail::location where = detail::location::current()) {
    using namespace detail;
    static_assert(integer_like<element_of<Indices>> && !std::is_same_v<element_of<Indices>, bool>,
                  "the indices of take are integers: convert them with cast<int>(x), or select by a mask with cond");
    static_assert(rank_of<X> > 0, "take needs an array with a dimension to take from");
    return expression<element_of<X>, rank_of<X> + rank_of<Indices> - 1>(
        arrays::take(array_graphs::of(std::forward<X>(x), where),
                     array_graphs::of(std::forward<Indices>(indices), where), axis, where));
}

/// The arrays one after another along `axis`, in their common type. Their other extents must agree.
template <detail::array_operand... Xs>
    requires(sizeof...(Xs) > 0)
auto concatenate(detail::whole_number axis, Xs&&... xs) {
    using namespace detail;
    using T = typename decltype(common_element<element_of<Xs>...>())::type;
    static_assert(((rank_of<Xs> == broadcast_rank<Xs...>)&&...),
                  "concatenate takes arrays of one rank: add a dimension with new_axis");
    any_expression parts[] = {array_graphs::converted<T>(std::forward<Xs>(xs), axis.where)...};
    return expression<T, broadcast_rank<Xs...>>(arrays::concatenate(axis.value, parts, axis.where));
}

/// `count` evenly spaced numbers from `first` to `last`, both included. They are doubles if the ends are integers.
template <detail::number First, detail::number Last>
auto linspace(const provider& p, First first, Last last, detail::whole_number count) {
    using namespace detail;
    using common = std::common_type_t<First, Last>;
    using T = std::conditional_t<std::is_integral_v<common>, double, common>;
    const std::size_t n = count.checked("the size of linspace");
    const auto from = static_cast<T>(first), to = n > 1 ? static_cast<T>(last) : from;
    const auto step = static_cast<T>((static_cast<long double>(to) - from) / (n > 1 ? n - 1 : 1));
    return expression<T, 1>(arrays::linspace(p, erase_value(from), erase_value(step), erase_value(to), n, count.where));
}

}  // namespace quoth
