#pragma once

#include <quoth/dsl/struct.hpp>

#include <boost/preprocessor/stringize.hpp>

namespace quoth::detail {

/// "vec3_float". An argument that cannot cross is null.
std::string instance_name(std::string_view of_template, std::initializer_list<ir::type_ref> arguments);

template <class T>
ir::type_ref type_if_storable() {
    if constexpr (storable<T>)
        return type_of<stored_t<T>>();
    else
        return nullptr;
}

/// Reflects an instance of a template, whose members have the types of the tuple `Parts`, and lie at `Offsets`.
template <class S, class Parts, std::size_t... Offsets>
struct reflect_instance;

template <template <class...> class Template, class... Arguments, class... Parts, std::size_t... Offsets>
struct reflect_instance<Template<Arguments...>, std::tuple<void, Parts...>, Offsets...> {
    using instance = Template<Arguments...>;
    static constexpr form kind = form::structure;
    static constexpr std::size_t count = sizeof...(Offsets);
    template <std::size_t I>
    using part = std::tuple_element_t<I, std::tuple<Parts...>>;

    static ir::type_ref describe() {
        static_assert(is_sound_struct<instance, Offsets...>());
        const char* const* name = reflect<instance>::names;
        const std::string own = instance_name(*name, {type_if_storable<Arguments>()...});
        return ir::record_type(own, {{*++name, type_of<Parts>(), Offsets}...}, sizeof(instance), alignof(instance));
    }
};

template <class... Arguments>
concept over_symbolic = ((symbolic<Arguments> || lifted<Arguments>) || ...);

template <class Argument>
using plain_argument_t = std::conditional_t<over_symbolic<Argument>, value_t<Argument>, Argument>;

}  // namespace quoth::detail

/// Lets every instance of a template with type parameters cross, as QUOTH_STRUCT does a struct:
/// `QUOTH_TEMPLATE_STRUCT(vec3, x, y, z);`. A symbolic `vec3<float>` then converts to `vec3<var<float>>` and back, so
/// the template's operators and member functions run on the device.
#define QUOTH_TEMPLATE_STRUCT(name, ...) \
    QUOTH_DETAIL_TEMPLATE_STRUCT(BOOST_PP_CAT(quoth_template_, __COUNTER__), name, __VA_ARGS__)

#define QUOTH_DETAIL_TYPE(r, S, member) , quoth::detail::stored_t<decltype(S::member)>
#define QUOTH_DETAIL_NAME(r, S, member) , BOOST_PP_STRINGIZE(member)

// clang-format off
#define QUOTH_DETAIL_TEMPLATE_STRUCT(S, name, ...)                                                                    \
    template <class... QuothTs>                                                                                       \
    using S = name<QuothTs...>;                                                                                       \
    QUOTH_DETAIL_QUIETLY                                                                                              \
    template <class... QuothTs>                                                                                       \
        requires(!quoth::detail::over_symbolic<QuothTs...>)                                                           \
    struct quoth::detail::reflect<S<QuothTs...>>                                                                      \
        : quoth::detail::reflect_instance<                                                                            \
              S<QuothTs...>, std::tuple<void QUOTH_DETAIL_FOR_MEMBERS(QUOTH_DETAIL_TYPE, S<QuothTs...>, __VA_ARGS__)> \
              QUOTH_DETAIL_FOR_MEMBERS(QUOTH_DETAIL_OFFSET, S<QuothTs...>, __VA_ARGS__)> {                            \
        static constexpr const char* names[] = {#name QUOTH_DETAIL_FOR_MEMBERS(QUOTH_DETAIL_NAME, ~, __VA_ARGS__)};   \
        QUOTH_DETAIL_MEMBER_CHECKS(__VA_ARGS__)                                                                       \
    };                                                                                                                \
    template <class... QuothTs>                                                                                       \
        requires(quoth::detail::over_symbolic<QuothTs...>)                                                            \
    struct quoth::detail::value_of<S<QuothTs...>> {                                                                   \
        using type = S<quoth::detail::plain_argument_t<QuothTs>...>;                                                  \
        template <class QuothSelf>                                                                                    \
        static auto members_of(QuothSelf& quoth_self) {                                                               \
            auto& [__VA_ARGS__] = quoth_self;                                                                         \
            return std::tie(__VA_ARGS__);                                                                             \
        }                                                                                                             \
    };                                                                                                                \
    template <class QuothSelf, template <class> class QuothKind, class QuothBase, class... QuothTs>                   \
    struct quoth::detail::members<QuothSelf, QuothKind, QuothBase, S<QuothTs...>> : QuothBase {                       \
        QUOTH_DETAIL_SYMBOLIC_MEMBERS(QuothSelf, __VA_ARGS__)                                                         \
    };                                                                                                                \
    _Pragma("GCC diagnostic pop")                                                                                     \
    static_assert(true)
// clang-format on
