// How `std::optional` and `std::variant` are described to the tree. The standard leaves their layouts open, so those
// are measured.
#pragma once

#include <quoth/dsl/types.hpp>

#include <new>
#include <optional>
#include <variant>

namespace quoth::detail {

struct sum_layout {
    std::size_t size, align;
    /// The tag of an object with the given bytes.
    std::size_t (*tag_of)(const std::byte* object);
    /// Where it keeps its first alternative, which it holds. In libc++ that may follow an empty base.
    const void* (*held_by)(const std::byte* object);
};

template <class T>
const T* object_at(const std::byte* bytes) {
    return std::launder(reinterpret_cast<const T*>(bytes));
}

ir::type_ref optional_type(ir::type_ref value, const sum_layout& host);
ir::type_ref variant_type(const std::vector<ir::type_ref>& alternatives, const sum_layout& host);
ir::type_ref empty_type(std::string name, std::size_t size, std::size_t align);

/// A class with no members, such as an alternative that is only a tag.
template <class T>
struct reflect_empty {
    static constexpr form kind = form::structure;
    static constexpr std::size_t count = 0;
    static ir::type_ref describe() { return empty_type(reflect<T>::name, sizeof(T), alignof(T)); }
};

template <>
struct reflect<std::monostate> : reflect_empty<std::monostate> {
    static constexpr const char* name = "monostate";
};

template <class T>
inline constexpr bool well_made<std::optional<T>> = parts_cross<T>;
template <class... Ts>
inline constexpr bool well_made<std::variant<Ts...>> = parts_cross<Ts...>;

template <class T>
struct reflect<std::optional<T>> {
    static_assert(crosses<stored_t<T>>());
    static constexpr form kind = form::optional;
    static constexpr std::size_t count = 0;
    using held = stored_t<T>;

    static ir::type_ref describe() {
        using host = std::optional<T>;
        const auto tag_of = [](const std::byte* object) -> std::size_t {
            return object_at<host>(object)->has_value() ? 1 : 0;
        };
        const auto held_by = [](const std::byte* object) -> const void* {
            return std::addressof(**object_at<host>(object));
        };
        return optional_type(type_of<held>(), {sizeof(host), alignof(host), tag_of, held_by});
    }
};

template <class... Ts>
struct reflect<std::variant<Ts...>> {
    static_assert((crosses<stored_t<Ts>>() && ...));
    static constexpr form kind = form::variant;
    static constexpr std::size_t count = 0;

    static ir::type_ref describe() {
        using host = std::variant<Ts...>;
        const auto tag_of = [](const std::byte* object) { return object_at<host>(object)->index(); };
        const auto held_by = [](const std::byte* object) -> const void* {
            return std::get_if<0>(object_at<host>(object));
        };
        return variant_type({type_of<stored_t<Ts>>()...}, {sizeof(host), alignof(host), tag_of, held_by});
    }
};

template <class T>
concept optional_value = form_of<T> == form::optional;

template <class T>
concept variant_value = form_of<T> == form::variant;

template <class Variant, std::size_t I>
using alternative_t = stored_t<std::variant_alternative_t<I, Variant>>;

inline constexpr std::size_t no_index = std::variant_npos;

/// The index of the one that is true, if just one is.
template <std::size_t N>
constexpr std::size_t only_index(const bool (&holds)[N]) {
    std::size_t found = no_index, count = 0;
    for (std::size_t i = 0; i < N; ++i)
        if (holds[i]) found = i, ++count;
    return count == 1 ? found : no_index;
}

/// The index of `T` in the variant, if it is there just once.
template <class T, class Variant>
inline constexpr std::size_t index_in = no_index;
template <class T, class... Ts>
inline constexpr std::size_t index_in<T, std::variant<Ts...>> = only_index({std::is_same_v<T, stored_t<Ts>>...});

}  // namespace quoth::detail
