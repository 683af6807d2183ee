#pragma once

#include <quoth/dsl/detail/array_handle.hpp>
#include <quoth/dsl/range.hpp>

namespace quoth {
namespace detail {

ref record_element(ref array, ir::indexing how, std::initializer_list<operand> indices, location where);
ref record_array_query(ref array, ir::array_query what, whole_number dimension, ir::type_ref type);
ref record_view(ref array, ir::type_ref element, location where);
/// `contents` are those of a constant array, or what each element of a private one starts as.
ref record_array(ir::space space, ir::type_ref element, std::initializer_list<whole_number> extents,
                 const void* contents = nullptr);
void require_symbolic(const range_spec& range, location where);

/// What goes between an array's square brackets: an integer or the range.
template <int Rank>
struct bracket_index {
    template <class X>
    bracket_index(const X& x, location at = location::current()) : where(at) {
        if constexpr (range_rank<X> == 0) {
            value = located_index(x, at).value;
        } else {
            static_assert(range_rank<X> == Rank,
                          "a[r] needs an array of the range's rank: index with a[r.global_id()] or a(i, j) instead");
            require_symbolic(x.spec(), at);
        }
    }
    operand value;  ///< Has no type for the range.
    location where;
};

}  // namespace detail

/// An array in a kernel, of ranks 1 to 7, row-major; `const T` makes it read-only. As a kernel's parameter it is in
/// global memory. As a function's it is a handle on any array, whatever its address space.
template <class T, int Rank = 1>
class array {
    using plain = std::remove_const_t<T>;
    using number = detail::whole_number;
    static_assert(detail::can_be_held<plain>());
    static_assert(Rank >= 1 && Rank <= detail::ir::max_rank, "an array has 1 to 7 dimensions");

public:
    /// What indexing gives: a value, which can be assigned to unless `T` is const.
    using reference = std::conditional_t<std::is_const_v<T>, val<plain>, basic_element<plain>>;

    /// @private
    explicit array(detail::ref at) : at_(at) {}
    /// @private
    [[nodiscard]] detail::ref handle() const { return at_.get(); }
    /// A read-only handle on a writable array.
    template <class U>
        requires std::is_same_v<const U, T>
    array(const array<U, Rank>& other) : at_(other.handle()) {}

    /// `a[i]` counts through all elements from 0. `a[r]` is the element at this item's ids, and is right at any size.
    reference operator[](detail::bracket_index<Rank> index) const {
        using detail::ir::indexing;
        return reference(index.value.type == nullptr
                             ? detail::record_element(handle(), indexing::range, {}, index.where)
                             : detail::record_element(handle(), indexing::flat, {index.value}, index.where));
    }
    /// The element with an index for each dimension, each counted from its lower bound.
    template <class... Rest>
    reference operator()(detail::located_index first, const Rest&... rest) const {
        static_assert(1 + sizeof...(Rest) == Rank, "a(i, j, ...) takes one index for each dimension of the array");
        return reference(detail::record_element(handle(), detail::ir::indexing::dimensions,
                                                {first.value, detail::located_index(rest).value...}, first.where));
    }

    /// The number of elements. `N` is `int` or a 64-bit integer.
    template <detail::id_type N = int>
    [[nodiscard]] val<N> size() const {
        return ask<N>(detail::ir::array_query::size, 0);
    }
    /// The size of dimension `d`.
    template <detail::id_type N = int>
    [[nodiscard]] val<N> extent(number d) const {
        return ask<N>(detail::ir::array_query::extent, d);
    }
    /// The lowest index of dimension `d`.
    template <detail::id_type N = int>
    [[nodiscard]] val<N> lbound(number d) const {
        return ask<N>(detail::ir::array_query::lbound, d);
    }
    /// The highest index of dimension `d`.
    template <detail::id_type N = int>
    [[nodiscard]] val<N> ubound(number d) const {
        return ask<N>(detail::ir::array_query::ubound, d);
    }

    /// The same bytes, as a flat array of as many whole `U`s as fit. A slice that is not aligned for `U` is refused
    /// at `prepare`.
    template <class U>
    [[nodiscard]] array<std::conditional_t<std::is_const_v<T>, const U, U>> as(
        detail::location where = detail::location::current()) const {
        return array<std::conditional_t<std::is_const_v<T>, const U, U>>(
            detail::record_view(handle(), detail::type_of<std::remove_const_t<U>>(), where));
    }

private:
    template <class N>
    [[nodiscard]] val<N> ask(detail::ir::array_query what, number d) const {
        return val<N>(detail::record_array_query(handle(), what, d, detail::type_of<N>()));
    }

    detail::array_handle at_;
};

/// A parameter whose old contents are not wanted, so a host container is not uploaded for it.
template <class T, int Rank = 1>
class out_array : public array<T, Rank> {
    static_assert(!std::is_const_v<T>, "an out_array is written, so its element type cannot be const");

public:
    /// @private
    explicit out_array(detail::ref at) : array<T, Rank>(at) {}
};

/// An array that the items of a group share. It starts with unspecified contents. As a kernel's parameter, it is
/// sized at launch by `local_memory<T>(n)`.
template <class T, int Rank = 1>
class local_array : public array<T, Rank> {
public:
    /// @private
    explicit local_array(detail::ref at) : array<T, Rank>(at) {}
    /// Declares one, with a size for each dimension that is known when quoting.
    template <std::integral... Rest>
    explicit local_array(detail::whole_number first, Rest... rest)
        : array<T, Rank>(detail::record_array(detail::ir::space::local, detail::type_of<T>(), {first, rest...})) {
        static_assert(1 + sizeof...(Rest) == Rank, "a local_array takes one size for each of its dimensions");
    }
};

/// An array that belongs to one work-item. Its elements start as `T{}`. A copy is a handle on the same elements.
template <class T, int Rank = 1>
class private_array : public array<T, Rank> {
public:
    /// @private
    explicit private_array(detail::ref at) : array<T, Rank>(at) {}
    /// Declares one, with a size for each dimension that is known when quoting.
    template <std::integral... Rest>
    explicit private_array(detail::whole_number first, Rest... rest)
        : array<T, Rank>(detail::record_array(detail::ir::space::private_, detail::type_of<T>(), {first, rest...},
                                              detail::default_value<T>())) {
        static_assert(1 + sizeof...(Rest) == Rank, "a private_array takes one size for each of its dimensions");
    }
};

/// A table that is baked into the kernel, in constant memory.
template <class T>
class constant_array : public array<const T> {
public:
    /// @private
    explicit constant_array(detail::ref at) : array<const T>(at) {}
    /// Copies `values`, as they are when quoting.
    explicit constant_array(std::span<const T> values, detail::location where = detail::location::current())
        : array<const T>(detail::record_array(detail::ir::space::constant, detail::type_of<T>(),
                                              {{values.size(), where}}, values.data())) {}
    /// Copies `values`.
    constant_array(std::initializer_list<T> values, detail::location where = detail::location::current())
        : constant_array(std::span<const T>(values.begin(), values.size()), where) {}
};

namespace detail {

template <class T, int Rank>
array<T, Rank> as_plain_array(const array<T, Rank>&);

template <class X>
concept array_like = requires(const X& x) { detail::as_plain_array(x); };

/// @cond
template <class X>
struct array_traits : array_traits<decltype(detail::as_plain_array(std::declval<X>()))> {};
template <class T, int Rank>
struct array_traits<array<T, Rank>> {
    using element = std::remove_const_t<T>;
    static constexpr int rank = Rank;
    static constexpr bool read_only = std::is_const_v<T>;
};
/// @endcond

}  // namespace detail
}  // namespace quoth
