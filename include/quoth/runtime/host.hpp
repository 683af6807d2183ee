// Host memory, as the runtime sees it.
#pragma once

#include <quoth/dsl/detail/lasting_ptr.hpp>
#include <quoth/dsl/range.hpp>

#include <iterator>
#include <memory>

namespace quoth {

/// Anything with `data()` and `size()` over contiguous elements: `std::vector`, `std::array`, `std::span`, a C array.
template <class C>
concept host_container = requires(std::remove_reference_t<C>& c) {
    requires std::is_pointer_v<decltype(std::data(c))>;
    std::size(c);
};

namespace detail {

template <class C>
using host_element_t = std::remove_pointer_t<decltype(std::data(std::declval<std::remove_reference_t<C>&>()))>;

/// Whether a temporary `C` leaves its elements alive, as a span does.
template <class C>
concept borrowed = std::is_lvalue_reference_v<C> || std::ranges::enable_borrowed_range<std::remove_cvref_t<C>>;

/// Extents and lower bounds, row-major.
struct shape {
    int rank = 0;
    std::array<std::size_t, ir::max_rank> extents{};
    std::array<std::int64_t, ir::max_rank> lbounds{};

    [[nodiscard]] std::size_t size() const {
        std::size_t product = rank == 0 ? 0 : 1;
        for (std::size_t d = 0; d < static_cast<std::size_t>(rank); ++d) product *= extents[d];
        return product;
    }
};

/// Refuses extents that are negative, or whose product overflows.
shape shape_of(std::initializer_list<whole_number> extents);

/// "512 x 256".
std::string describe(std::span<const std::size_t> extents);
inline std::string describe(const shape& of) {
    return describe({of.extents.data(), static_cast<std::size_t>(of.rank)});
}

struct host_span {
    void* data = nullptr;
    std::size_t count = 0;
};

template <host_container C>
host_span span_of(C& container) {
    return {const_cast<std::remove_const_t<host_element_t<C>>*>(std::data(container)), std::size(container)};
}

/// A container whose storage is looked up at each use, since it may have moved; or, if it was a temporary view, that.
struct host_ref {
    host_span last{};
    void* container = nullptr;
    host_span (*look_up)(void*) = nullptr;

    [[nodiscard]] host_span current() const { return look_up != nullptr ? look_up(container) : last; }
};

template <host_container C>
host_ref refer_to(C&& container) {
    using plain = std::remove_reference_t<C>;
    if constexpr (std::ranges::enable_borrowed_range<std::remove_cv_t<plain>>)
        return {span_of(container)};
    else
        return {span_of(container), const_cast<std::remove_const_t<plain>*>(std::addressof(container)),
                [](void* object) { return span_of(*static_cast<plain*>(object)); }};
}

}  // namespace detail

/// What `shaped` returns.
template <class T, int Rank>
struct shaped_host {
    detail::host_ref host;  ///< @private
    detail::shape shape;    ///< @private
};

/// Passes a host container to a kernel as an array with the given extents.
template <host_container C, std::integral... Rest>
auto shaped(C&& container, detail::whole_number first, Rest... rest) {
    static_assert(detail::borrowed<C>, "shaped refers to its container, which cannot be a temporary: name it first");
    return shaped_host<detail::host_element_t<C>, 1 + sizeof...(Rest)>{
        detail::refer_to(container), detail::shape_of({first, detail::whole_number(rest, first.where)...})};
}

/// A shared handle on host memory that the device copies to and from at full speed. It starts as zeros.
template <class T>
class pinned {
public:
    using value_type = T;  ///< The elements' type.

    /// @private
    pinned(std::shared_ptr<void> memory, std::size_t count) : memory_(std::move(memory)), count_(count) {}

    [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }  ///< The first element.
    [[nodiscard]] std::size_t size() const { return count_; }                 ///< The number of elements.
    [[nodiscard]] bool empty() const { return count_ == 0; }                  ///< Whether there are none.
    [[nodiscard]] T* begin() const { return data(); }                         ///< The first element.
    [[nodiscard]] T* end() const { return data() + count_; }                  ///< Past the last element.
    T& operator[](std::size_t i) const { return data()[i]; }                  ///< Element `i`.

private:
    detail::lasting_ptr<void> memory_;
    std::size_t count_;
};

}  // namespace quoth
