// The members of a plain aggregate that no macro lists.
#pragma once

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>

#include <string_view>
#include <tuple>
#include <utility>

// One more than the most members that an aggregate may have.
#define QUOTH_DETAIL_MEMBERS_LIMIT 33

namespace quoth::detail {

inline constexpr std::size_t most_members = QUOTH_DETAIL_MEMBERS_LIMIT - 1;

/// Initialises any member. It is qualified so that it neither ties with a constructor that takes anything, nor serves
/// one that asks what it converts to.
struct any_member {
    template <class T>
    operator T&() const&&;
};

template <class T, class Member, std::size_t... I>
consteval bool takes_members(std::index_sequence<I...>) {
    return requires { T{(static_cast<void>(I), Member{})...}; };
}

/// The most initialisers that the aggregate takes; 0 if there is no such number up to one past the limit.
template <class T, std::size_t N = 1, std::size_t Found = 0>
consteval std::size_t member_count() {
    constexpr bool takes = takes_members<T, any_member>(std::make_index_sequence<N>{});
    constexpr std::size_t most = takes ? N : Found;
    if constexpr (N > most_members || (!takes && Found != 0))
        return most;
    else
        return member_count<T, N + 1, most>();
}

/// A member of a `Whole&&`, as `std::get` would give it.
template <class Whole, class Declared, class Member>
constexpr decltype(auto) forward_member(Member& member) {
    if constexpr (std::is_lvalue_reference_v<Whole> || std::is_lvalue_reference_v<Declared>)
        return member;
    else
        return std::move(member);
}

template <std::size_t N>
struct unpacker;

#define QUOTH_DETAIL_FORWARD(z, i, data) forward_member<Whole, decltype(m##i)>(m##i)
#define QUOTH_DETAIL_UNPACKER(z, n, data)                                                \
    template <>                                                                          \
    struct unpacker<n> {                                                                 \
        template <class Whole>                                                           \
        static constexpr auto members(Whole&& whole) {                                   \
            auto& [BOOST_PP_ENUM_PARAMS_Z(z, n, m)] = whole;                             \
            return std::forward_as_tuple(BOOST_PP_ENUM_##z(n, QUOTH_DETAIL_FORWARD, ~)); \
        }                                                                                \
    };
BOOST_PP_REPEAT_FROM_TO(1, QUOTH_DETAIL_MEMBERS_LIMIT, QUOTH_DETAIL_UNPACKER, ~)
#undef QUOTH_DETAIL_UNPACKER
#undef QUOTH_DETAIL_FORWARD

template <class T>
concept tuple_like = requires { std::tuple_size<T>::value; };

/// The number of members of an aggregate or a tuple; 0 for any other type.
template <class T>
consteval std::size_t size_as_tuple() {
    if constexpr (tuple_like<T>)
        return std::tuple_size_v<T>;
    else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>)
        return member_count<T>();
    else
        return 0;
}

/// References to the members of an aggregate or a tuple.
template <class Whole>
constexpr auto members_of(Whole&& whole) {
    using plain = std::remove_cvref_t<Whole>;
    if constexpr (requires { std::get<0>(whole); })
        return std::apply([](auto&&... each) { return std::forward_as_tuple(std::forward<decltype(each)>(each)...); },
                          std::forward<Whole>(whole));
    else
        return unpacker<size_as_tuple<plain>()>::members(std::forward<Whole>(whole));
}

/// Room for a `T`, whose members' addresses are constants.
template <class T>
union unmade {
    constexpr unmade() : nothing() {}
    ~unmade() {}  // NOLINT(*-use-equals-default): that would be deleted.
    char nothing;
    T object;
};
template <class T>
inline const unmade<T> an_unmade{};

/// Clang takes a member's address as a template argument only inside a struct.
template <class T>
struct constant_address {
    const T* of;
};

/// The last name in the compiler's own spelling of `Address`.
template <auto Address>
std::string_view last_name_in() {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    std::string_view text = __PRETTY_FUNCTION__;
    text = text.substr(0, text.rfind('}'));
    text = text.substr(0, text.find_last_of(letters) + 1);
    return text.substr(text.find_last_not_of(letters) + 1);
}

/// The name of member `I`, to show in source and in messages.
template <class T, std::size_t I>
std::string_view member_name() {
    using member = std::remove_cvref_t<std::tuple_element_t<I, decltype(members_of(an_unmade<T>.object))>>;
    return last_name_in<constant_address<member>{__builtin_addressof(std::get<I>(members_of(an_unmade<T>.object)))}>();
}

}  // namespace quoth::detail
