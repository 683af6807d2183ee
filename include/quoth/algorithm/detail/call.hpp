// What the typed headers hand to the algorithms, which are compiled once, into the library.
#pragma once

#include <quoth/quoth.hpp>

namespace quoth::detail {

/// A buffer whose element type is known only at run time.
struct typed_buffer {
    any_buffer elements;
    ir::type_ref type = nullptr;
    /// Of zipped buffers: one for each member of the tuples. `elements` are then those of the first.
    std::vector<typed_buffer> members{};

    [[nodiscard]] const detail::shape& shape() const { return elements.shape; }
    [[nodiscard]] std::size_t size() const { return elements.shape.size(); }
    /// The same elements, as one dimension that counts from 0.
    [[nodiscard]] typed_buffer flat() const { return slice(0, size()); }
    /// `count` of them, from the one that is `first` in that order.
    [[nodiscard]] typed_buffer slice(std::size_t first, std::size_t count) const;
};

template <class T, int Rank>
typed_buffer erase_input(const buffer<T, Rank>& in) {
    return {in.erased(), type_of<std::remove_const_t<T>>()};
}

template <class X>
concept zipped_output = requires(const X& x) { x.erased_members(location{}); };

/// What an algorithm writes: a buffer, a strided view, or several of those zipped.
template <class X>
concept output = buffer_like<X> || (lazy_operand<X> && requires(const X& x) { x.erased_layout(); }) || zipped_output<X>;

template <output X>
using written_t = typename X::value_type;

template <class T, int Rank>
std::is_const<T> has_const_elements(const buffer<T, Rank>&);

template <output X>
constexpr bool is_read_only() {
    if constexpr (buffer_like<X>)
        return decltype(detail::has_const_elements(std::declval<X>()))::value;
    else if constexpr (zipped_output<X>)
        return X::has_read_only_member();
    else
        return std::is_const_v<typename graphs<X>::template access<X>>;
}

/// A strided view that has gaps gives a dense stand-in.
template <output X>
typed_buffer erase_output(const X& out, [[maybe_unused]] location where) {
    static_assert(!is_read_only<X>(), "an algorithm's output cannot be a read-only buffer");
    if constexpr (buffer_like<X>)
        return erase_input(out);
    else if constexpr (zipped_output<X>)
        return out.erased_members(where);
    else
        return {graphs<X>::passed(out, where), type_of<written_t<X>>()};
}

/// A host value whose type is known only at run time. It refers to the caller's.
struct typed_value {
    const void* bytes = nullptr;
    ir::type_ref type = nullptr;
};

template <class T>
typed_value erase_value(const T& x) {
    return {&x, type_of<T>()};
}

/// The library converts at run time, so what C++ would not convert is refused here.
template <class From, class To>
consteval bool elements_convert() {
    static_assert(converts<From, std::remove_const_t<To>>,
                  "the input's elements do not convert to the type of the result: convert them with mapped");
    return true;
}

template <class T>
consteval bool holds_positions() {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool>, "indices, offsets and positions are integers");
    return true;
}

/// Stands where the user passed no `on(...)`.
struct unordered {};

template <class X>
concept ordering = std::is_same_v<X, on> || std::is_same_v<X, unordered>;

/// The user's line, and the queue and events that the call was given, if any.
struct call_site {
    location where;
    const on* order = nullptr;
};

/// `tail` are the arguments that may be an `on(...)`.
template <class... Tail>
call_site site_of(location where, const Tail&... tail) {
    call_site site{where};
    const auto look = [&]<class X>([[maybe_unused]] const X& x) {
        if constexpr (std::is_same_v<X, on>) site.order = &x;
    };
    (look(tail), ...);
    return site;
}

/// What a call with no result returns: its event if `on(...)` is among the `Tail` of its arguments.
template <class... Tail>
using outcome_t = std::conditional_t<(std::is_same_v<Tail, on> || ...), event, void>;

}  // namespace quoth::detail
