// Running a kernel's lambda once, on symbolic parameters.
#pragma once

#include <quoth/dsl/detail/signature.hpp>

#include <memory>
#include <string>

namespace quoth::detail {

namespace ir {
struct tree;
}

enum class parameter_kind { value, array, out_array, local_array };

/// One of a kernel's parameters after the range.
struct parameter_type {
    parameter_kind kind = parameter_kind::value;
    ir::type_ref type = nullptr;
    int rank = 0;
    bool read_only = false;
};

template <class Param>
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
        return {kind, type_of<T>(), traits::rank, traits::read_only};
    } else {
        static_assert(std::is_same_v<Param, val<value_t<Param>>>,
                      "after the range, a kernel's parameters are val<T>, array, out_array or local_array");
        return {parameter_kind::value, type_of<value_t<Param>>()};
    }
}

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
};

using kernel_body = callback<void(const range_spec&, const ref*)>;

std::shared_ptr<ir::tree> trace_kernel(const kernel_header& header, kernel_body body);

template <class Range, class... Params, class Body>
std::shared_ptr<ir::tree> trace(std::string_view name, std::span<const std::string> parameter_names, Body& body,
                                location where) {
    const std::array<parameter_type, sizeof...(Params)> parameters{parameter_type_of<Params>()...};
    if constexpr ((std::is_constructible_v<Params, ref> && ...)) {
        const auto run = [&body](const range_spec& range, [[maybe_unused]] const ref* at) {
            [&]<std::size_t... I>(std::index_sequence<I...>) {
                [&](Range r, Params... each) { body(r, each...); }(Range(range), Params(at[I])...);
            }(std::index_sequence_for<Params...>{});
        };
        return trace_kernel({name, parameter_names, range_rank<Range>, parameters, where}, run);
    } else {
        return nullptr;  // `parameter_type_of` has said why.
    }
}

}  // namespace quoth::detail
