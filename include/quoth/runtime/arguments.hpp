// Checks a launch's arguments against the kernel's parameters at compile time, and erases their types.
#pragma once

#include <quoth/dsl/detail/trace.hpp>
#include <quoth/runtime/image.hpp>

#include <algorithm>

namespace quoth {

/// What `local_memory` returns.
template <class T>
struct local_memory_size {
    std::size_t count = 0;  ///< Of elements.
};

/// The argument for a `local_array<T>` parameter: `count` elements for each group.
template <class T>
local_memory_size<T> local_memory(detail::whole_number count) {
    return {count.checked("the size of local memory")};
}

/// The type of `auto_range`.
struct auto_range_t {};

/// Stands for the range: the shape, and the lower bounds, of the largest array of the highest rank.
inline constexpr auto_range_t auto_range{};

/// A range in OpenCL's own order, fastest dimension first: `ndrange(x, y)` is `_2D(y, x)`.
template <int Rank>
class ndrange {
public:
    /// A size for each dimension.
    template <std::integral... Rest>
    explicit ndrange(detail::whole_number x, Rest... rest) : reversed_(x, rest...) {
        static_assert(1 + sizeof...(Rest) == Rank);
    }

    /// This range, in groups of the given size.
    template <std::integral... Rest>
    [[nodiscard]] ndrange local(detail::whole_number x, Rest... rest) const {
        return ndrange(reversed_.local(x, rest...));
    }
    /// This range, with ids that start at the given values.
    template <std::integral... Offsets>
    [[nodiscard]] ndrange offset(Offsets... first_ids) const {
        return ndrange(reversed_.offset(first_ids...));
    }
    /// This range, rounded up to whole groups.
    [[nodiscard]] ndrange padded() const { return ndrange(reversed_.padded()); }

    /// The same range, row-major.
    operator basic_range<Rank>() const {
        detail::range_spec spec = reversed_.spec();
        std::swap(spec.size[0], spec.size[Rank - 1]);
        std::swap(spec.group[0], spec.group[Rank - 1]);
        std::swap(spec.offset[0], spec.offset[Rank - 1]);
        return basic_range<Rank>(spec);
    }

private:
    explicit ndrange(const basic_range<Rank>& reversed) : reversed_(reversed) {}

    basic_range<Rank> reversed_;
};

/// @private
template <std::integral... Sizes>
ndrange(Sizes...) -> ndrange<sizeof...(Sizes)>;

namespace detail {

/// A launch's first argument, with the user's line.
template <class Range>
struct located_range {
    template <class Given>
    located_range(const Given& given, location at = location::current()) : where(at) {
        if constexpr (std::is_same_v<Given, auto_range_t>)
            spec = {.rank = range_rank<Range>, .automatic = true};
        else if constexpr (std::is_convertible_v<const Given&, Range>)
            spec = static_cast<Range>(given).spec();
        else
            static_assert(never<Given>, "a launch starts with a range, and the range's rank must be the kernel's own");
    }
    range_spec spec;
    location where;
};

/// One argument of a launch. It refers to what the caller passed.
struct argument {
    enum class kind : std::uint8_t { bytes, signed_number, unsigned_number, real_number, buffer, host, local, sampler };
    kind is = kind::bytes;
    union {
        const void* bytes;
        std::int64_t signed_number;
        std::uint64_t unsigned_number;  ///< Also the size of local memory.
        double real_number;
        const any_buffer* buffer;
        const host_ref* host;
        const quoth::sampler* sampler;
    } value{};
    const shape* host_shape = nullptr;
    bool stands_in = false;  ///< It has not the parameter's own type: see `stand_in`.
};

template <class T>
struct held_value {
    T value;
    operator argument() const { return {argument::kind::bytes, {.bytes = &value}}; }
};

/// A strided view or an expression, as dense memory.
struct held_buffer {
    any_buffer dense;
    bool stands_in = false;
    operator argument() const { return {argument::kind::buffer, {.buffer = &dense}, nullptr, stands_in}; }
};

struct held_host {
    host_ref host;
    const shape* given = nullptr;
    bool stands_in = false;
    operator argument() const { return {argument::kind::host, {.host = &host}, given, stands_in}; }
};

/// What existing OpenCL C takes besides the type that `quoth bind` names: `char` for its `char`, a complex number for
/// two reals, and `half` for its bits.
template <class Given, class Wanted>
concept stand_in =
    (std::is_same_v<Given, char> && std::is_same_v<Wanted, std::int8_t>) ||
    (std::is_same_v<Given, std::complex<lane_t<Wanted>>> && std::is_same_v<Wanted, vec<lane_t<Wanted>, 2>>) ||
    (std::is_same_v<lane_t<Given>, half> && std::is_same_v<Wanted, shaped_t<Given, std::uint16_t>>);

template <class T, class X>
auto value_argument(const X& x) {
    if constexpr (stand_in<X, T> && !number<X>)
        return argument{argument::kind::bytes, {.bytes = &x}, nullptr, true};
    else if constexpr (number<T> && any_real<X>)
        return argument{argument::kind::real_number, {.real_number = static_cast<double>(x)}};
    else if constexpr (number<T> && std::is_unsigned_v<X>)
        return argument{argument::kind::unsigned_number, {.unsigned_number = x}};
    else if constexpr (number<T> && integer_like<X>)
        return argument{argument::kind::signed_number, {.signed_number = static_cast<std::int64_t>(x)}};
    else if constexpr (std::is_convertible_v<const X&, T> && !std::is_pointer_v<std::decay_t<X>>)
        return held_value<T>{x};
    else
        static_assert(never<X>, "this argument does not convert to the type of its val<T> parameter");
}

template <class X>
struct array_argument_traits {
    using element = host_element_t<X>;
    static constexpr int rank = 0;
};
template <class T, int Rank>
struct array_argument_traits<shaped_host<T, Rank>> {
    using element = T;
    static constexpr int rank = Rank;
};
template <class T, int Rank>
struct array_argument_traits<buffer<T, Rank>> : array_argument_traits<shaped_host<T, Rank>> {};

/// What a strided view or an expression is to a kernel.
template <class X>
using passed_as = shaped_host<typename graphs<X>::template access<X>, std::max(operand_traits_t<X>::rank, 1)>;

template <class X>
inline constexpr bool is_shaped = false;
template <class T, int Rank>
inline constexpr bool is_shaped<shaped_host<T, Rank>> = true;

template <class Param, class Given>
concept has_stand_ins =
    stand_in<stored_t<typename array_argument_traits<Given>::element>, typename array_traits<Param>::element>;

enum class array_fault { none, element, constness, rank };

template <class Param, class Given>
consteval array_fault fault_of_array() {
    using wanted = array_traits<Param>;
    using element = typename array_argument_traits<Given>::element;
    constexpr int rank = array_argument_traits<Given>::rank;
    if (!std::is_same_v<stored_t<element>, typename wanted::element> && !has_stand_ins<Param, Given>)
        return array_fault::element;
    if (std::is_const_v<element> && !wanted::read_only) return array_fault::constness;
    return rank != 0 && rank != wanted::rank ? array_fault::rank : array_fault::none;
}

template <class Param, class Given>
consteval bool suits_array() {
    constexpr array_fault fault = fault_of_array<Param, Given>();
    if constexpr (fault == array_fault::element)
        static_assert(never<Given>, "the argument's element type is not that of the kernel's array parameter");
    else if constexpr (fault == array_fault::constness)
        static_assert(never<Given>, "the argument is read-only, but the kernel's parameter is not an array<const T>");
    else if constexpr (fault == array_fault::rank)
        static_assert(never<Given>, "the argument's rank is not that of the kernel's array parameter: use reshape");
    return true;
}

template <class Param>
using image_for = image_buffer<typename texture_traits<Param>::pixel, texture_traits<Param>::rank>;

/// Whether `make_argument` takes an `X`, apart from how long that lives.
template <class Param, class X>
consteval bool suits_parameter() {
    using plain = std::remove_cvref_t<X>;
    if constexpr (texture_like<Param>)
        return std::is_same_v<plain, image_for<Param>>;
    else if constexpr (!array_like<Param>)
        return stand_in<plain, value_t<Param>> ||
               (std::is_convertible_v<const plain&, value_t<Param>> && !std::is_pointer_v<std::decay_t<X>>);
    else if constexpr (is_local_array<Param>)
        return std::is_same_v<plain, local_memory_size<typename array_traits<Param>::element>>;
    else if constexpr (buffer_like<plain>)
        return fault_of_array<Param, decltype(as_plain_buffer(std::declval<X>()))>() == array_fault::none;
    else if constexpr (lazy_operand<X>)
        return fault_of_array<Param, passed_as<X>>() == array_fault::none;
    else if constexpr (is_shaped<plain> || host_container<X>)
        return fault_of_array<Param, std::conditional_t<is_shaped<plain>, plain, std::remove_reference_t<X>>>() ==
               array_fault::none;
    else
        return false;
}

/// `Kept` says that the launch runs, or ends, after the call.
template <class Param, bool Kept, class X>
auto make_argument(X&& x, [[maybe_unused]] location where) {
    using plain = std::remove_cvref_t<X>;
    if constexpr (texture_like<Param>) {
        static_assert(suits_parameter<Param, X>(),
                      "a texture parameter takes an image_buffer with the same pixel type and rank");
        if constexpr (suits_parameter<Param, X>())
            return argument{argument::kind::buffer, {.buffer = &x.erased()}};
        else
            return argument{};
    } else if constexpr (std::is_same_v<Param, sampler>) {
        static_assert(std::is_same_v<plain, sampler>, "a sampler parameter takes a quoth::sampler");
        return argument{argument::kind::sampler, {.sampler = &x}};
    } else if constexpr (!array_like<Param>) {
        return value_argument<value_t<Param>>(x);
    } else if constexpr (is_local_array<Param>) {
        static_assert(std::is_same_v<plain, local_memory_size<typename array_traits<Param>::element>>,
                      "a local_array<T> parameter takes local_memory<T>(count), with the same element type");
        return argument{argument::kind::local, {.unsigned_number = x.count}};
    } else if constexpr (buffer_like<plain>) {
        using given = decltype(as_plain_buffer(x));
        static_assert(suits_array<Param, given>());
        return argument{argument::kind::buffer, {.buffer = &x.erased()}, nullptr, has_stand_ins<Param, given>};
    } else if constexpr (lazy_operand<X>) {
        static_assert(suits_array<Param, passed_as<X>>());
        return held_buffer{graphs<X>::passed(std::forward<X>(x), where), has_stand_ins<Param, passed_as<X>>};
    } else if constexpr (is_shaped<plain>) {
        static_assert(suits_array<Param, plain>());
        return held_host{x.host, &x.shape, has_stand_ins<Param, plain>};
    } else if constexpr (host_container<X>) {
        static_assert(suits_array<Param, std::remove_reference_t<X>>());
        static_assert(!Kept || borrowed<X>,
                      "a temporary container would be gone before the kernel runs: name it first");
        return held_host{refer_to(x), nullptr, has_stand_ins<Param, std::remove_reference_t<X>>};
    } else {
        static_assert(never<X>, "an array parameter takes a buffer, or a contiguous container such as a std::vector");
        return argument{};
    }
}

}  // namespace detail
}  // namespace quoth
