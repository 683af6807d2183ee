// Running a kernel's lambda once, on symbolic parameters.
#pragma once

#include <quoth/dsl/detail/bundles.hpp>
#include <quoth/dsl/detail/signature.hpp>

#include <memory>
#include <string>

namespace quoth::detail {

namespace ir {
struct tree;
}

enum class parameter_kind { value, array, out_array, local_array, texture, sampler };

/// One of a kernel's parameters after the range, or a leaf of one that is a bundle.
struct parameter_type {
    parameter_kind kind = parameter_kind::value;
    ir::type_ref type = nullptr;
    int rank = 0;
    bool read_only = false;
};

/// Describes the types of a quotation, which must cross.
struct reflected_types {
    template <class T>
    static ir::type_ref of() {
        return type_of<T>();
    }
};

template <class Param, class Types = reflected_types>
parameter_type parameter_type_of() {
    if constexpr (array_like<Param>) {
        using traits = array_traits<Param>;
        using T = typename traits::element;
        constexpr bool plain = std::is_same_v<Param, decltype(as_plain_array(std::declval<Param>()))>;
        constexpr bool out = std::is_same_v<Param, out_array<T, traits::rank>>;
        static_assert(
            plain || out || std::is_same_v<Param, local_array<T>>,
            "declare this array in the kernel's body: a parameter is an array, out_array or flat local_array");
        constexpr auto kind = plain ? parameter_kind::array
                              : out ? parameter_kind::out_array
                                    : parameter_kind::local_array;
        return {kind, Types::template of<T>(), traits::rank, traits::read_only};
    } else if constexpr (texture_like<Param>) {
        using traits = texture_traits<Param>;
        return {parameter_kind::texture, type_of<texel_t<typename traits::pixel>>(), traits::rank, traits::read_only};
    } else if constexpr (std::is_same_v<Param, val<value_t<Param>>>) {
        return {parameter_kind::value, Types::template of<value_t<Param>>()};
    } else {
        static_assert(never<Param>, "after the range, a kernel's parameters are val<T>, arrays, textures, or plain "
                                    "structs of up to 32 of those");
        return {};
    }
}

/// Where a leaf is among a lambda's parameters.
struct leaf_path {
    std::size_t parameter = 0;
    std::string members{};  ///< "2.1", counted from 1; empty outside a bundle.
    std::string suffix{};   ///< "_clock_dt".

    [[nodiscard]] leaf_path into(std::size_t member, std::string_view name) const;
};

/// A kernel's parameters, with its bundles taken apart.
struct parameter_list {
    std::vector<parameter_type> types;
    std::vector<leaf_path> paths;

    void add(const parameter_type& type, const leaf_path& path);

    template <class Param, class Types = reflected_types>
    void add(const leaf_path& path) {
        if constexpr (bundle_like<Param>)
            with_member_indices<Param>([&]<std::size_t... I>() {
                (add<member_t<Param, I>, Types>(path.into(I, member_name<Param, I>())), ...);
            });
        else
            add(parameter_type_of<Param, Types>(), path);
    }
};

template <class... All>
inline constexpr bool starts_with_range = false;
template <int Rank, class... Rest>
inline constexpr bool starts_with_range<basic_range<Rank>, Rest...> = true;

struct kernel_header {
    std::string_view name;
    std::span<const std::string> parameter_names;  ///< Empty for the default ones.
    int rank = 1;
    std::span<const parameter_type> parameters;
    location where;
    std::span<const leaf_path> paths{};  ///< For each of `parameters`; may be empty if there is no bundle.
};

using kernel_body = callback<void(const range_spec&, const ref*)>;

std::shared_ptr<ir::tree> trace_kernel(const kernel_header& header, kernel_body body);

template <class Range, class... Params, class Body>
std::shared_ptr<ir::tree> trace(std::string_view name, std::span<const std::string> parameter_names, Body& body,
                                location where) {
    parameter_list leaves;
    [[maybe_unused]] std::size_t position = 0;
    (leaves.add<Params>({position++}), ...);
    if constexpr (((leaf_parameter<Params> || bundle_like<Params>)&&...)) {
        struct caller {
            caller(Body& called, Range r, Params... each) { called(r, each...); }
        };
        // Braces assemble the parameters in their order.
        const auto run = [&body](const range_spec& range, [[maybe_unused]] const ref* next) {
            caller{body, Range(range), assemble<Params>(next)...};
        };
        return trace_kernel({name, parameter_names, range_rank<Range>, leaves.types, where, leaves.paths}, run);
    } else {
        return nullptr;  // `parameter_type_of` has said why.
    }
}

}  // namespace quoth::detail
