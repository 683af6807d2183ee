#pragma once

#include <quoth/dsl/values.hpp>

#include <boost/hana/accessors.hpp>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/at.hpp>
#include <boost/hana/first.hpp>
#include <boost/hana/second.hpp>
#include <boost/hana/unpack.hpp>
#include <boost/preprocessor/comparison/equal.hpp>
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

namespace quoth::detail {

template <class S, class Accessor>
using accessed_t = stored_t<std::remove_reference_t<decltype(boost::hana::second(Accessor{})(std::declval<S&>()))>>;

template <class S, class... Accessors>
std::tuple<accessed_t<S, Accessors>...>* member_types(const boost::hana::tuple<Accessors...>&);

/// Says why the struct cannot cross with the members that are listed at `Offsets`, if it cannot.
template <class S, std::size_t... Offsets>
consteval bool is_sound_struct() {
    constexpr bool parts_cross = []<std::size_t... I>(std::index_sequence<I...>) {
        return (crosses<part_t<S, I>>() && ...);
    }(std::make_index_sequence<sizeof...(Offsets)>{});
    constexpr bool ordered = [] {
        std::size_t least = 0;
        return ((Offsets >= least && (least = Offsets + 1) != 0) && ...);
    }();
    if constexpr (std::is_polymorphic_v<S>)
        static_assert(never<S>, "a type with a virtual function cannot cross to the device: use a plain struct");
    else if constexpr (!std::is_trivially_destructible_v<S>)
        static_assert(never<S>, "a type with a destructor cannot cross to the device, which copies only its bytes");
    else if constexpr (reflect<S>::template has_more_members<S>)
        static_assert(never<S>, "a member is left out of QUOTH_STRUCT: list them all");
    else if constexpr (!ordered)
        static_assert(never<S>, "QUOTH_STRUCT must list the members once each, in the order of their declaration");
    else
        reflect<S>::template bind_members<S>(nullptr);
    return parts_cross;
}

/// Reflects a struct that Hana has adapted. `Offsets` are those of its members.
template <class S, std::size_t... Offsets>
struct reflect_struct {
    static constexpr form kind = form::structure;
    static constexpr std::size_t count = sizeof...(Offsets);
    template <std::size_t I>
    using part = std::tuple_element_t<I, std::remove_pointer_t<decltype(member_types<S>(boost::hana::accessors<S>()))>>;

    static ir::type_ref describe() {
        return boost::hana::unpack(boost::hana::accessors<S>(), []<class... Accessors>(Accessors... each) {
            return ir::record_type(
                reflect<S>::name, {{boost::hana::first(each).c_str(), type_of<accessed_t<S, Accessors>>(), Offsets}...},
                sizeof(S), alignof(S));
        });
    }

    static consteval bool sound() { return is_sound_struct<S, Offsets...>(); }
};

}  // namespace quoth::detail

/// Lets a struct of up to 40 members cross to the device. Write it at global scope, with all members in order:
/// `QUOTH_STRUCT(particle, pos, mass, alive);`, or with none for an empty one. A type with a comma in its name needs an
/// alias.
#define QUOTH_STRUCT(...)                                                                           \
    BOOST_PP_IIF(BOOST_PP_EQUAL(BOOST_PP_VARIADIC_SIZE(__VA_ARGS__), 1), QUOTH_DETAIL_EMPTY_STRUCT, \
                 QUOTH_DETAIL_STRUCT)                                                               \
    (BOOST_PP_CAT(quoth_struct_, __COUNTER__), __VA_ARGS__)

#define QUOTH_DETAIL_OFFSET(r, S, member) , offsetof(S, member)
#define QUOTH_DETAIL_BRACES(r, S, member) \
    , {}
#define QUOTH_DETAIL_BIND(r, S, member) , member(quoth_at.at(offsetof(S, member)))
#define QUOTH_DETAIL_DECLARE(r, S, member) QuothKind<quoth::detail::stored_t<decltype(S::member)>> member;
#define QUOTH_DETAIL_FOR_MEMBERS(macro, S, ...) BOOST_PP_SEQ_FOR_EACH(macro, S, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))

// The alias `S` keeps the type's name from being looked up in Hana's namespace or in ours. A structured binding catches
// a forgotten member in a struct that is no aggregate.
// clang-format off
#define QUOTH_DETAIL_QUIETLY                                                                                          \
    _Pragma("GCC diagnostic push")                                                                                    \
    _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")                                                          \
    _Pragma("GCC diagnostic ignored \"-Wshadow\"")

#define QUOTH_DETAIL_MEMBER_CHECKS(...)                                                                               \
    template <class QuothSelf>                                                                                        \
    static constexpr bool has_more_members = std::is_aggregate_v<QuothSelf> &&                                        \
        requires { QuothSelf{{} QUOTH_DETAIL_FOR_MEMBERS(QUOTH_DETAIL_BRACES, ~, __VA_ARGS__)}; };                    \
    template <class QuothSelf>                                                                                        \
    static constexpr void bind_members(const QuothSelf* quoth_self) {                                                 \
        if (quoth_self != nullptr) { [[maybe_unused]] const auto& [__VA_ARGS__] = *quoth_self; }                      \
    }

#define QUOTH_DETAIL_SYMBOLIC_MEMBERS(S, ...)                                                                         \
    explicit members(quoth::detail::ref quoth_at)                                                                     \
        : QuothBase(quoth_at) QUOTH_DETAIL_FOR_MEMBERS(QUOTH_DETAIL_BIND, S, __VA_ARGS__) {}                          \
    QUOTH_DETAIL_FOR_MEMBERS(QUOTH_DETAIL_DECLARE, S, __VA_ARGS__)

#define QUOTH_DETAIL_STRUCT(S, type, ...)                                                                             \
    using S = type;                                                                                                   \
    BOOST_HANA_ADAPT_STRUCT(S, __VA_ARGS__);                                                                          \
    QUOTH_DETAIL_QUIETLY                                                                                              \
    template <>                                                                                                       \
    struct quoth::detail::reflect<S>                                                                                  \
        : quoth::detail::reflect_struct<S QUOTH_DETAIL_FOR_MEMBERS(QUOTH_DETAIL_OFFSET, S, __VA_ARGS__)> {            \
        static constexpr const char* name = #type;                                                                    \
        QUOTH_DETAIL_MEMBER_CHECKS(__VA_ARGS__)                                                                       \
    };                                                                                                                \
    template <class QuothSelf, template <class> class QuothKind, class QuothBase>                                     \
    struct quoth::detail::members<QuothSelf, QuothKind, QuothBase, S> : QuothBase {                                   \
        QUOTH_DETAIL_SYMBOLIC_MEMBERS(S, __VA_ARGS__)                                                                 \
    };                                                                                                                \
    _Pragma("GCC diagnostic pop")                                                                                     \
    static_assert(quoth::detail::reflect<S>::sound())

#define QUOTH_DETAIL_EMPTY_STRUCT(S, type)                                                                            \
    using S = type;                                                                                                   \
    template <>                                                                                                       \
    struct quoth::detail::reflect<S> : quoth::detail::reflect_empty<S> {                                              \
        static constexpr const char* name = #type;                                                                    \
    };                                                                                                                \
    static_assert(std::is_empty_v<S>, "a member is left out of QUOTH_STRUCT: list them all")
// clang-format on
