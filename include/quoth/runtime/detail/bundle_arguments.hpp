// The arguments for a bundle: an aggregate or a tuple, with one for each member.
#pragma once

#include <quoth/runtime/arguments.hpp>

#include <boost/preprocessor/stringize.hpp>

namespace quoth::detail {

// A message cannot be computed, so there is one for each position.
#define QUOTH_DETAIL_REFUSE_MEMBER(z, n, data) \
    static_assert(Position != (n),             \
                  "member " BOOST_PP_STRINGIZE(n) " of the argument does not suit member " BOOST_PP_STRINGIZE(n) " of its bundle in kind, element type, rank or constness");
template <std::size_t Position, class Wanted, class Given>
void refuse_member() {
    BOOST_PP_REPEAT_FROM_TO(1, QUOTH_DETAIL_MEMBERS_LIMIT, QUOTH_DETAIL_REFUSE_MEMBER, ~)
}
#undef QUOTH_DETAIL_REFUSE_MEMBER

template <class Bundle, class X>
concept has_members_of = size_as_tuple<std::remove_cvref_t<X>>() == size_as_tuple<Bundle>();

template <class Param, class X>
consteval bool suits_member() {
    if constexpr (bundle_like<Param>)
        return has_members_of<Param, X>;
    else
        return suits_parameter<Param, X>();
}

template <class Param, bool Kept, class X>
auto leaf_arguments(X&& x, location where);

template <class Param, bool Kept, std::size_t Position, class X>
auto member_arguments(X&& x, location where) {
    if constexpr (suits_member<Param, X>())
        return leaf_arguments<Param, Kept>(std::forward<X>(x), where);
    else
        return refuse_member<Position, Param, X>(), std::tuple<>();
}

/// A tuple of what `make_argument` gives for each leaf of the parameter.
template <class Param, bool Kept, class X>
auto leaf_arguments(X&& x, location where) {
    if constexpr (!bundle_like<Param>) {
        return std::tuple(make_argument<Param, Kept>(std::forward<X>(x), where));
    } else if constexpr (has_members_of<Param, X>) {
        const auto members = members_of(std::forward<X>(x));
        return with_member_indices<Param>([&]<std::size_t... I>() {
            using all = std::remove_const_t<decltype(members)>;
            return std::tuple_cat(member_arguments<member_t<Param, I>, Kept, I + 1>(
                static_cast<std::tuple_element_t<I, all>>(std::get<I>(members)), where)...);
        });
    } else {
        static_assert(never<X>, "a bundle takes a plain struct or a tuple with as many members as it has itself");
        return std::tuple<>();
    }
}

}  // namespace quoth::detail
